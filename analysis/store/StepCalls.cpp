#include "analysis/store/StepCalls.h"

#include "abi/Api.h"
#include "analysis/base/Format.h"

namespace instr {

namespace {

/// The main thread's calls of one node of the call tree.
struct WatchedNode {
  SiteRef Site = NoSite;
  uint32_t Parent = 0;
  uint64_t Calls = 0;
  Time First = 0, Last = 0, Spent = 0;
  /// When it was last entered, and the longest time from one entry to the next.
  Time Entered = 0, LongestPeriod = 0;
  /// How many of its parent's calls have called it, and when the last began.
  uint64_t CallsOfParent = 0;
  Time ParentEntered = UINT64_MAX;
  Spool<CallTimes> Times;
};
using WatchedNodes = std::vector<WatchedNode *>;

/// Callees of one function that are called equally often, in order.
struct CallGroup {
  WatchedNodes Members;
  Time First = UINT64_MAX, Last = 0, Spent = 0;
  double Score = 0;

  uint64_t calls() const { return Members[0]->Calls; }
  /// How much of the run it explains. Where one period is most of that, these
  /// are more likely commands or phases, and the loop lies in the long one.
  Time reach() const {
    const Time Longest = Members[0]->LongestPeriod, Length = Last - First;
    return Longest > Length / 2 ? Length - std::min(Longest, Length) : Length;
  }
  /// Whether those calls are a part of these steps, however long they take.
  bool hasInItsSteps(const CallGroup &Other) const {
    // An inner loop has these calls before and after it. Output at the start
    // and every hundred steps does not.
    if (Members.size() > 1 && Other.calls() >= 2 * calls() &&
        First < Other.First && Last > Other.Last && reach() >= Other.reach())
      return true;
    // Or each step makes them a few times, give or take a call in the setup or
    // in the first step.
    constexpr uint64_t MostInStep = 6, Slack = 2;
    const uint64_t Times = (Other.calls() + Slack) / calls();
    return Members.size() > Other.Members.size() && Times &&
           Times <= MostInStep && Other.calls() <= Times * calls() + Slack &&
           reach() >= Other.reach() / 2;
  }
};

/// The likeliest steps first.
std::vector<CallGroup> groupsOf(WatchedNodes Callees) {
  std::ranges::sort(Callees, {}, &WatchedNode::First);
  std::map<uint64_t, CallGroup> ByCalls;
  Time Spent = 0;
  size_t Members = 0;
  for (WatchedNode *Each : Callees)
    if (Each->Calls >= FewestSteps) {
      CallGroup &Own = ByCalls[Each->Calls];
      Own.Members.push_back(Each);
      Own.First = std::min(Own.First, Each->First);
      Own.Last = std::max(Own.Last, Each->Last);
      Own.Spent += Each->Spent;
      Spent += Each->Spent;
      ++Members;
    }
  std::vector<CallGroup> Groups;
  Time Farthest = 1;
  for (const auto &[Calls, Own] : ByCalls)
    Farthest = std::max(Farthest, Own.reach());
  for (auto &[Calls, Own] : ByCalls) {
    Own.Score =
        (shareOf(Own.Spent, Spent) + shareOf(Own.Members.size(), Members)) *
        shareOf(Own.reach(), Farthest);
    Groups.push_back(std::move(Own));
  }
  for (size_t Outer = Groups.size(); Outer--;)
    for (const CallGroup &Other : Groups)
      if (Groups[Outer].hasInItsSteps(Other))
        Groups[Outer].Score = std::max(Groups[Outer].Score, 1.01 * Other.Score);
  std::ranges::sort(Groups, {}, [](const CallGroup &Each) {
    return std::pair(-Each.Score, Each.calls());
  });
  return Groups;
}

class LoopFinder final : public Collector, CallPaths::NodeWatcher {
public:
  explicit LoopFinder(const Scope &Of) : Collector(Of) { Paths.Watcher = this; }

