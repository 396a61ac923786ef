#include "analysis/model/Profile.h"

#include "analysis/model/CallTree.h"
#include "analysis/model/Replay.h"

#include <mutex>
#include <unordered_set>

namespace instr {

namespace {

namespace field = abi::field;

class ProcessProfiler : public Visitor {
public:
  ProcessProfiler(const Trace &T, const Process &P, const Selection &Only,
                  const std::vector<bool> &WantedSites)
      : T(T), P(P), From(Only.From), To(Only.To), WantedSites(WantedSites) {
    for (const Thread &Of : P.Threads)
      WantedThreads.push_back(Only.Threads.contains(Of.Number));
  }

  void enter(const ThreadState &S, Frame &F, bool IsCall, Time Now) {
    // Between parallel regions a worker is idle.
    if (!S.IsWorker || S.Stack.size() > 1)
      charge(S, S.Stack.back(), Now);
    Tree.descend(F);
    Tree.Nodes[F.Node].Calls += IsCall && isWanted(S, Now);
  }
  void leave(const ThreadState &S, const Frame &F, Time Now) {
    charge(S, F, Now);
  }
  void endThread(const ThreadState &S, Time Now) {
    if (!S.IsWorker && (S.Info->IsMain || S.Info->Stream.Header.ClosedTicks))
      charge(S, S.Stack.back(), Now);
  }

  void event(const ThreadState &S, const abi::Event &E, Time Now) {
    if (E.Kind == abi::EventKind::Send) {
      const uint32_t Site = S.Stack.back().Site;
      const Send New{T.rankOf(P, E[field::Send::Comm], E[field::Send::Peer]),
                     E[field::Send::Bytes]};
      if (!isWanted(S, Now) || New.To == None ||
          (Site != None && !WantedSites[Site]))
        return;
      ++Sent[New.To].Count;
      Sent[New.To].Bytes += New.Bytes;
      if (const uint64_t Request = E[field::Send::Request])
        UnderWay[Request] = New;
    } else if (E.Kind == abi::EventKind::SendDone) {
      UnderWay.erase(E[field::SendDone::Request]);
    } else if (E.Kind == abi::EventKind::Cancelled) {
      if (const auto Found = UnderWay.extract(E[field::Cancelled::Request])) {
        --Sent[Found.mapped().To].Count;
        Sent[Found.mapped().To].Bytes -= Found.mapped().Bytes;
      }
    }
  }

  CallTree Tree;
  std::unordered_map<uint32_t, Profile::Traffic> Sent;

private:
  struct Send {
    uint32_t To;
    uint64_t Bytes;
  };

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
  const Time From, To;
  const std::vector<bool> &WantedSites;
  std::vector<uint8_t> WantedThreads;
  std::unordered_map<uint64_t, Send> UnderWay;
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
      if (I && (IsUsed[I] || Totals[I] || Nodes[I].Calls)) {
        Totals[Nodes[I].Parent] += Totals[I];
        IsUsed[I] = IsUsed[Nodes[I].Parent] = true;
      }
    }
    const std::unordered_set<uint32_t> Throttled(P.Throttled.begin(),
                                                 P.Throttled.end());
    std::unordered_map<uint32_t, Time> SelfByRegion;
    std::array<Time, CategoryCount> ByCategory{Nodes[0].Self};
    std::vector<uint32_t> Merged(Nodes.size());
    Into.Tree[0].Self += Nodes[0].Self;
    Into.Tree[0].Total.add(Totals[0], IsRank);
    for (size_t I = 1; I < Nodes.size(); ++I) {
      if (!IsUsed[I])
        continue;
      const CallTree::Node &From = Nodes[I];
      Merged[I] = childOf(Merged[From.Parent], From.Site);
      Profile::Node &To = Into.Tree[Merged[I]];
      To.Calls += From.Calls;
      To.Self += From.Self;
      To.Total.add(Totals[I], IsRank);
      To.Throttled |= Throttled.contains(From.Site);

      const uint32_t RegionId = T.Sites[From.Site].Region;
      Into.Regions[RegionId].Calls += From.Calls;
      Into.Regions[RegionId].Throttled |= To.Throttled;
      SelfByRegion[RegionId] += From.Self;
      ByCategory[static_cast<size_t>(categoryOf(T.Regions[RegionId]))] +=
          From.Self;
    }
    for (const auto &[RegionId, Self] : SelfByRegion)
      Into.Regions[RegionId].Self.add(Self, IsRank);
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
  const bool Waits = R.Purpose == abi::Role::Barrier ||
                     R.Purpose == abi::Role::ImplicitBarrier ||
                     R.Purpose == abi::Role::Reduction;
  return Waits ? Category::OpenMP : Category::Compute;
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
        N.Calls = N.Self = 0;

    const std::lock_guard Guard(Merging);
    Trees.add(P, P.UsesMpi || !HasMpi, Profiler.Tree.Nodes);
    for (const auto &[To, Traffic] : Profiler.Sent)
      if (Traffic.Count)
        Result.Messages[{P.Rank, To}] = Traffic;
    return Replayed;
  });
  Trees.finish();
  return Result;
}

} // namespace instr
