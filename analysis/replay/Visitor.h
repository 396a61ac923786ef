// What a replay shows to the code that analyses or exports a process's events.
#ifndef INSTR_ANALYSIS_REPLAY_VISITOR_H
#define INSTR_ANALYSIS_REPLAY_VISITOR_H

#include "abi/Events.h"
#include "analysis/model/Coverage.h"
#include "analysis/model/Trace.h"

#include <memory>

namespace instr {

struct Frame {
  SiteRef Site = NoSite;
  /// These four are the visitor's own, and a new frame starts with its
  /// parent's. The pass of store/Pass.h keeps in them the frame's place in the
  /// call tree, and the region and the category that its time counts for.
  uint32_t Node = 0, Anchor = 0;
  RegionRef Owner = NoRegion;
  Category CountsAs = Category::Compute;
  enum class Kind : uint8_t {
    Plain,
    /// An API call or a construct.
    Call,
    /// One of the user's annotations.
    Range,
    /// An explicit task, or the part of one that runs here.
    Task,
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

/// A thread's open frames, from a root that has no site. A frame is made in its
/// place, since to copy one that has just been written stalls the processor.
class FrameStack {
public:
  size_t size() const { return Size; }
  const Frame *begin() const { return Room.data(); }
  const Frame *end() const { return begin() + Size; }
  const Frame &operator[](size_t Depth) const { return Room[Depth]; }
  const Frame &back() const { return Room[Size - 1]; }
  Frame &back() { return Room[Size - 1]; }

  /// The frame that `push` will open.
  Frame &next() { return Room[Size]; }
  void push() {
    if (++Size == Room.size()) [[unlikely]]
      Room.resize(2 * Size);
  }
  /// The frame stays as it is until `next` is written to.
  const Frame &pop() { return Room[--Size]; }

private:
  std::vector<Frame> Room{2};
  size_t Size = 1;
};

/// Visitors may keep values of their own with a team, a task or a taskgroup:
/// one of each type.
struct Annotated {
  /// Null if there is none yet.
  template <class T> T *find() const {
    for (const auto &[Type, Value] : Data)
      if (Type == &TagOf<T>)
        return static_cast<T *>(Value.get());
    return nullptr;
  }
  template <class T> T &data() const {
    if (T *Known = find<T>())
      return *Known;
    Data.emplace_back(&TagOf<T>, std::make_shared<T>());
    return *static_cast<T *>(Data.back().second.get());
  }

  template <class T> static inline char TagOf = 0;
  mutable std::vector<std::pair<const char *, std::shared_ptr<void>>> Data;
};

/// A team or a taskgroup: when it ends, so have its tasks.
struct TaskScope : Annotated {
  uint64_t OpenTasks = 0;
  /// The runtime's ids of its taskloops' patterns.
  std::vector<uint64_t> Patterns;
};

struct Team : TaskScope {
  /// The runtime's, which it uses again after the join.
  uint64_t Id = 0;
  /// Counts the process's teams from 0, parents before children.
  uint64_t Ordinal = 0;
  uint64_t ParentOrdinal = UINT64_MAX;
  SiteRef Site = NoSite;
  uint32_t Requested = 0;
  /// The thread numbers that lead to it, from level 1 to the one above its own.
  std::vector<uint32_t> Ancestors;
  /// That of a teams construct, which is no level of parallel regions.
  bool IsLeague = false;
  uint32_t Level = 1;
  /// The frame and the task in which it was opened, and the thread that has
  /// that frame.
  Frame Opener;
  uint64_t OpeningTask = UINT64_MAX;
  uint32_t Primary = None;
  size_t OpenerDepth = 0;
  struct Member {
    uint32_t Number, Thread;
  };
  std::vector<Member> Members;
  /// The second is set by the join.
  Time Forked = 0, Joined = UINT64_MAX;
};

struct TaskLinks;

struct Task : Annotated {
  /// Counts the process's tasks from 0, implicit ones included. A thread's
  /// initial task has no parent.
  uint64_t Ordinal = 0, Parent = UINT64_MAX;
  bool IsImplicit = true;
  /// `abi::TaskTrait`s.
  uint8_t Traits = 0;
  SiteRef Site = NoSite;
  /// Null outside every region, and outside every taskgroup.
  std::shared_ptr<Team> In;
  std::shared_ptr<TaskScope> Group;
  /// The thread that created it, and that thread's number in the team.
  uint32_t Creator = None, CreatorNumber = 0;
  Time Created = 0;
  /// The taskloop that it is a part of, which stands for its parts until they
  /// start.
  std::shared_ptr<const Task> Pattern;
  /// Of a taskloop: the number of its parts, or 0 if that is not known.
  uint64_t Parts = 0;
  /// Tasks.cpp's.
  std::shared_ptr<TaskLinks> Links;
};

enum class TaskStep : uint8_t {
  /// A taskloop's tasks are seen to be created only as they start, on their own
  /// threads.
  Create,
  /// Only a taskloop's pattern has this step, and no other.
  Loop,
  Start,
  Suspend,
  Resume,
  /// Its body is done, and it waits for its event.
  Detach,
  /// Each task has one of these last: the third if the trace ends first.
  End,
  Discard,
  CutShort,
};

struct MpiOperation;
class RequestTracker;

struct ThreadState {
  const Thread *Info = nullptr;
  FrameStack Stack;
  /// The teams that it is in and its number in each, innermost last.
  std::vector<std::shared_ptr<Team>> Teams;
  std::vector<uint32_t> Numbers;
  /// Its initial task, then those that it has gone on to without ending the one
  /// before.
  std::vector<std::shared_ptr<Task>> Tasks;
  /// Its last call stack as sampled or taken at a wait, outermost first, with
  /// `NoPoint` where a recorded function or a construct's body was called.
  std::vector<PointRef> Callers;
  /// Its process's MPI requests. While a visitor sees a record that starts or
  /// ends an operation, the second is that; it is else null.
  const RequestTracker *Requests = nullptr;
  const MpiOperation *Operation = nullptr;
  /// When it began, and when its stack last changed.
  Time Began = 0, Last = 0;
  /// It works for other threads, and is idle outside every frame.
  bool IsWorker = false;
  /// The main thread, or one that the program and no library has made.
  bool IsPrograms = false;

