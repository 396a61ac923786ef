// A hash table of operations, by the handles that stand for them.
#ifndef INSTR_RUNTIME_MPI_REQUESTTABLE_H
#define INSTR_RUNTIME_MPI_REQUESTTABLE_H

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

/// Chained buckets over one array of nodes, so that any number of operations
/// with one handle costs the same per operation. Index 0 ends a chain.
class RequestTable {
public:
  bool add(uintptr_t Handle, const Operation &What, uint64_t Id) {
    if (!Free && !grow())
      return false;
    const uint32_t Index = Free;
    Free = Nodes[Index].Next;
    Nodes[Index].Handle = Handle;
    Nodes[Index].What = What;
    Nodes[Index].What.Id = Id;
    link(Index);
    return true;
  }

  /// The newest operation with the handle and an id below `Before`. An older
  /// one may be stale: completed by a call that is not recorded.
  Operation take(uintptr_t Handle, uint64_t Before) {
    if (!Size)
      return {};
    for (uint32_t *Link = &bucket(Handle); *Link; Link = &Nodes[*Link].Next) {
      const uint32_t Index = *Link;
      Node &N = Nodes[Index];
      if (N.Handle != Handle || N.What.Id >= Before)
        continue;
      *Link = N.Next;
      N.Next = Free;
      Free = Index;
      return N.What;
    }
    return {};
  }

  const Operation *find(uintptr_t Handle, uint64_t Before) const {
    for (uint32_t Index = Size ? bucket(Handle) : 0; Index;
         Index = Nodes[Index].Next)
      if (Nodes[Index].Handle == Handle && Nodes[Index].What.Id < Before)
        return &Nodes[Index].What;
    return nullptr;
  }

private:
  struct Node {
    uintptr_t Handle;
    uint32_t Next;
    Operation What;
  };

  static size_t bytesFor(uint32_t Count) {
    return Count * (sizeof(Node) + sizeof(uint32_t));
  }
  uint32_t &bucket(uintptr_t Handle) const {
    return reinterpret_cast<uint32_t *>(
        Nodes + Size)[(Handle * 0x9e3779b97f4a7c15 >> 32) & (Size - 1)];
  }
  void link(uint32_t Index) {
    uint32_t &First = bucket(Nodes[Index].Handle);
    Nodes[Index].Next = First;
    First = Index;
  }

  /// Called only when every node is in use.
  bool grow();

  Node *Nodes = nullptr;
  uint32_t Size = 0, Free = 0;
};

} // namespace instr::rt::mpi

#endif
