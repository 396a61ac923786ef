#include "analysis/model/MpiWaits.h"

#include <set>

namespace instr {

using abi::EventKind;
namespace field = abi::field;

namespace {

/// The steps of an epoch match as messages do, on their window.
constexpr uint32_t PostTag = UINT32_MAX, CompleteTag = UINT32_MAX - 1;

WaitKind kindOf(abi::Role Purpose) {
  using enum abi::Role;
  return Purpose == Barrier    ? WaitKind::AtBarrier
         : Purpose == OneToAll ? WaitKind::LateBroadcast
         : Purpose == AllToOne ? WaitKind::EarlyReduce
         : Purpose == OneSided ? WaitKind::AtFence
                               : WaitKind::AtNxN;
}

/// `Start` for a neighbourhood collective, whose partners are not recorded.
WaitKind kindOf(abi::CollectiveOp Op) {
  using enum abi::CollectiveOp;
  switch (Op) {
  case Barrier:
    return WaitKind::AtBarrier;
  case Bcast:
  case Scatter:
  case Scatterv:
    return WaitKind::LateBroadcast;
  case Reduce:
  case Gather:
  case Gatherv:
    return WaitKind::EarlyReduce;
  case Scan:
  case Exscan:
    return WaitKind::EarlyScan;
  default:
    return Op < NeighborAllgather ? WaitKind::AtNxN : WaitKind::Start;
  }
}

class Matcher {
public:
  Matcher(const Trace &T, std::vector<std::vector<MpiCall>> &Calls)
      : T(T), Calls(Calls) {}

  void pair(const Envelope &Of, const Part &Send, const Part &Receive) {
    if (Of.Tag >= CompleteTag)
      return wait(Receive,
                  Of.Tag == PostTag ? WaitKind::LatePost : WaitKind::EarlyWait,
                  Send);
    wait(Receive, WaitKind::LateSender, Send);
    wait(Send, WaitKind::LateReceiver, Receive);
  }

  void meet(uint32_t Comm, Meeting &Of) {
    if (Of.Kind == WaitKind::Start)
      return;
    if (Of.Kind == WaitKind::EarlyScan) {
      std::unordered_map<uint32_t, size_t> Places;
      for (const uint32_t Rank : T.Comms[Comm].Members)
        Places.try_emplace(Rank, Places.size());
      std::ranges::sort(Of.Parts, {},
                        [&](const Part &Each) { return Places[Each.Rank]; });
    }
    const auto Entry = [&](const Part &Each) {
      return std::pair(Calls[Each.Rank][Each.Start].Enter, Each.Rank);
    };
    const auto Root = std::ranges::find(Of.Parts, Of.Root, &Part::Rank);
    const Part *Last = &*(Of.Kind == WaitKind::EarlyScan
                              ? Of.Parts.begin()
                              : std::ranges::max_element(Of.Parts, {}, Entry));
    if (Of.Kind == WaitKind::LateBroadcast && Root == Of.Parts.end())
      return;
    for (const Part &Each : Of.Parts) {
      if (Of.Kind == WaitKind::EarlyScan && Entry(Each) > Entry(*Last))
        Last = &Each;
      if (Of.Kind != WaitKind::EarlyReduce || Each.Rank == Of.Root)
        wait(Each, Each.Start == Each.End ? Of.Kind : WaitKind::AtNonblocking,
             Of.Kind == WaitKind::LateBroadcast ? *Root : *Last);
    }
  }

  static void keep(MpiCall &In, WaitKind Kind, Location Cause, Time Release) {
    if (In.MayWait && Release > std::max(In.Enter, In.Release)) {
      In.Kind = Kind;
      In.Cause = Cause;
      In.Release = Release;
    }
  }

private:
  /// A call that returned before its cause came has not waited for it; clocks
  /// are taken to agree.
  void wait(const Part &Own, WaitKind Kind, const Part &For) {
    const MpiCall &Cause = Calls[For.Rank][For.Start];
    for (const uint32_t Call : {Own.Earlier, Own.End})
      if (Call != None && Cause.Enter <= Calls[Own.Rank][Call].Exit)
        keep(Calls[Own.Rank][Call], Kind, {For.Rank, Cause.Thread},
             Cause.Enter);
  }

