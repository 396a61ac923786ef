// Folds a process's events into totals by call path.
//
// It reads every thread's events in order of time, from the files and then from
// the live windows, and gives them the meaning that analysis/replay/ does.
// test/limits compares the two on the same events. All of it needs a
// `Critical`.
#ifndef INSTR_RUNTIME_CORE_FOLD_AGGREGATOR_H
#define INSTR_RUNTIME_CORE_FOLD_AGGREGATOR_H

#include "runtime/core/fold/Messages.h"
#include "runtime/core/fold/Teams.h"

namespace instr::rt::fold {

/// Functions that return an int return 0 or an errno.
class Aggregator {
public:
  /// Folds the events up to that time, or fewer if they fill more than that
  /// many chunks.
  int sweep(uint64_t Until, uint64_t MostChunks = UINT64_MAX);
  /// Makes the totals valid up to that time, after a sweep without a limit on
  /// chunks. The final commit closes every frame.
  int commit(uint64_t Until, bool IsFinal);

  /// Null if the aggregator has not come to that thread yet, or is done with
  /// it.
  ThreadReplay *replayOf(uint32_t Index) const;
  /// In Preamble.cpp. Writes the records that restore the thread's state, and
  /// returns their size.
  static uint32_t writePreamble(const ThreadReplay &T, uint64_t BaseTicks,
                                uint8_t *Out);

  Table Totals;

private:
  using Kind = OpenFrame::Kind;
  using EventKind = abi::EventKind;

  // Aggregator.cpp: merging the threads by time.
  /// A thread's place in the queue. Of events at one time, `Order` puts a fork
  /// or a task's creation first, and a join last.
  struct Turn {
    uint64_t When, Order;
    ThreadReplay *Of;
    bool operator<(const Turn &Other) const {
      return When != Other.When ? When > Other.When : Order > Other.Order;
    }
  };
  static Turn turnOf(ThreadReplay &T);
  int enqueue(ThreadReplay &T, uint64_t Until);
  int openNextThread(uint64_t Until);
  int advance(ThreadReplay &T, uint64_t Until);
  int makeRoom(ThreadReplay &T);

  // Calls.cpp
  /// What `descend` gives for a function that is called from that anchor.
  struct KnownCall {
    uint32_t From, Region, Node, Anchor;
  };
  bool learnCall(KnownCall &Into, uint32_t Anchor, uint32_t Region);
  /// Goes on while the thread's unread records are such calls. It must have no
  /// event waiting.
  void foldCalls(ThreadReplay &T, uint64_t Until);

  // Frames.cpp: what records mean.
  void apply(ThreadReplay &T, const abi::Event &E, uint64_t Now);
  void note(ThreadReplay &T, const abi::Event &E, uint64_t Now);
  void finish(ThreadReplay &T, uint64_t End);
  void charge(ThreadReplay &T, uint64_t Now);
  void push(ThreadReplay &T, OpenFrame New, uint32_t Region, Kind Is,
            bool IsCall, uint64_t Now);
  void pop(ThreadReplay &T, uint64_t Now);
  void descend(OpenFrame &F, TotalKind As) {
    if (const abi::Total &Up = Totals[F.Anchor];
        Up.Key == F.Region && Up.Kind == As) {
      F.Node = F.Anchor;
      return;
    }
    F.Node = Totals.find(As, F.Anchor, F.Region);
    if (!Totals[F.Node].Depth) [[unlikely]]
      place(F.Node);
    F.Anchor = Totals[F.Node].IsLeaf ? F.Anchor : F.Node;
  }
  void place(uint32_t Node);
  uint32_t descendCallers(const ThreadReplay &T, uint32_t From);
  void fork(ThreadReplay &T, const abi::Event &E, uint64_t Now);
  void beginMember(ThreadReplay &T, const abi::Event &E, uint64_t Now);
  static bool isWaitingWorker(const ThreadReplay &T) {
    return T.Stack.back().Is == Kind::EndBarrier &&
           T.Stack.end()[-2].Is == Kind::WorkerWaiting;
  }
  void leaveTeam(ThreadReplay &T, uint64_t Now);
  void popRecorded(ThreadReplay &T, EventKind By, uint64_t Now);
  uint32_t lineageOf(const ThreadReplay &T, uint32_t Region);
  void beginTask(ThreadReplay &T, const abi::Event &E, uint64_t Now);

  // Ranges.cpp
  void beginRange(ThreadReplay &T, const abi::Event &E, uint64_t Now);
  void endRange(ThreadReplay &On, const abi::Event &E, uint64_t Now);
  size_t liftRanges(ThreadReplay &T, uint64_t Now);
  void lowerRanges(ThreadReplay &T, size_t Count, uint64_t Now);

  Array<ThreadReplay *> Threads;
  Array<Turn> Queue;
  uint32_t NextIndex = 0;
  uint64_t Events = 0, TeamCount = 0;
  TeamTotals Teams;
  /// Each team's index in `Teams`, by its id in the events, until its join.
  IdMap<uint32_t> OpenTeams;
  struct OpenTask {
    uint32_t Lineage, Creator;
    bool HasStarted;
  };
  IdMap<OpenTask> Tasks;
  /// The pattern of a taskloop, which is kept until its last task has begun.
  struct OpenPattern {
    OpenTask Each;
    uint64_t Unstarted;
  };
  IdMap<OpenPattern> Patterns;
  MessageTotals Messages;
  KnownCall KnownCalls[1024] = {};
};

} // namespace instr::rt::fold

#endif
