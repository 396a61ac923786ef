#include "analysis/model/Profile.h"

#include "analysis/model/CallTree.h"
#include "analysis/model/Callers.h"
#include "analysis/model/Replay.h"

#include <mutex>
#include <unordered_set>

namespace instr {

namespace {

namespace field = abi::field;

class ProcessProfiler final : public Visitor {
public:
  ProcessProfiler(const Trace &T, const Process &P, const Selection &Only,
                  const std::vector<bool> &WantedSites)
      : Sent(T, P), CpuByThread(P.Threads.size()), T(T), P(P), Only(Only),
        From(Only.From), To(Only.To), WantedSites(WantedSites) {
    for (const Thread &Of : P.Threads)
      WantedThreads.push_back(Only.Threads.contains(Of.Number));
  }

  void enter(const ThreadState &S, Frame &F, bool IsCall, Time Now) override {
    // Between parallel regions a worker is idle.
    if (!S.IsWorker || S.Stack.size() > 1)
      charge(S, S.Stack.back(), Now);
    if (F.Is == Frame::Kind::Call &&
        T.regionOf(F.Site).Model == abi::Paradigm::Threads) [[unlikely]]
      descendToWait(S, F);
    Tree.descend(F);
    Tree.Nodes[F.Node].Calls += IsCall && isWanted(S, Now);
  }
  void leave(const ThreadState &S, const Frame &F, Time Now) override {
    charge(S, F, Now);
  }
  void endThread(const ThreadState &S, Time Now) override {
    if (!S.IsWorker && (S.Info->IsMain || S.Info->Stream.Header.ClosedTicks))
      charge(S, S.Stack.back(), Now);
  }

  void event(const ThreadState &S, const abi::Event &E, Time Now) override {
    const Frame &In = S.Stack.back();
    if (E.Kind == abi::EventKind::Polls)
      addPolls(S, E, Now);
    else if (E.Kind == abi::EventKind::Sample)
      addSample(S, sampleTime(P, E, Now), sampleWeight(E));
    else if (isWanted(S, Now) && In.Site != None && WantedSites[In.Site])
      Sent.add(E, In.Site);
  }

  CallTree Tree;
  TrafficCounter Sent;
  std::vector<Time> CpuByThread;

private:
  /// A wait has its call stack, so it hangs from the user's function that
  /// really made it.
  [[gnu::noinline]] void descendToWait(const ThreadState &S, Frame &F) {
    Selection How;
    How.ChargesUser = true;
    How.Inlined = Only.Inlined;
    unrecordedCalls(T, S, S.Stack.size(), How, Path);
    Tree.descendThrough(Path, F);
  }

  void addSample(const ThreadState &S, Time When, Time Weight) {
    if (!isWanted(S, When))
      return;
    Frame F = S.Stack.back();
    const uint32_t Recorded = F.Node;
    Path.clear();
    // What an API call does inside its library is that call's.
    if (S.IsWorker && S.Stack.size() == 1 && T.IdleSite != None)
      Path = {T.IdleSite};
    else if (F.Site == None ||
             categoryOf(T.regionOf(F.Site)) == Category::Compute)
      unrecordedCalls(T, S, S.Stack.size(), Only, Path);
    Tree.descendThrough(Path, F);
    CpuByThread[S.Info->Number] += Weight;
    Tree.Nodes[F.Node].Cpu += Weight;
    if (F.Node != Recorded) {
      Tree.Nodes[F.Node].Borrowed += Weight;
      Tree.Nodes[Recorded].Lent +=
          S.IsWorker && S.Stack.size() == 1 ? 0 : Weight;
    }
  }

  /// A run of polls is many calls, and the time between them is the caller's.
  /// Of a run that is selected in part, that part is taken.
  void addPolls(const ThreadState &S, const abi::Event &E, Time Now) {
    const Frame &Run = S.Stack.back();
    if (S.Stack.size() < 2 || !WantedThreads[S.Info->Number] ||
        Now <= Run.Entered)
      return;
    const Time Selected =
        std::clamp(Now, From, To) - std::clamp(Run.Entered, From, To);
    const auto PartOf = [&](uint64_t Whole) {
      return static_cast<uint64_t>(static_cast<__uint128_t>(Whole) * Selected /
                                   (Now - Run.Entered));
    };
    const Time Between = PartOf(
        std::min(P.ToTime.span(E[field::Polls::TicksBetween]), Now - S.Last));
    Tree.Nodes[Run.Node].Calls += PartOf(E[field::Polls::More]);
    Tree.Nodes[Run.Node].Self -= Between;
    Tree.Nodes[S.Stack.end()[-2].Node].Self += Between;
  }