  const Trace &T;
  std::vector<std::vector<MpiCall>> &Calls;
};

} // namespace

void MpiOperations::merge(MpiOperations &More) {
  Sends.merge(More.Sends);
  Receives.merge(More.Receives);
  Meetings.merge(More.Meetings);
  for (auto &[Key, Left] : More.Meetings) {
    Meeting &To = Meetings[Key];
    To.Root = std::min(To.Root, Left.Root);
    To.Parts.insert(To.Parts.end(), Left.Parts.begin(), Left.Parts.end());
  }
}

uint32_t MpiCollector::callOf(const ThreadState &S, const Frame &F) {
  OfThread &Own = Open[S.Info->Number];
  if (Own.Call == None) {
    const std::string &Name = T.regionOf(F.Site).Name;
    Own.Call = Calls.size();
    Own.Depth = S.Stack.size() - (&F == &S.Stack.back());
    Calls.push_back({S.Info->Number, F.Node, F.Entered, F.Entered,
                     !Name.starts_with("MPI_Test") && Name != "MPI_Win_test"});
  }
  return Own.Call;
}

Part &MpiCollector::meet(uint32_t Comm, WaitKind Kind, uint32_t Root,
                         uint32_t Call) {
  // Every rank's self is one communicator in the trace.
  const bool IsAlone = T.Comms[Comm].Shape == abi::CommKind::Self;
  Meeting &Of = Operations.Meetings[{
      Comm, Kind == WaitKind::AtFinalize ? UINT64_MAX : Met[Comm]++}];
  Of.Kind = IsAlone ? WaitKind::Start : Kind;
  Of.Root = Root;
  return Of.Parts.emplace_back(Part{P.Rank, Call, Call});
}

void MpiCollector::epoch(const abi::Event &E, uint32_t Call) {
  using enum abi::EpochStep;
  const uint32_t Window = P.Comms[E[field::Epoch::Comm]].Comm;
  const auto Step = static_cast<abi::EpochStep>(E[field::Epoch::Step]);
  if (Step == Fence)
    meet(Window, WaitKind::AtFence, None, Call);
  if (Step == Fence || Step > EndExposure)
    return;
  std::vector<uint32_t> &Peers = Groups[{Window, Step >= Expose}];
  if (E[field::Epoch::Group])
    Peers = T.peersOf(P, E[field::Epoch::Group]);
  for (const uint32_t Peer : Peers) {
    if (Step == Expose || Step == EndAccess)
      Operations
          .Sends[{P.Rank, Peer, Window, Step == Expose ? PostTag : CompleteTag}]
          .push_back({P.Rank, Call, Call});
    else
      Operations
          .Receives[{Peer, P.Rank, Window,
                     Step == StartAccess ? PostTag : CompleteTag}]
          .push_back({P.Rank, Call, Call, None, Posts++});
    // A library may wait for the post when the epoch starts, or when it ends.
    if (Step == EndAccess)
      if (std::vector<Part> &Starts =
              Operations.Receives[{Peer, P.Rank, Window, PostTag}];
          !Starts.empty())
        Starts.back().Earlier = std::exchange(Starts.back().End, Call);
  }
}

void MpiCollector::event(const ThreadState &S, const abi::Event &E) {
  if (E.Kind < EventKind::Send || E.Kind > EventKind::AwaitRequest ||
      S.Stack.size() == 1)
    return;
  Blocked.add(S, E);
  if (E.Kind == EventKind::Await || E.Kind == EventKind::AwaitRequest)
    return;
  const uint32_t Call = callOf(S, S.Stack.back());
  switch (E.Kind) {
  case EventKind::Send: {
    std::vector<Part> &Parts = Operations.Sends[envelopeOf(T, P, E)];
    const uint64_t Request = E[field::Send::Request];
    if (Request)
      UnderWay[Request] = {&Parts, Parts.size()};
    Parts.push_back({P.Rank, Call, Request ? None : Call});
    break;
  }
  case EventKind::Post:
    Posted[E[field::Post::Request]] = {
        P.Rank, Call, None,
        T.regionOf(S.Stack.back().Site).Name == "MPI_Mprobe" ? Call : None,
        Posts++};
    break;
  case EventKind::Receive: {
    const auto Post = Posted.extract(E[field::Receive::Request]);
    Part Own =
        Post ? Post.mapped()
             : Part{P.Rank, Call, None,
                    std::exchange(Open[S.Info->Number].Probe, None), Posts++};
    Own.End = Call;
    Operations.Receives[envelopeOf(T, P, E)].push_back(Own);
    break;
  }
  case EventKind::Collective: {
    using Field = field::Collective;
    const uint32_t Comm = P.Comms[E[Field::Comm]].Comm;
    Part &Own = meet(
        Comm, kindOf(static_cast<abi::CollectiveOp>(E[Field::Operation])),
        E[Field::Root] ? T.rankOf(P, E[Field::Comm], E[Field::Root] - 1) : None,
        Call);
    if (E[Field::Request]) {
      Own.End = None;
      UnderWay[E[Field::Request]] = {
          &Operations.Meetings[{Comm, Met[Comm] - 1}].Parts, 0};
    }
    break;
  }
  case EventKind::Done:
  case EventKind::Cancelled:
    Posted.erase(E[0]);
    if (const auto Found = UnderWay.extract(E[0])) {
      Part &Own = (*Found.mapped().first)[Found.mapped().second];
      Own.End = Call;
      if (E.Kind == EventKind::Cancelled)
        Own.Order = UINT64_MAX;
    }
    break;
  case EventKind::Open:
  case EventKind::Close:
    if (const uint32_t Id = P.Comms[E[0]].Comm;
        T.Comms[Id].Shape == abi::CommKind::Window)
      meet(Id, WaitKind::AtWindow, None, Call);
    break;
  case EventKind::Epoch:
    return epoch(E, Call);
  default:
    break;
  }
}

void MpiCollector::leave(const ThreadState &S, const Frame &F, Time Now) {
  OfThread &Own = Open[S.Info->Number];
  const Region &R = T.regionOf(F.Site);
  if (R.Model != abi::Paradigm::Mpi)
    return;
  if (R.Name == "MPI_Probe") {
    Own.Probe = callOf(S, F);
  } else if (R.Purpose == abi::Role::Environment &&
             (R.Name == "MPI_Init" || R.Name == "MPI_Init_thread")) {
    Into.InitEnd = Now;
  } else if (R.Purpose == abi::Role::Environment && R.Name == "MPI_Finalize" &&
             P.Comms.size() > 1) {
    Into.FinalizeBegin = F.Entered;
    meet(P.Comms[1].Comm, WaitKind::AtFinalize, None, callOf(S, F));
  }
  if (Own.Call != None && Own.Depth >= S.Stack.size())
    Calls[std::exchange(Own.Call, None)].Exit = Now;
}

void MpiCollector::endProcess(const std::vector<const ThreadState *> &Threads) {
  for (const ThreadState *S : Threads)
    if (S && S->Stack.size() > 1 &&
        T.regionOf(S->Stack.back().Site).Model == abi::Paradigm::Mpi)
      for (const Wait &For : Blocked.of(*S))
        Stuck.emplace_back(callOf(*S, S->Stack.back()), For);
}

void matchMpi(const Trace &T, MpiOperations &All,
              std::vector<std::vector<MpiCall>> &Calls,
              const std::vector<std::vector<std::pair<uint32_t, Wait>>> &Stuck,
              WaitStates &Into) {
  Matcher Match(T, Calls);
  for (auto &[Of, Receives] : All.Receives) {
    std::vector<Part> &Sends = All.Sends[Of];
    std::erase_if(Sends,
                  [](const Part &Each) { return Each.Order == UINT64_MAX; });
    std::ranges::sort(Receives, {}, &Part::Order);
    for (size_t I = 0; I < std::min(Sends.size(), Receives.size()); ++I)
      Match.pair(Of, Sends[I], Receives[I]);
  }
  for (auto &[Key, Of] : All.Meetings)
    Match.meet(Key.first, Of);

  // These have waited until the end, for their peer or for a member that has
  // not come.
  std::map<uint32_t, std::set<uint32_t>> Arrived;
  for (uint32_t Rank = 0; Rank < T.Ranks; ++Rank)
    for (const auto &[Call, For] : Stuck[Rank])
      if (For.For == abi::Awaited::Collective)
        Arrived[For.Comm].insert(Rank);
  for (uint32_t Rank = 0; Rank < T.Ranks; ++Rank) {
    for (const auto &[Call, For] : Stuck[Rank]) {
      const std::vector<uint32_t> &Members = T.Comms[For.Comm].Members;
      const auto Absent = std::ranges::find_if(Members, [&](uint32_t Each) {
        return !Arrived[For.Comm].contains(Each);
      });
      MpiCall &In = Calls[Rank][Call];
      if (For.For != abi::Awaited::Collective)
        Matcher::keep(In,
                      For.For == abi::Awaited::Receive ? WaitKind::LateSender
                                                       : WaitKind::LateReceiver,
                      {For.Peer}, In.Exit);
      else if (Absent != Members.end())
        Matcher::keep(In, kindOf(T.regionOf(For.Site).Purpose), {*Absent},
                      In.Exit);
    }
    for (const MpiCall &Each : Calls[Rank])
      if (Each.Release)
        Into.Ranks[Rank].Waits.push_back({Each.Kind,
                                          {Rank, Each.Thread},
                                          Each.Cause,
                                          Each.Path,
                                          Each.Enter,
                                          Each.Release});
  }
}

} // namespace instr
