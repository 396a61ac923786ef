#include "analysis/store/Profile.h"

#include "analysis/store/ProcessProfile.h"

#include <unordered_set>

namespace instr {

namespace {

/// Adds processes' trees to the profile.
class Merger {
public:
  Merger(const Trace &T, bool BlamesCallers, Profile &Into)
      : T(T), BlamesCallers(BlamesCallers), Into(Into) {}

  void add(const Process &P, bool IsRank, const ProcessProfile &Part) {
    const std::vector<CallTree::Node> &Nodes = Part.Nodes;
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
    const std::unordered_set<SiteRef> Throttled(P.Throttled.begin(),
                                                P.Throttled.end());
    std::unordered_map<RegionRef, std::pair<Time, Time>> ByRegion;
    std::array<Time, CategoryCount> ByCategory{Nodes[0].Self};
    std::vector<uint32_t> Merged(Nodes.size());
    std::vector<SiteRef> MpiSite(Nodes.size(), NoSite);
    std::map<SiteRef, Time> InMpi;
    Time ComputingCpu = Nodes[0].Cpu, Asleep = 0, Joining = 0;
    // For a node in a runtime's library, the one by which that was entered.
    std::vector<uint32_t> Entries(Nodes.size());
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

      const RegionRef RegionId = T.Sites[From.Site].Region;
      Into.Regions[RegionId].Calls += From.Calls;
      Into.Regions[RegionId].Throttled |= To.Throttled;
      ByRegion[RegionId].first += From.Self;
      if (BlamesCallers && T.Sites[From.Site].IsInRuntime && !From.Calls &&
          !From.Self)
        Entries[I] = Entries[From.Parent] ? Entries[From.Parent] : I;
      RegionRef Blamed = RegionId;
      if (const CallTree::Node &Entry = Nodes[Entries[I]];
          Entries[I] && Entry.Parent) {
        Blamed = T.Sites[Nodes[Entry.Parent].Site].Region;
        Into.Regions[Blamed].InRuntimes[T.Sites[Entry.Site].Region] +=
            From.own();
      }
      Into.Regions[Blamed].Cpu += From.Cpu;
      ByRegion[Blamed].second += From.own();
      const Category Own = categoryOf(T.Regions[RegionId]);
      MpiSite[I] = Own == Category::Mpi ? From.Site : MpiSite[From.Parent];
      if (MpiSite[I] != NoSite)
        InMpi[MpiSite[I]] += From.Self;
      const Category Counted =
          MpiSite[I] == NoSite || Own == Category::Io ? Own : Category::Mpi;
      const Region &R = T.Regions[RegionId];
      if (Counted == Category::Locks && R.Role == abi::Role::Sleep)
        Asleep += From.Self;
      else if (Counted == Category::Locks && R.joinsThread())
        Joining += From.Self;
      else
        ByCategory[static_cast<size_t>(Counted)] += From.Self;
      if (Counted == Category::Compute)
        ComputingCpu += From.Cpu;
    }
    if (ComputingCpu && IsRank)
      Into.ComputingByProcess.push_back(
          {P.Rank, ByCategory[static_cast<size_t>(Category::Compute)],
           ComputingCpu});
    addMpi(InMpi, IsRank);
    addFaults(Part.InFaults, ByCategory[static_cast<size_t>(Category::Compute)],
              IsRank);
    for (const auto &[RegionId, Times] : ByRegion) {
      Into.Regions[RegionId].Self.add(Times.first, IsRank);
      Into.Regions[RegionId].Own.add(Times.second, IsRank);
    }
    for (size_t I = 0; I < CategoryCount; ++I)
      Into.Categories[I].add(ByCategory[I], IsRank);
    Into.Asleep.add(Asleep, IsRank);
    Into.Joining.add(Joining, IsRank);
  }

  /// A region's total is that of its outermost nodes.
  void finish() {
    for (const Profile::Node &N : std::span(Into.Tree).subspan(1)) {
      const RegionRef RegionId = T.Sites[N.Site].Region;
      uint32_t Up = N.Parent;
      while (Up && T.Sites[Into.Tree[Up].Site].Region != RegionId)
        Up = Into.Tree[Up].Parent;
      if (!Up)
        Into.Regions[RegionId].Total += N.Total.sum();
    }
  }

private:
  /// A sample or two in a fault say nothing about their time.
  void addFaults(Time Sampled, Time &Computing, bool IsRank) {
    constexpr Time Shortest = 20000000;
    const Time Spent = Sampled < Shortest ? 0 : std::min(Sampled, Computing);
    Computing -= Spent;
    Into.InFaults.add(Spent, IsRank);
  }

  void addMpi(const std::map<SiteRef, Time> &BySite, bool IsRank) {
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
          [&](SiteRef SiteId) { return T.Sites[SiteId].Region; });
    AddBy(Into.MpiByCategory,
          [&](SiteRef SiteId) { return mpiCategoryOf(T.regionOf(SiteId)); });
  }

  uint32_t childOf(uint32_t Parent, SiteRef SiteId) {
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
  /// Time in a runtime's library goes to the region that called it.
  const bool BlamesCallers;
  Profile &Into;
  std::unordered_map<uint64_t, uint32_t> Children;
};

} // namespace

std::string mpiCategoryOf(const Region &R) {
  using abi::Role;
  switch (R.Role) {
  case Role::Environment:
    return "environment";
  case Role::PointToPoint:
    return "point-to-point";
  case Role::Communicator:
    return "communicator";
  case Role::Datatype:
    return "datatype";
  case Role::Topology:
    return "topology";
  case Role::OneSided:
    return "one-sided";
  case Role::Io:
    return "I/O";
  case Role::Tool:
    return "tool";
  case Role::Processes:
    return "processes";
  default:
    return "collective";
  }
}

bool communicates(const Region &R) {
  const std::string Category = mpiCategoryOf(R);
  return Category == "point-to-point" || Category == "collective" ||
         Category == "one-sided";
}

Results::Finisher Profile::plan(Results &Found, Profile &Into) {
  const Trace &T = Found.T;
  Into.Regions.resize(T.Regions.size());
  const bool HasRanks = std::ranges::any_of(T.Processes, [&](const Process &P) {
    return !P.IsHelper && Found.Asked.Ranks.contains(P.Rank);
  });
  const auto Trees =
      std::make_shared<Merger>(T, Found.Asked.Module.empty(), Into);
  const bool IsWhole = usesTotals(T, Found.Asked);
  const Selection &Covered = IsWhole ? Found.Asked : Found.Kept;
  Found.gather<ProcessProfiler>(
      Into.Run, Covers::WholeRun,
      [&, Trees, HasRanks](const Process &P, const ProcessProfile &Own) {
        Trees->add(P, !P.IsHelper || !HasRanks, Own);
        Into.Sent.add(Own.Sent);
        for (const auto &[Call, Path] : Own.OfMpi.Paths)
          Into.OfMpi.add(Call, Path);
        Into.Cost.add(T, P, Covered, Own);
        Into.Samples += Own.Samples;
        Into.CpuUnobserved += Own.CpuUnobserved;
        for (uint32_t Number = 0; Number < Own.CpuByThread.size(); ++Number)
          if (Own.CpuByThread[Number])
            Into.CpuByThread[{P.Rank, Number}] = Own.CpuByThread[Number];
      });
  return [&, Trees, IsWhole] {
    Trees->finish();
    // A partner that is not selected would seem to be missing; and totals have
    // no tags.
    if (!Covered.isEverything() || IsWhole)
      Into.Sent.Unmatched.clear();
  };
}

} // namespace instr