  void entered(const ThreadState &S, const Frame &F, Time Now) override {
    const Frame &Caller = S.Stack.back();
    std::vector<CallTree::Node> &Tree = Paths.Tree.Nodes;
    // Other threads only cost time, where the main thread does not go too.
    constexpr uint64_t MostOfOthers = 1000;
    if (!Tree[Caller.Node].IsWatched || !mayBeStep(T.regionOf(F.Site)) ||
        (Caller.Site != NoSite &&
         abi::isShared(T.regionOf(Caller.Site).Role)) ||
        (Tree[F.Node].Calls > MostOfOthers && S.Info->Number &&
         !Nodes.contains(F.Node)))
      return drop(F.Node);
    if (!isCounted(S, F))
      return;
    WatchedNode &Own = Nodes[F.Node];
    if (!Own.Calls++)
      Own.First = Own.Entered = Now;
    Own.Site = F.Site;
    Own.Parent = Caller.Node;
    Own.LongestPeriod =
        std::max(Own.LongestPeriod, Now - std::exchange(Own.Entered, Now));
    Own.CallsOfParent +=
        std::exchange(Own.ParentEntered, Caller.Entered) != Caller.Entered;
    // What many calls of its parent make lies inside the steps.
    if (Own.Calls > MostSteps || Own.CallsOfParent >= FewestSteps)
      drop(F.Node);
  }

  void left(const ThreadState &S, const Frame &F, Time Now) override {
    if (!isCounted(S, F))
      return;
    WatchedNode &Own = Nodes[F.Node];
    Own.Last = Only.clip(Now);
    Own.Spent += Own.Last - F.Entered;
    Own.LongestPeriod = std::max(Own.LongestPeriod, Own.Last - F.Entered);
    Own.Times.push({F.Entered, Own.Last});
  }

  void finish(const ReplayResult &Replayed) override {
    std::map<uint32_t, WatchedNodes> Callees;
    for (auto &[Id, Each] : Nodes)
      if (isWatched(Each.Parent))
        Callees[Each.Parent].push_back(&Each);
    WatchedNode Root;
    Root.First = Only.clip(P.Start);
    Root.Last = Only.clip(Replayed.End);
    // A loop that is less of the run is not what the run is about. Starting MPI
    // may be most of a short one.
    constexpr Time LeastShare = 20;
    Time Length = Root.Last - Root.First;
    for (const auto &[Id, Each] : Nodes)
      if (T.regionOf(Each.Site).Role == abi::Role::Environment)
        Length -= std::min(Length, Each.Spent);
    std::vector<CallGroup> Best;
    for (const auto &[Parent, Each] : Callees)
      if (std::vector<CallGroup> Groups = groupsOf(Each);
          !Groups.empty() &&
          Groups[0].Last - Groups[0].First >= Length / LeastShare &&
          (Best.empty() || Groups[0].reach() > Best[0].reach()))
        Best = std::move(Groups);
    constexpr size_t MostCandidates = 4;
    Best.resize(std::min(Best.size(), MostCandidates));
    for (CallGroup &Each : Best) {
      const uint32_t Parent = Each.Members[0]->Parent;
      // The caller may have been entered before the selection.
      Root.Site = Paths.Tree.Nodes[Parent].Site;
      add(Each, Nodes.contains(Parent) ? Nodes[Parent] : Root, Callees[Parent]);
    }
  }

  std::vector<LoopCandidate> Found;

private:
  /// How often the others are called depends on chance, or on the data.
  static bool mayBeStep(const Region &R) {
    return !abi::comesWithStack(R.Paradigm) && !(R.Traits & abi::Polls) &&
           R.Role != abi::Role::Task && R.Role != abi::Role::LockWait &&
           R.Role != abi::Role::Lock && !abi::isExclusive(R.Role) &&
           R.Role != abi::Role::Single;
  }
  /// A function that calls itself stays in its node.
  bool isCounted(const ThreadState &S, const Frame &F) const {
    return !S.Info->Number && S.Stack.back().Node != F.Node &&
           Only.containsTime(F.Entered);
  }
  /// A node learns that its parent is dropped only when it is called again.
  bool isWatched(uint32_t Node) const {
    for (; Node != None; Node = Paths.Tree.Nodes[Node].Parent)
      if (!Paths.Tree.Nodes[Node].IsWatched)
        return false;
    return true;
  }
  void drop(uint32_t Node) {
    Paths.Tree.Nodes[Node].IsWatched = false;
    Nodes.erase(Node);
  }

