#include "analysis/store/mpi/MessageTable.h"

#include "analysis/store/mpi/MessageCollector.h"

#include <set>

namespace instr {

namespace {

WaitKind kindOfStuckCollective(abi::Role Of) {
  using abi::Role;
  switch (Of) {
  case Role::Barrier:
    return WaitKind::AtBarrier;
  case Role::OneToAll:
    return WaitKind::LateBroadcast;
  case Role::AllToOne:
    return WaitKind::EarlyReduce;
  case Role::OneSided:
    return WaitKind::AtFence;
  case Role::Environment:
    return WaitKind::AtFinalize;
  case Role::Communicator:
  case Role::Topology:
    return WaitKind::AtCommunicator;
  case Role::Io:
    return WaitKind::AtFile;
  default:
    return WaitKind::AtNxN;
  }
}

} // namespace

void sortAsInCommunicator(const Trace &T, std::span<CollectivePart> Parts) {
  std::unordered_map<uint32_t, size_t> Places;
  for (const uint32_t Rank : T.Comms[Parts[0].Of.Comm].Members)
    Places.try_emplace(Rank, Places.size());
  std::ranges::sort(Parts, {}, [&](const OperationPart &Each) {
    return Places[Each.Of.From];
  });
}

Results::Finisher MessageTable::plan(Results &Found, MessageTable &Into) {
  Found.gather<MessageCollector>(
      Into.Run, Covers::AllRanks, [&Into](const Process &P, MessageTable &Own) {
        Into.Sends.absorb(Own.Sends);
        Into.Receives.absorb(Own.Receives);
        Into.Collectives.absorb(Own.Collectives);
        Into.Stuck.insert(Into.Stuck.end(), Own.Stuck.begin(), Own.Stuck.end());
        if (!P.UsesMpi)
          return;
        Into.InitEnd = std::max(Into.InitEnd, Own.InitEnd);
        Into.FinalizeBegin = std::max(Into.FinalizeBegin, Own.FinalizeBegin);
      });
  return [&Into] {
    Into.Sends.finish();
    Into.Receives.finish();
    Into.Collectives.finish();
  };
}

void MessageTable::forEachCollective(
    const std::function<void(std::span<CollectivePart>)> &Visit) const {
  auto In = Collectives.read();
  for (std::vector<CollectivePart> Parts;
       In.take(Parts, std::mem_fn(&CollectivePart::instance));)
    Visit(Parts);
}

/// Each member depends on the last to come of those that it needs.
void MessageTable::forEachCollectiveEdge(const Trace &T,
                                         const EdgeVisitor &Visit) const {
  const auto Arrival = [](const OperationPart &Each) {
    return std::pair(Each.Started, Each.Of.From);
  };
  const auto IsRoot = [](const OperationPart &Each) {
    return Each.Of.From == Each.Of.To;
  };
  forEachCollective([&](std::span<CollectivePart> Parts) {
    const WaitKind Kind = Parts[0].Kind;
    if (Kind == WaitKind::EarlyScan)
      sortAsInCommunicator(T, Parts);
    std::map<Time, const OperationPart *> Returns;
    for (const OperationPart &Each : Parts)
      if (Each.IsNonblocking && Each.In.Thread != None)
        Returns[Each.In.Enter] = &Each;
    auto Cause = Kind == WaitKind::EarlyScan ? Parts.begin()
                 : Kind == WaitKind::LateBroadcast
                     ? std::ranges::find_if(Parts, IsRoot)
                     : std::ranges::max_element(Parts, {}, Arrival);
    for (auto Next = Parts.begin(); Next != Parts.end() && Cause != Parts.end();
         ++Next) {
      if (Kind == WaitKind::EarlyScan && Arrival(*Next) > Arrival(*Cause))
        Cause = Next;
      if (Next->In.Thread == None ||
          (Kind == WaitKind::EarlyReduce && !IsRoot(*Next)))
        continue;
      const Dependency Edge =
          edgeOf(Next->Of.From, *Next, Cause->Of.From, *Cause);
      // Of the members, the last that came back to MPI before this call ended.
      const auto After = Returns.upper_bound(Edge.End);
      const OperationPart &Peer =
          After == Returns.begin() ? *Next : *std::prev(After)->second;
      visitWithProgress(Edge, Peer.Of.From, Peer, Visit);
    }
  });
}

/// These have waited until the end, for their peer or for a member that has not
/// come.
void MessageTable::forEachStuckEdge(const Trace &T,
                                    const EdgeVisitor &Visit) const {
  std::map<uint32_t, std::set<uint32_t>> Absent;
  for (const StuckCall &Each : Stuck)
    if (Each.For.For == abi::Awaited::Collective) {
      const std::vector<uint32_t> &Members = T.Comms[Each.For.Comm].Members;
      Absent.try_emplace(Each.For.Comm, Members.begin(), Members.end())
          .first->second.erase(Each.Rank);
    }
  for (const auto &[Rank, In, For] : Stuck) {
    const bool IsCollective = For.For == abi::Awaited::Collective;
    if (!IsCollective || !Absent[For.Comm].empty())
      Visit({In.Enter,
             In.Exit,
             In.Exit,
             UINT64_MAX,
             {Rank, In.Thread},
             {IsCollective ? *Absent[For.Comm].begin() : For.Peer},
             In.Path,
             IsCollective ? kindOfStuckCollective(T.regionOf(For.Site).Role)
             : For.For == abi::Awaited::Receive ? WaitKind::LateSender
                                                : WaitKind::LateReceiver,
             /*MayWait=*/true,
             /*SharesCall=*/true});
  }
}

} // namespace instr
