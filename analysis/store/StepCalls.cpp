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
  // Calls that come before and after a group with more of them are those of an
  // outer loop. Output at the start and every hundred steps is not.
  for (size_t Outer = Groups.size(); Outer--;)
    for (const CallGroup &Inner : std::span(Groups).subspan(Outer + 1))
      if (CallGroup &Own = Groups[Outer];
          Own.Members.size() > 1 && Inner.calls() >= 2 * Own.calls() &&
          Own.First < Inner.First && Own.Last > Inner.Last &&
          Own.reach() >= Inner.reach())
        Own.Score = std::max(Own.Score, 1.01 * Inner.Score);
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
    const auto Parent = Nodes.find(Caller.Node);
    const bool IsInLoop =
        !Tree[Caller.Node].IsWatched ||
        (Parent != Nodes.end() && Parent->second.Calls >= FewestSteps &&
         Caller.Node != F.Node);
    // Other threads only cost time, where the main thread does not go too.
    constexpr uint64_t MostOfOthers = 1000;
    if (IsInLoop || !mayBeStep(T.regionOf(F.Site)) ||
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
    if (Own.Calls > MostSteps)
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
      if (const auto Parent = Nodes.find(Each.Parent);
          Paths.Tree.Nodes[Each.Parent].IsWatched &&
          (Parent == Nodes.end() || Parent->second.Calls < FewestSteps))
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
