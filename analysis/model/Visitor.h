// What a replay shows to the code that analyses or exports a process's events.
#ifndef INSTR_ANALYSIS_MODEL_VISITOR_H
#define INSTR_ANALYSIS_MODEL_VISITOR_H

#include "abi/Events.h"
#include "analysis/model/Trace.h"

#include <memory>

namespace instr {

struct Frame {
  uint32_t Site = None;
  /// The visitor's own; a new frame starts with its parent's.
  uint32_t Node = 0, Anchor = 0;
  enum class Kind : uint8_t {
    Plain,
    /// A parallel region on the thread that opened it.
    Fork,
    /// The same thread's part of it, which visitors do not see.
    PrimaryPart,
    /// A parallel region on another member.
    WorkerPart,
    /// These two are past the member's last record, and await the join.
    WorkerWaiting,
    EndBarrier,
  } Is = Kind::Plain;
  Time Entered = 0;
};

struct Team {
  /// The runtime's.
  uint64_t Id = 0;
  /// Counts the process's teams from 0, parents before children.
  uint64_t Ordinal = 0;
  uint64_t ParentOrdinal = UINT64_MAX;
  uint32_t Requested = 0, Level = 1;
  /// The frame in which it was opened, and the thread that has that frame.
  Frame Opener;
  uint32_t Primary = None;
  size_t OpenerDepth = 0;
  struct Member {
    uint32_t Number, Thread;
  };
  std::vector<Member> Members;
  /// Set by the join.
  Time Joined = UINT64_MAX;
};

struct ThreadState {
  const Thread *Info = nullptr;
  /// Begins with a root frame that has no site.
  std::vector<Frame> Stack;
  /// The teams that it is in, innermost last.
  std::vector<std::shared_ptr<Team>> Teams;
  /// The time of the previous call of the visitor.
  Time Last = 0;
  bool IsWorker = false;
};

/// Derive from this and hide what you need. In `enter` and `leave` the frame is
/// not on the thread's stack.
struct Visitor {
  /// Whether function events of different threads must come in order of time.
  /// All other events always do.
  static constexpr bool InterleavesAll = false;

  void beginThread(const ThreadState &, Time) {}
  /// `IsCall` is false for a frame that is only resumed.
  void enter(const ThreadState &, Frame &, bool /*IsCall*/, Time) {}
  void leave(const ThreadState &, const Frame &, Time) {}
  /// A record that does not change the stack; its references are valid.
  void event(const ThreadState &, const abi::Event &, Time) {}
  void fork(const ThreadState &, const Team &, Time) {}
  void teamBegin(const ThreadState &, const Team &, uint32_t /*Number*/, Time) {
  }
  void teamEnd(const ThreadState &, const Team &, Time) {}
  void join(const ThreadState &, const Team &, Time) {}
  /// Before any frame is closed: the threads by number, null if ended.
  void endProcess(const std::vector<const ThreadState *> &, Time) {}
  void endThread(const ThreadState &, Time) {}
};

struct ReplayResult {
  Time End = 0;
  uint64_t Events = 0;
  std::vector<std::string> Faults;
};

} // namespace instr

#endif