  bool isWanted(const ThreadState &S, Time Now) const {
    return WantedThreads[S.Info->Number] && Now >= From && Now <= To;
  }
  void charge(const ThreadState &S, const Frame &F, Time Now) {
    if (WantedThreads[S.Info->Number])
      Tree.Nodes[F.Node].Self +=
          std::clamp(Now, From, To) - std::clamp(S.Last, From, To);
  }

  const Trace &T;
  const Process &P;
  const Selection &Only;
  std::vector<uint32_t> Path;
  const Time From, To;
  const std::vector<bool> &WantedSites;
  std::vector<uint8_t> WantedThreads;
};

/// Adds processes' trees to the profile.
class Merger {
public:
  Merger(const Trace &T, Profile &Into) : T(T), Into(Into) {}

  void add(const Process &P, bool IsRank,
           const std::vector<CallTree::Node> &Nodes) {
    Into.Ranks += IsRank;
    std::vector<Time> Totals(Nodes.size());
    std::vector<bool> IsUsed(Nodes.size());
    for (size_t I = Nodes.size(); I-- > 0;) {
      Totals[I] += Nodes[I].Self;
      if (I && (IsUsed[I] || Totals[I] || Nodes[I].Calls || Nodes[I].Cpu)) {
        Totals[Nodes[I].Parent] += Totals[I];
        IsUsed[I] = IsUsed[Nodes[I].Parent] = true;
      }
    }
    const std::unordered_set<uint32_t> Throttled(P.Throttled.begin(),
                                                 P.Throttled.end());
    std::unordered_map<uint32_t, std::pair<Time, Time>> ByRegion;
    std::array<Time, CategoryCount> ByCategory{Nodes[0].Self};
    std::vector<uint32_t> Merged(Nodes.size()), MpiSite(Nodes.size(), None);
    std::map<uint32_t, Time> InMpi;
    Into.Tree[0].Self += Nodes[0].Self;
    Into.Tree[0].Own += Nodes[0].own();
    for (const CallTree::Node &N : Nodes) {
      Into.Cpu += N.Cpu;
      Into.Own += N.own();
    }
    Into.Tree[0].Total.add(Totals[0], IsRank);
    for (size_t I = 1; I < Nodes.size(); ++I) {
      if (!IsUsed[I])
        continue;
      const CallTree::Node &From = Nodes[I];
      Merged[I] = childOf(Merged[From.Parent], From.Site);
      Profile::Node &To = Into.Tree[Merged[I]];
      To.Calls += From.Calls;
      To.Self += From.Self;
      To.Cpu += From.Cpu;
      To.Own += From.own();
      To.Total.add(Totals[I], IsRank);
      To.Throttled |= Throttled.contains(From.Site);

      const uint32_t RegionId = T.Sites[From.Site].Region;
      Into.Regions[RegionId].Calls += From.Calls;
      Into.Regions[RegionId].Throttled |= To.Throttled;
      Into.Regions[RegionId].Cpu += From.Cpu;
      ByRegion[RegionId].first += From.Self;
      ByRegion[RegionId].second += From.own();
      const Category Own = categoryOf(T.Regions[RegionId]);
      MpiSite[I] = Own == Category::Mpi ? From.Site : MpiSite[From.Parent];
      if (MpiSite[I] != None)
        InMpi[MpiSite[I]] += From.Self;
      ByCategory[static_cast<size_t>(
          MpiSite[I] == None ? Own : Category::Mpi)] += From.Self;
    }
    addMpi(InMpi, IsRank);
    for (const auto &[RegionId, Times] : ByRegion) {
      Into.Regions[RegionId].Self.add(Times.first, IsRank);
      Into.Regions[RegionId].Own.add(Times.second, IsRank);
    }
    for (size_t I = 0; I < CategoryCount; ++I)
      Into.Categories[I].add(ByCategory[I], IsRank);
  }