  /// At its end: whether the time since its last frame was spent at work. A
  /// library's thread may have a file for one sample's sake.
  bool workedToTheEnd() const {
    return !IsWorker && (Info->IsMain ||
                         (Info->ClosedTicks && (IsPrograms || Last != Began)));
  }
  /// It runs the program's own code. Needs the frames' `CountsAs`.
  bool isComputing() const {
    return Stack.size() > 1 ? Stack.back().CountsAs == Category::Compute
                            : !IsWorker;
  }
  const Task &task() const { return *Tasks.back(); }
};

/// Which events of different threads come in order of time. Each includes those
/// before it.
enum class Interleaving : uint8_t {
  /// All but entries and exits.
  Records,
  /// Those of API calls and constructs.
  Calls,
  Functions,
};

/// Override what you need, in a final class. In `enter` and `leave` the frame
/// is not on the thread's stack.
struct Visitor {
  static constexpr Interleaving Orders = Interleaving::Records;

  virtual void beginThread(const ThreadState &, Time) {}
  /// `IsCall` is false for a frame that is only resumed.
  virtual void enter(const ThreadState &, Frame &, bool /*IsCall*/, Time) {}
  virtual void leave(const ThreadState &, const Frame &, Time) {}
  /// A record that does not change the stack; its references are valid.
  virtual void event(const ThreadState &, const abi::Event &, Time) {}
  /// An MPI operation whose end the trace lacks.
  virtual void unfinished(const MpiOperation &) {}
  virtual void fork(const ThreadState &, const Team &, Time) {}
  /// For these two, the thread is in the team and in its implicit task.
  virtual void teamBegin(const ThreadState &, const Team &, Time) {}
  virtual void teamEnd(const ThreadState &, const Team &, Time) {}
  virtual void join(const ThreadState &, const Team &, Time) {}
  /// Of an explicit task. A step that begins or ends a frame lies outside it,
  /// with the task as the thread's.
  virtual void task(const ThreadState &, const Task &, TaskStep, Time) {}
  /// The thread has left an explicit task for the one that it was in before.
  virtual void taskReturn(const ThreadState &, Time) {}
  /// `Later` cannot go on before `Earlier` ends. It is a new task, or the
  /// thread's own in a taskwait.
  virtual void dependence(const ThreadState &, const Task & /*Earlier*/,
                          const Task & /*Later*/, Time) {}
  virtual void groupEnd(const ThreadState &, const TaskScope &, Time) {}
  /// Before any frame is closed: the threads by number, null if ended.
  virtual void endProcess(const std::vector<const ThreadState *> &, Time) {}
  virtual void endThread(const ThreadState &, Time) {}

protected:
  ~Visitor() = default;
};

/// A sample's record has the time of the record before it.
inline Time sampleTime(const Process &P, const abi::Event &E, Time Now) {
  return Now + P.ToTime.span(E.as<abi::event::Sample>().TicksAfter);
}
inline Time sampleWeight(const abi::Event &E) {
  return 1000 * E.as<abi::event::Sample>().Microseconds;
}
/// The part of its weight in which the kernel served page faults.
inline Time timeInFaults(const abi::Event &E) {
  return 1000 * E.as<abi::event::Sample>().InFaults;
}

} // namespace instr

#endif