  void add(CallGroup &Of, const WatchedNode &In, const WatchedNodes &Siblings) {
    LoopCandidate &New = Found.emplace_back();
    New.Steps = Of.calls();
    New.Score = Of.Score;
    New.In = In.Site;
    New.First = Of.Members[0]->Site;
    New.IsOnlyMpi =
        std::ranges::all_of(Of.Members, [&](const WatchedNode *Each) {
          return T.regionOf(Each->Site).Paradigm == abi::Paradigm::Mpi;
        });
    New.Before = std::min(In.First, Of.First);
    New.After = std::max(In.Last, Of.Last);
    for (const WatchedNode *Each : Siblings)
      if (Each->Last <= Of.First)
        New.Before = std::max(New.Before, Each->Last);
      else if (Each->First >= Of.Last)
        New.After = std::min(New.After, Each->First);
      else if (Each->First >= Of.First && Each->Calls >= FewestSteps)
        New.LastRareCall = std::max(New.LastRareCall, Each->Last);
    // Of a group of one, both are the same list.
    WatchedNode &Last =
        **std::ranges::max_element(Of.Members, {}, &WatchedNode::Last);
    for (WatchedNode *Each : {Of.Members[0], &Last})
      Each->Times.seal();
    Last.Times.forEach([&](const CallTimes &Call) { New.OfLast.push(Call); });
    New.OfLast.seal();
    New.OfFirst = std::move(Of.Members[0]->Times);
  }

  std::map<uint32_t, WatchedNode> Nodes;
};

/// Of the first thread that makes one.
class NamedStepFinder final : public Collector {
public:
  NamedStepFinder(const Scope &Of, const PerRegion<bool> *Regions)
      : Collector(Of), Regions(*Regions) {
    SeesEveryFunction = true;
  }

  void enter(const ThreadState &S, Frame &F, bool, Time) override {
    if (Thread == None && Regions[T.Sites[F.Site].Region])
      Thread = S.Info->Number;
    Depth += isStep(S, F);
  }
  void leave(const ThreadState &S, const Frame &F, Time Now) override {
    if (!isStep(S, F) || --Depth || !Only.containsTime(F.Entered))
      return;
    Found.resize(1);
    LoopCandidate &Own = Found[0];
    if (Own.Steps == MostSteps)
      return;
    if (!Own.Steps++) {
      Own.In = S.Stack.back().Site;
      Own.First = F.Site;
      Own.Before = F.Entered;
    }
    Own.After = Only.clip(Now);
    Own.OfFirst.push({F.Entered, Own.After});
    Own.OfLast.push({F.Entered, Own.After});
  }
  void finish(const ReplayResult &) override {
    for (LoopCandidate &Own : Found) {
      Own.OfFirst.seal();
      Own.OfLast.seal();
    }
  }

  std::vector<LoopCandidate> Found;

private:
  bool isStep(const ThreadState &S, const Frame &F) const {
    return S.Info->Number == Thread && Regions[T.Sites[F.Site].Region];
  }

  const PerRegion<bool> &Regions;
  uint32_t Thread = None;
  uint64_t Depth = 0;
};

auto keeperOf(StepCalls &Into) {
  return [&Into](const Process &P, std::vector<LoopCandidate> &Own) {
    for (LoopCandidate &Each : Own)
      Each.WasSwitchedOff = std::ranges::count(P.Throttled, Each.First);
    if (!Own.empty() && !P.IsHelper)
      Into.Candidates[P.Rank] = std::move(Own);
  };
}

} // namespace

Results::Finisher StepCalls::plan(Results &Found, StepCalls &Into) {
  Found.gather<LoopFinder>(Into.Run, Covers::KeptEvents, keeperOf(Into));
  return nullptr;
}

void StepCalls::planFor(Results &Found, const PerRegion<bool> &Regions,
                        StepCalls &Into) {
  Found.gather<NamedStepFinder>(Into.Run, Covers::KeptEvents, keeperOf(Into),
                                &Regions);
}

} // namespace instr