  /// A region's total is that of its outermost nodes.
  void finish() {
    for (const Profile::Node &N : std::span(Into.Tree).subspan(1)) {
      const uint32_t RegionId = T.Sites[N.Site].Region;
      uint32_t Up = N.Parent;
      while (Up && T.Sites[Into.Tree[Up].Site].Region != RegionId)
        Up = Into.Tree[Up].Parent;
      if (!Up)
        Into.Regions[RegionId].Total += N.Total.sum();
    }
  }

private:
  void addMpi(const std::map<uint32_t, Time> &BySite, bool IsRank) {
    const auto AddBy = [&]<class Key>(std::map<Key, Spread> &Spreads,
                                      auto KeyOf) {
      std::map<Key, Time> Sums;
      for (const auto &[SiteId, Spent] : BySite)
        Sums[KeyOf(SiteId)] += Spent;
      for (const auto &[Of, Spent] : Sums)
        Spreads[Of].add(Spent, IsRank);
    };
    AddBy(Into.MpiBySite, std::identity());
    AddBy(Into.MpiByRegion,
          [&](uint32_t SiteId) { return T.Sites[SiteId].Region; });
    AddBy(Into.MpiByCategory,
          [&](uint32_t SiteId) { return mpiCategoryOf(T.regionOf(SiteId)); });
  }

  uint32_t childOf(uint32_t Parent, uint32_t SiteId) {
    const auto [Found, IsNew] =
        Children.try_emplace(uint64_t{Parent} << 32 | SiteId, Into.Tree.size());
    if (IsNew) {
      Profile::Node &New = Into.Tree.emplace_back();
      New.Site = SiteId;
      New.Parent = Parent;
    }
    return Found->second;
  }

  const Trace &T;
  Profile &Into;
  std::unordered_map<uint64_t, uint32_t> Children;
};

} // namespace

Category categoryOf(const Region &R) {
  if (R.Model == abi::Paradigm::Mpi)
    return Category::Mpi;
  if (R.Model == abi::Paradigm::Cuda)
    return Category::Cuda;
  switch (R.Purpose) {
    using enum abi::Role;
  case Barrier:
  case ImplicitBarrier:
  case Reduction:
  case Copyprivate:
  case Taskwait:
  case Taskgroup:
  case Taskyield:
  case Taskloop:
    return Category::OpenMP;
  case LockWait:
  case Lock:
  case Wait:
  case Sleep:
    return Category::Locks;
  default:
    return Category::Compute;
  }
}

std::string_view mpiCategoryOf(const Region &R) {
  using enum abi::Role;
  switch (R.Purpose) {
  case Environment:
    return "environment";
  case PointToPoint:
    return "point-to-point";
  case Communicator:
    return "communicator";
  case Datatype:
    return "datatype";
  case Topology:
    return "topology";
  case OneSided:
    return "one-sided";
  case Io:
    return "I/O";
  case Tool:
    return "tool";
  case Processes:
    return "processes";
  default:
    return "collective";
  }
}

Profile buildProfile(const Trace &T, const Selection &Only) {
  Profile Result;
  Result.Regions.resize(T.Regions.size());
  const std::vector<bool> WantedSites = Only.sitesOf(T);
  const bool HasMpi = std::ranges::any_of(T.Processes, [&](const Process &P) {
    return P.UsesMpi && Only.Ranks.contains(P.Rank);
  });
  Merger Trees(T, Result);
  std::mutex Merging;
  Result.Run = survey(T, Only.Ranks, [&](const Process &P) {
    ProcessProfiler Profiler(T, P, Only, WantedSites);
    ReplayResult Replayed = replay(T, P, Profiler);
    for (CallTree::Node &N : Profiler.Tree.Nodes)
      if (N.Site == None ? !Only.Module.empty() : !WantedSites[N.Site])
        N.Calls = N.Self = N.Cpu = N.Borrowed = 0;

    const std::lock_guard Guard(Merging);
    Trees.add(P, P.UsesMpi || !HasMpi, Profiler.Tree.Nodes);
    Profiler.Sent.addTo(Result.Sent);
    for (uint32_t Number = 0; Number < P.Threads.size(); ++Number)
      if (Profiler.CpuByThread[Number])
        Result.CpuByThread[{P.Rank, Number}] = Profiler.CpuByThread[Number];
    return Replayed;
  });
  Trees.finish();
  // A partner that is not selected would seem to be missing.
  if (!Only.isEverything())
    Result.Sent.Unmatched.clear();
  return Result;
}

} // namespace instr
