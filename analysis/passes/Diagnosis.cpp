#include "analysis/passes/Diagnosis.h"
#include "analysis/base/Heaviest.h"
#include "analysis/passes/ThreadPlaces.h"
#include "analysis/passes/Wrappers.h"

namespace instr {

namespace {

void chooseWindow(const Results &Found, const MessageTable &Messages,
                  Diagnosis &D) {
  const Selection &Asked = Found.Asked, &Kept = Found.Kept;
  D.From = Asked.From ? Asked.From : Messages.InitEnd;
  D.To = std::max(D.From, Asked.To != UINT64_MAX || !Found.T.MpiRanks
                              ? std::min(Asked.To, D.Run.End)
                              : Messages.FinalizeBegin);
  D.From = Kept.clip(D.From);
  D.To = Kept.clip(D.To);
  D.IsPartial = Kept.From || Kept.To < D.Run.End || Kept.To != Asked.To;
  D.Covered = Kept.clip(D.Run.End) - Kept.From;
}

/// A group's tags: what its cause did during the waits, and what the cause and
/// the waiter did from when they were last in step until the waits.
enum Part : uint8_t { During, CauseBefore, WaiterBefore, PartCount };
uint32_t tagOf(size_t Group, Part Of) { return Group * PartCount + Of; }

/// The region that the cause is in during the waits may only follow the one in
/// which it fell behind. So it is blamed unless another explains twice as much.
void blame(const Trace &T, WaitGroup &G, RegionTimes &Times,
           const RegionTimes &OfCause, const RegionTimes &OfWaiter) {
  // The last to release a lock may have waited for it too.
  if (G.Kind == WaitKind::LockContention && Times.size() > 1)
    std::erase_if(Times, [&](const auto &Each) {
      return Each.first != NoRegion &&
             T.Regions[Each.first].Role == abi::Role::LockWait;
    });
  if (Times.empty())
    return;
  const auto During = heaviestFirst(Times, std::identity());
  G.Doing = During[0].first;
  // In case that is only another wait: the work that made a good part of it.
  for (const auto &[Id, Spent] : During)
    if (G.RootRegion == NoRegion && Id != NoRegion && Spent >= G.Total / 4 &&
        categoryOf(T.Regions[Id]) == Category::Compute)
      G.RootRegion = Id;
  for (const auto &[Id, Spent] : OfCause)
    Times[Id] += Spent;
  for (const auto &[Id, Spent] : OfWaiter)
    Times[Id] -= std::min(Times[Id], Spent);
  const auto [Most, Excess] = heaviestFirst(Times, std::identity())[0];
  // Where the two do different things, any of the cause's is an excess.
  G.WasEarlier = Excess / 2 > Times[G.Doing] && Excess >= G.Total / 2 &&
                 Times[G.Doing] < G.Total / 2 && Most != NoRegion;
  G.Doing = G.WasEarlier ? Most : G.Doing;
}

/// Follows causes that were themselves waiting, to the work that began the
/// chain. The groups are longest first.
void findRoots(const Trace &T, const PerRegion<Time> &FirstRuns,
               std::vector<WaitGroup> &Groups) {
  const auto Precedes = [&](RegionRef Region, const WaitGroup &G) {
    return Region == NoRegion || FirstRuns[Region] <= G.To;
  };
  // By a thread and the region that it waited in.
  std::map<std::pair<Location, uint32_t>, std::vector<uint32_t>> WaitsIn;
  for (uint32_t I = 0; I < Groups.size(); ++I)
    if (const WaitGroup &G = Groups[I]; G.Kind != WaitKind::IdleThreads &&
                                        G.Cause.Rank != None && !G.Path.empty())
      for (const auto &[Thread, Spent] : G.Times)
        WaitsIn[{{G.Rank, Thread}, T.Sites[G.Path.back()].Region}].push_back(I);

  // A group follows its cause's longest wait. If that leads in a circle, it may
  // follow another that is not much shorter.
  constexpr Time MostShorter = 10;
  constexpr size_t MostOthers = 8;
  std::vector<std::vector<uint32_t>> Followers(Groups.size()),
      Others = Followers;
  std::vector<uint32_t> Rooted;
  for (uint32_t I = 0; I < Groups.size(); ++I) {
    WaitGroup &G = Groups[I];
    // The cause may wait in the same function later in the run.
    std::vector<uint32_t> Waits;
    if (G.Kind != WaitKind::IdleThreads)
      for (const uint32_t Each : WaitsIn[{G.Cause, G.Doing}])
        if (Waits.size() < MostOthers && Groups[Each].From < G.To &&
            Precedes(Groups[Each].Doing, G))
          Waits.push_back(Each);
    G.IsCircular = !Waits.empty();
    if (!G.IsCircular) {
      G.RootRegion = G.Doing;
      Rooted.push_back(I);
      continue;
    }
    Followers[Waits[0]].push_back(I);
    for (size_t At = 1; At < Waits.size(); ++At)
      if (Groups[Waits[At]].Total >= Groups[Waits[0]].Total / MostShorter)
        Others[Waits[At]].push_back(I);
  }
  const auto PassOn = [&](uint32_t From, const std::vector<uint32_t> &To) {
    for (const uint32_t Each : To)
      if (std::exchange(Groups[Each].IsCircular, false)) {
        WaitGroup &G = Groups[Each];
        // A group stands for many waits, whose later ones may have later
        // causes.
        const bool IsPossible = Precedes(Groups[From].RootRegion, G);
        if (IsPossible)
          G.Root = Groups[From].Root == None ? From : Groups[From].Root;
        G.RootRegion = IsPossible ? Groups[From].RootRegion : G.Doing;
        Rooted.push_back(Each);
      }
  };
  for (size_t Followed = 0, Tried = 0; Tried < Rooted.size();)
    if (Followed < Rooted.size()) {
      PassOn(Rooted[Followed], Followers[Rooted[Followed]]);
      ++Followed;
    } else {
      PassOn(Rooted[Tried], Others[Rooted[Tried]]);
      ++Tried;
    }
  for ([[maybe_unused]] const WaitGroup &G : Groups)
    assert((G.Kind == WaitKind::IdleThreads ||
            (Precedes(G.Doing, G) && Precedes(G.RootRegion, G))) &&
           "a cause must come before the end of its wait");
}

class WaitGrouper {
public:
  WaitGrouper(Results &Found, const DependencyGraph &Graph, Diagnosis &Into)
      : T(Found.T), Only(Found.Kept), WantedSites(Only.sitesOf(T)),
        Graph(Graph), Groups(Into.Groups), Callers(T, Found.get<Profile>()) {}

