// Remembers operations from their start to their completion.
#ifndef INSTR_RUNTIME_MPI_REQUESTS_H
#define INSTR_RUNTIME_MPI_REQUESTS_H

#include "abi/Events.h"
#include "runtime/mpi/Handles.h"

#include <variant>

namespace instr::rt::mpi {

namespace event = abi::event;

/// A communicator that MPI_Comm_idup is making. It cannot be asked anything,
/// and so cannot be defined, until the request completes.
struct PendingComm {
  MPI_Comm Handle;
  /// The id of its parent, and its number among that one's children.
  uint32_t Parent, Order;
};

/// What a request stands for.
struct Operation {
  /// The record that starts it, whose `Request` is left 0. There is none for a
  /// transfer with MPI_PROC_NULL.
  std::variant<std::monostate, event::Send, event::Post, event::Collective,
               event::Access, event::Io, PendingComm>
      Start;
  /// Unique in the process. Records call this the request.
  uint64_t Id = 0;
  /// The request also stands for an earlier operation: MPI_Isendrecv's send.
  bool HasTwin = false;

  explicit operator bool() const { return !as<std::monostate>(); }
  /// Null unless the operation is of that kind.
  template <class Kind> const Kind *as() const {
    return std::get_if<Kind>(&Start);
  }
};

/// Operations are remembered in these sets, each by its own kind of handle.
enum OperationSet : uint8_t {
  /// By request, while under way.
  Active,
  /// By request: what a persistent one does each time that it is started.
  Persistent,
  /// By message: a receive that a probe has matched.
  Matched,
  /// By file: its split collective access, of which it has at most one.
  SplitAccess,
};

/// From now on, several threads may be in MPI at once.
void expectOverlappingCalls();

/// Returns the operation's id, which it is given unless it has one. Several may
/// share a handle: both MPIs have one for all sends that finished at once.
uint64_t remember(OperationSet In, uintptr_t Handle, const Operation &What);

/// The id of the newest operation under way with the request, or 0.
uint64_t idOf(uintptr_t Handle);
/// The newest operation under way with the request and an id below `Before`.
Operation findActive(uintptr_t Handle, uint64_t Before = UINT64_MAX);

/// The id that the next operation will get. Read it before a completing call.
uint64_t nextOperationId();

/// Removes and returns an operation that had this handle. `Before` is what
/// `nextOperationId` gave: once MPI has completed a request, another thread may
/// get the handle again before we come here.
Operation take(OperationSet From, uintptr_t Handle, uint64_t Before);

} // namespace instr::rt::mpi

#endif
