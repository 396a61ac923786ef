#include "analysis/waits/WaitStates.h"

#include "analysis/profiles/CallTree.h"
#include "analysis/replay/Callers.h"
#include "analysis/replay/Gather.h"
#include "analysis/replay/Replay.h"
#include "analysis/waits/MpiWaits.h"
#include "analysis/waits/ThreadWaits.h"

namespace instr {

namespace {

struct WaitYield {
  RankWaits Own;
  Spool<WaitState> Waits;
  MpiParts Parts;
};

class WaitFinder final : public Visitor {
public:
  static constexpr Interleaving Orders = Interleaving::Calls;

  WaitFinder(const Trace &T, const Process &P, const Selection &Only,
             WaitYield &Found)
      : Mpi(T, P, Found.Parts), Threads(T, P, Only, Found.Own, Found.Waits),
        T(T), P(P), Into(Found.Own) {}

  [[gnu::always_inline]] void enter(const ThreadState &S, Frame &F, bool,
                                    Time Now) override {
    const bool IsPlain = F.Is == Frame::Kind::Plain;
    if (Threads.isSerial(S) || !IsPlain ||
        S.Stack.back().Is != Frame::Kind::Plain)
      Threads.charge(S, S.Stack.back(), Now, /*Leaves=*/false);
    if (!IsPlain)
      enterCall(S, F, Now);
    Tree.descend(F);
  }

  void leave(const ThreadState &S, const Frame &F, Time Now) override {
    if (Threads.isSerial(S) || F.Is != Frame::Kind::Plain)
      Threads.charge(S, F, Now, /*Leaves=*/true);
    if (F.Is == Frame::Kind::Call)
      Mpi.leave(S, F, Now);
  }

  void event(const ThreadState &S, const abi::Event &E, Time Now) override {
    Mpi.event(S, E);
    Threads.event(S, E, Now);
  }
  void task(const ThreadState &S, const Task &Of, TaskStep Step,
            Time Now) override {
    Threads.task(S, Of, Step, Now);
  }
  void teamBegin(const ThreadState &S, const Team &Of, Time Now) override {
    Threads.teamBegin(S, Of, Now);
  }
  void endThread(const ThreadState &S, Time Now) override {
    if (S.Info->IsMain)
      Threads.charge(S, S.Stack.back(), Now, /*Leaves=*/true);
    Threads.endThread(S, Now);
  }

  void endProcess(const std::vector<const ThreadState *> &Alive,
                  Time End) override {
    Mpi.endProcess(Alive, End);
    // A process that exits does so on its main thread; one that was cut short
    // ends where it was last at work.
    Time Latest = 0;
    for (const ThreadState *S : Alive)
      if (S && P.How != Ending::Exited && S->Stack.size() > 1 &&
          S->Stack.back().Is != Frame::Kind::Call &&
          S->Stack.back().Is != Frame::Kind::EndBarrier && S->Last >= Latest) {
        Latest = S->Last;
        Into.LastThread = S->Info->Number;
      }
  }

  CallTree Tree;
  MpiCollector Mpi;
  ThreadWaits Threads;

private:
  void enterCall(const ThreadState &S, Frame &F, Time Now) {
    Threads.enter(S, F, Now);
    if (T.regionOf(F.Site).Model != abi::Paradigm::Threads)
      return;
    Selection How;
    How.ChargesUser = How.Inlined = true;
    unrecordedCalls(T, S, S.Stack.size(), How, Path);
    Tree.descendThrough(Path, F);
  }

  const Trace &T;
  const Process &P;
  RankWaits &Into;
  std::vector<uint32_t> Path;
};

} // namespace

const char *nameOf(WaitKind Kind) {
  constexpr const char *Names[] = {
      "late_sender",         "late_receiver",
      "wait_at_barrier",     "wait_at_nxn",
      "late_broadcast",      "early_reduce",
      "early_scan",          "wait_at_finalize",
      "wait_at_nonblocking", "wait_at_fence",
      "wait_at_window",      "wait_at_communicator",
      "wait_at_file",        "late_post",
      "early_wait",          "omp_barrier",
      "omp_taskwait",        "lock_contention",
      "wait_for_thread",     "wait_for_device",
      "idle_threads",        "start"};
  return Names[static_cast<int>(Kind)];
}

std::vector<uint32_t> WaitStates::pathOf(const WaitState &W) const {
  const std::vector<PathNode> &Nodes = Ranks[W.Where.Rank].Paths;
  std::vector<uint32_t> Path;
  for (uint32_t Node = W.Path; Node; Node = Nodes[Node].Parent)
    Path.push_back(Nodes[Node].Site);
  std::ranges::reverse(Path);
  return Path;
}

std::string functionOf(const Trace &T, const std::vector<uint32_t> &Path) {
  // The call knows its function even if that is not recorded.
  if (!Path.empty())
    if (const Site &Call = T.Sites[Path.back()];
        !Call.Caller.empty() && !Call.Caller.starts_with("std::"))
      return Call.Caller;
  for (auto Next = Path.rbegin(); Next != Path.rend(); ++Next)
    if (T.regionOf(*Next).Purpose == abi::Role::Function &&
        !T.Sites[*Next].IsSystem)
      return T.regionOf(*Next).Name;
  return "";
}

WaitStates findWaitStates(const Trace &T, const Selection &Only) {
  WaitStates All;
  All.Ranks.resize(T.Ranks);
  MpiParts Parts;
  All.Run = gather<WaitYield>(
      T, {},
      [&](const Process &P, WaitYield &Found) {
        WaitFinder Finder(T, P, Only, Found);
        ReplayResult Result = replay(T, P, Finder);
        Finder.Threads.finish();
        Finder.Mpi.finish();
        Found.Own.End = Result.End;
        Found.Own.InitEnd = Finder.Mpi.InitEnd;
        Found.Own.FinalizeBegin = Finder.Mpi.FinalizeBegin;
        for (const CallTree::Node &N : Finder.Tree.Nodes)
          Found.Own.Paths.push_back({N.Site, N.Parent});
        return Result;
      },
      [&](const Process &P, WaitYield &Found) {
        All.Ranks[P.Rank] = std::move(Found.Own);
        All.Waits.append(std::move(Found.Waits));
        Parts.absorb(Found.Parts);
      });
  findMpiWaits(T, Parts, All.Waits);
  return All;
}

} // namespace instr