  void addWait(const Dependency &W) {
    const Time From = Only.clip(W.Begin), To = Only.clip(W.Ready);
    if (From == To || !Only.contains(W.Where))
      return;
    // Waits come in rows of one group.
    if (const Key Own{W.Where.Rank, W.Path, W.Kind, W.Cause}; Own != LastKey) {
      LastKey = Own;
      Last = groupOf(Own);
    }
    if (Last == None)
      return;
    WaitGroup &Into = Groups[Last];
    ++Into.Count;
    Into.From = std::min(Into.From, From);
    Into.To = std::max(Into.To, To);
    Into.Total += To - From;
    Into.Times[W.Where.Thread] += To - From;
    if (W.Kind == WaitKind::LockContention)
      Into.Locks.insert(W.Object);
    if (W.Cause.Rank == None)
      return;
    Causes.push({W.Cause, From, To, tagOf(Last, During)});
    // Shorter ones are many, and say little.
    constexpr Time ShortestCompared = 20000;
    if (const Time Since = std::max(W.Since, Only.From);
        Since < From && To - From >= ShortestCompared) {
      Compared.push({W.Cause, Since, From, tagOf(Last, CauseBefore)});
      Compared.push({W.Where, Since, From, tagOf(Last, WaiterBefore)});
    }
  }

