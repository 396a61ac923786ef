// An edge of the dependency graph: one location needs something of another.
#ifndef INSTR_ANALYSIS_STORE_DEPENDENCY_H
#define INSTR_ANALYSIS_STORE_DEPENDENCY_H

#include "analysis/model/Trace.h"

namespace instr {

/// docs/waits.md has the formula of each kind of wait.
enum class WaitKind : uint8_t {
  LateSender,
  LateReceiver,
  LateProgress,
  AtBarrier,
  AtNxN,
  LateBroadcast,
  EarlyReduce,
  EarlyScan,
  AtFinalize,
  AtNonblocking,
  AtFence,
  AtWindow,
  AtCommunicator,
  AtFile,
  LatePost,
  EarlyWait,
  OmpBarrier,
  OmpTaskwait,
  LockContention,
  ForThread,
  ForDevice,
  /// No edge has this kind: it is a sum over a rank's workers.
  IdleThreads,

  // Nothing waits for these; they only order two locations.
  /// A thread or a team's member cannot start before it is made.
  ThreadStart,
  /// Nor can a task; nor can it go on before the tasks that it awaits have
  /// ended.
  TaskStart,
  TaskDependence,
  /// An OpenMP lock is taken after its last release.
  LockOrder,
  /// A thread had ended before it was joined.
  ThreadEnd,
};
const char *nameOf(WaitKind Kind);
inline bool isBetweenRanks(WaitKind Kind) {
  return Kind < WaitKind::OmpBarrier;
}

struct Dependency {
  /// `Where` was in its call from `Begin` to `End`, and the cause did what was
  /// needed at `Ready`.
  Time Begin, End, Ready;
  /// When the two were last in step, as far as that is known.
  Time Since = UINT64_MAX;
  /// The cause's rank is `None` if it is not known.
  Location Where, Cause;
  /// The call, as a node of its process's `CallTree`.
  uint32_t Path;
  WaitKind Kind;
  /// A test only asks. A call that completes several operations waits once.
  bool MayWait = true, SharesCall = false;
  /// The lock or the like, in `Process::Objects`; 0 for an ordered region.
  uint32_t Object = None;

  /// A call that returned before its cause came has not waited for it; clocks
  /// are taken to agree.
  bool hasWaited() const {
    return MayWait && Kind < WaitKind::IdleThreads && Begin < Ready &&
           Ready <= End;
  }
  /// Its call went on for long after the cause had come.
  bool lingers() const {
    constexpr Time Long = 20000;
    const Time From = std::max(Begin, Ready);
    return MayWait && End >= From + Long;
  }
  /// By call, with the longest wait first.
  auto key() const { return std::tuple(Where, Begin, ~Ready, Kind, Cause); }
};

} // namespace instr

#endif
