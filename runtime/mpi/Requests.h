// Remembers operations from their start to their completion. All is inline, so
// that an operation is built in its place. To copy one that was just built
// would wait until MPI's message, which was stored before it, has left the
// core.
#ifndef INSTR_RUNTIME_MPI_REQUESTS_H
#define INSTR_RUNTIME_MPI_REQUESTS_H

#include "runtime/core/Losses.h"
#include "runtime/core/Process.h"
#include "runtime/mpi/RequestTable.h"

#include <cerrno>

namespace instr::rt::mpi {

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

inline RequestTable Tables[SplitAccess + 1];
inline std::atomic<uint64_t> NextOperation{1};
/// Whether several threads may be in MPI at once.
inline std::atomic<bool> CallsOverlap;

/// Locks the tables only if it must, since even a free lock waits for MPI's
/// message to leave.
class TablesGuard {
public:
  TablesGuard() {
    if (Locked) [[unlikely]]
      Lock.lock();
  }
  TablesGuard(const TablesGuard &) = delete;
  TablesGuard &operator=(const TablesGuard &) = delete;
  ~TablesGuard() {
    if (Locked) [[unlikely]]
      Lock.unlock();
  }

private:
  static inline SpinLock Lock;
  const bool Locked = CallsOverlap.load(std::memory_order_relaxed);
};

/// The id that the next operation will get. Read it before a completing call.
inline uint64_t nextOperationId() {
  return NextOperation.load(std::memory_order_relaxed);
}

/// Returns the operation's id, which it is given unless it has one. Several may
/// share a handle: both MPIs have one for all sends that finished at once.
inline uint64_t remember(OperationSet In, uintptr_t Handle,
                         const Operation &What) {
  const TablesGuard Guard;
  uint64_t Id = What.Id;
  if (!Id) {
    Id = nextOperationId();
    NextOperation.store(Id + 1, std::memory_order_relaxed);
  }
  if (!Tables[In].add(Handle, What, Id))
    stopRecording(ENOMEM);
  return Id;
}

/// The id of the newest operation under way with the request, or 0.
inline uint64_t idOf(uintptr_t Handle) {
  const TablesGuard Guard;
  const Operation *Found = Tables[Active].find(Handle, UINT64_MAX);
  return Found ? Found->Id : 0;
}

/// The newest operation under way with the request and an id below `Before`.
inline Operation findActive(uintptr_t Handle, uint64_t Before = UINT64_MAX) {
  const TablesGuard Guard;
  const Operation *Found = Tables[Active].find(Handle, Before);
  return Found ? *Found : Operation();
}

/// Removes and returns an operation that had this handle. `Before` is what
/// `nextOperationId` gave: once MPI has completed a request, another thread may
/// get the handle again before we come here.
inline Operation take(OperationSet From, uintptr_t Handle, uint64_t Before) {
  const TablesGuard Guard;
  return Tables[From].take(Handle, Before);
}

} // namespace instr::rt::mpi

#endif