  /// While the main thread is outside parallel regions, each worker is idle.
  void addIdleThreads(uint32_t Rank) {
    const RankGraph &Of = Graph.Ranks[Rank];
    for (uint32_t Path = 0; Path < Of.SerialTimes.size(); ++Path)
      for (uint32_t Thread = 1; Thread < Of.LargestTeam && Of.SerialTimes[Path];
           ++Thread) {
        const uint32_t Id =
            Only.contains({Rank, Thread})
                ? groupOf({Rank, Path, WaitKind::IdleThreads, {Rank, 0}})
                : None;
        if (Id == None)
          continue;
        WaitGroup &Into = Groups[Id];
        Into.Doing = Path ? T.Sites[Of.Paths[Path].Site].Region : NoRegion;
        Into.Total += Into.Times[Thread] = Of.SerialTimes[Path];
      }
  }

  /// The intervals in which the causes' activity is wanted.
  Sorter<Interval> takeIntervals() {
    Causes.absorb(Compared);
    return std::move(Causes);
  }

private:
  /// The waiter's rank and path, the kind, and the cause.
  using Key = std::tuple<uint32_t, uint32_t, WaitKind, Location>;

  /// `None` if its call is not selected.
  uint32_t groupOf(const Key &Of) {
    const auto [Found, IsNew] = Known.try_emplace(Of, None);
    const auto &[Rank, Node, Kind, Cause] = Of;
    const SiteRef Call = Graph.Ranks[Rank].Paths[Node].Site;
    if (IsNew &&
        (Call == NoSite ? Only.Module.empty()
                        : WantedSites[Call] || T.regionOf(Call).Paradigm ==
                                                   abi::Paradigm::Threads)) {
      Found->second = Groups.size();
      const std::vector<SiteRef> Path = Graph.Ranks[Rank].sitesOn(Node);
      const CallerFinder::Found By = Callers.callerOf(Path);
      Groups.push_back({Kind, Rank, Path, Cause, By.Function, NoRegion, 0, {}});
      Groups.back().CallerSite = By.Site;
    }
    return Found->second;
  }

  const Trace &T;
  const Selection &Only;
  const PerSite<bool> WantedSites;
  const DependencyGraph &Graph;
  std::vector<WaitGroup> &Groups;
  const CallerFinder Callers;
  std::map<Key, uint32_t> Known;
  Key LastKey{None, None, {}, {}};
  uint32_t Last = None;
  /// Kept apart, since the first often come in order.
  Sorter<Interval> Causes, Compared;
};

void diagnose(Results &Found, Diagnosis &D) {
  const Trace &T = Found.T;
  const DependencyGraph &Graph = Found.get<DependencyGraph>();
  D.Run = Graph.Run;
  D.Run.Ranks = Found.Asked.Ranks;
  D.Run.findProcesses(T);
  chooseWindow(Found, Graph.Messages, D);

  WaitGrouper Grouper(Found, Graph, D);
  Found.get<WaitStates>().Waits.forEach(
      [&](const Dependency &W) { Grouper.addWait(W); });
  for (const Process *P : D.Run.Processes)
    Grouper.addIdleThreads(P->Rank);

  Activity Doing =
      findActivity(T, Graph, Grouper.takeIntervals(), D.From, D.To);
  for (size_t I = 0; I < D.Groups.size(); ++I)
    blame(T, D.Groups[I], Doing.ByTag[tagOf(I, During)],
          Doing.ByTag[tagOf(I, CauseBefore)],
          Doing.ByTag[tagOf(I, WaiterBefore)]);
  std::ranges::sort(D.Groups, [](const WaitGroup &A, const WaitGroup &B) {
    return std::tie(B.Total, A.Rank, A.Kind, A.Cause, A.Path) <
           std::tie(A.Total, B.Rank, B.Kind, B.Cause, B.Path);
  });
  findRoots(T, Doing.FirstRuns, D.Groups);

  std::erase_if(Doing.Threads, [&](const ThreadUse &Each) {
    return !Found.Asked.contains(Each.Where) ||
           T.processOf(Each.Where.Rank).IsHelper;
  });
  D.Threads = placesOf(T, std::move(Doing.Threads));
}

} // namespace

Results::Finisher Diagnosis::plan(Results &Found, Diagnosis &Into) {
  Found.want<WaitStates, Profile>();
  return [&] { diagnose(Found, Into); };
}

} // namespace instr
