#include "analysis/store/mpi/MessageCollector.h"

#include "abi/Api.h"

namespace instr {

using abi::EventKind;

namespace {

/// Nothing for a neighbourhood collective, whose partners are not recorded.
std::optional<WaitKind> kindOfCollective(abi::CollectiveOp Op) {
  using abi::CollectiveOp;
  switch (Op) {
  case CollectiveOp::Barrier:
    return WaitKind::AtBarrier;
  case CollectiveOp::Bcast:
  case CollectiveOp::Scatter:
  case CollectiveOp::Scatterv:
    return WaitKind::LateBroadcast;
  case CollectiveOp::Reduce:
  case CollectiveOp::Gather:
  case CollectiveOp::Gatherv:
    return WaitKind::EarlyReduce;
  case CollectiveOp::Scan:
  case CollectiveOp::Exscan:
    return WaitKind::EarlyScan;
  default:
    return Op < CollectiveOp::NeighborAllgather ? std::optional(WaitKind::AtNxN)
                                                : std::nullopt;
  }
}

bool holdsAllMembers(const abi::event::Collective &Of) {
  using abi::CollectiveOp;
  return Of.Operation == CollectiveOp::Barrier ||
         (Of.Received && (Of.Operation == CollectiveOp::Allreduce ||
                          Of.Operation == CollectiveOp::Allgather ||
                          Of.Operation == CollectiveOp::Alltoall));
}

WaitingCall callOf(const ThreadState &S, const Frame &F, Time Now) {
  return {F.Entered, Now, UINT64_MAX, S.Info->Number, F.Node};
}

} // namespace

void MessageCollector::store(const OperationPart &Part) {
  if (Part.Kind == WaitKind::LateReceiver)
    Found.Sends.push(Part);
  else if (Part.Kind == WaitKind::LateSender || Part.IsEpoch)
    Found.Receives.push(Part);
  // Every rank's self is one communicator in the trace.
  else if (T.Comms[Part.Of.Comm].Shape != abi::CommKind::Self)
    Found.Collectives.push({Part});
}

bool MessageCollector::describe(const MpiOperation &Of,
                                OperationPart &Part) const {
  Part.Of = Of.Of;
  Part.Order = Of.Order;
  Part.Bytes = Of.Bytes;
  Part.Started = Of.Started;
  Part.Thread = Of.Thread;
  Part.Site = Of.Site;
  if (Of.Kind == EventKind::Send || Of.Kind == EventKind::Post) {
    Part.Kind = Of.Kind == EventKind::Send ? WaitKind::LateReceiver
                                           : WaitKind::LateSender;
    return true;
  }
  // Totals do not count a file's accesses, so their numbers are unknown once
  // events are lost.
  const std::optional<WaitKind> Kind =
      Of.Kind == EventKind::Collective
          ? kindOfCollective(Of.Collective.Operation)
      : Of.Kind == EventKind::Io && Of.IsCollectiveIo && !P.Kept.lacksStart()
          ? std::optional(WaitKind::AtFile)
          : std::nullopt;
  if (!Kind)
    return false;
  Part.Kind = *Kind;
  if (Of.Kind == EventKind::Collective)
    Part.Bytes = std::max(Of.Collective.Sent, Of.Collective.Received);
  Part.IsNonblocking = Of.Request != 0;
  Part.HoldsAll =
      Of.Kind == EventKind::Collective && holdsAllMembers(Of.Collective);
  return true;
}

void MessageCollector::complete(const ThreadState &S, const MpiOperation &Of) {
  OfThread &Own = Threads[S.Info->Number];
  WaitingCall Observer;
  if (Of.Request && !Observers.empty())
    if (const auto Known = Observers.extract(Of.Request))
      Observer = Known.mapped();
  OperationPart &Part = Own.Done.emplace_back();
  if (!describe(Of, Part))
    return Own.Done.pop_back();
  if (Of.Kind == EventKind::Post) {
    Part.Site = S.Stack.back().Site;
    if (Observer.Thread == None && Own.Probe.Thread != None)
      std::swap(Observer, Own.Probe);
  }
  if (Observer.Thread == None)
    return;
  OperationPart Observed = Part;
  Observed.In = Observer;
  Observed.OnlyObserves = Observed.MayWait = Observed.SharesCall = true;
  store(Observed);
}

/// It has no call that waited, but keeps its place in the order of matching.
void MessageCollector::unfinished(const MpiOperation &Of) {
  if (OperationPart Part; describe(Of, Part)) {
    if (Of.Kind == EventKind::Post)
      Part.Site = NoSite;
    store(Part);
  }
}

OperationPart &MessageCollector::addToCall(const ThreadState &S,
                                           const Frame &In, Envelope Of,
                                           uint64_t Order, WaitKind Kind) {
  OperationPart New{Of, Order, 0, In.Entered, S.Info->Number};
  New.Kind = Kind;
  return Threads[S.Info->Number].Done.emplace_back(New);
}

void MessageCollector::addOtherCollective(const ThreadState &S, const Frame &In,
                                          uint32_t Comm, WaitKind Kind) {
  // Totals count only a window's, so the others' numbers are unknown once
  // events are lost.
  if (!P.Kept.lacksStart() || T.Comms[Comm].Shape == abi::CommKind::Window)
    addToCall(S, In, {P.Rank, None, Comm, series::OtherCalls},
              OtherCallCounts[Comm]++, Kind);
}

/// The target's post goes to each origin as a message does, and the origin's
/// completion to each target.
void MessageCollector::addEpoch(const ThreadState &S,
                                const abi::event::Epoch &Epoch) {
  using abi::EpochStep;
  constexpr uint32_t PostTag = 0, CompleteTag = 1;
  const Frame &In = S.Stack.back();
  const uint32_t Window = P.Comms[Epoch.Comm].Comm;
  const EpochStep Step = Epoch.Step;
  if (Step == EpochStep::Fence)
    return addOtherCollective(S, In, Window, WaitKind::AtFence);
  // Nothing says how many epochs came before the events that are kept.
  if (Step > EpochStep::EndExposure || P.Kept.lacksStart())
    return;
  OpenEpoch &Own = Epochs[{Window, Step >= EpochStep::Expose}];
  if (Epoch.Group)
    Own.Peers = T.peersOf(P, Epoch.Group);
  Own.Order += Step == EpochStep::StartAccess || Step == EpochStep::Expose;
  for (const uint32_t Peer : Own.Peers) {
    if (Step == EpochStep::Expose || Step == EpochStep::EndAccess) {
      OperationPart Sent{{P.Rank, Peer, Window,
                          Step == EpochStep::Expose ? PostTag : CompleteTag},
                         Own.Order,
                         0,
                         In.Entered,
                         S.Info->Number};
      Sent.Kind = WaitKind::LateReceiver;
      Sent.IsEpoch = true;
      store(Sent);
    }
    if (Step == EpochStep::Expose)
      continue;
    const bool IsTarget = Step == EpochStep::EndExposure;
    OperationPart &Awaited = addToCall(
        S, In, {Peer, P.Rank, Window, IsTarget ? CompleteTag : PostTag},
        Own.Order, IsTarget ? WaitKind::EarlyWait : WaitKind::LatePost);
    Awaited.IsEpoch = true;
    // A library may wait for the post when the epoch starts, or when it ends.
    Awaited.OnlyObserves = Step == EpochStep::StartAccess;
  }
}

void MessageCollector::event(const ThreadState &S, const abi::Event &E, Time) {
  namespace event = abi::event;
  const Frame &In = S.Stack.back();
  if (In.CountsAs != Category::Mpi)
    return;
  OfThread &Own = Threads[S.Info->Number];
  if (Own.Done.empty())
    Own.Depth = S.Stack.size() - 1;
  const MpiOperation *Of = S.Operation;
  switch (E.Kind) {
  case EventKind::Polls:
    return Own.Polls.addRun(E.as<event::Polls>().More,
                            P.ToTime.span(E.as<event::Polls>().TicksBetween));
  case EventKind::Io:
    // A split collective may wait at its beginning as well as at its end.
    if (E.as<event::Io>().Split)
      addOtherCollective(S, In, Of->Of.Comm, WaitKind::AtFile);
    [[fallthrough]];
  case EventKind::Send:
  case EventKind::Collective:
    if (!Of->Request)
      complete(S, *Of);
    return;
  case EventKind::Receive:
    return complete(S, *Of);
  case EventKind::Done:
    if (Of && Of->Kind != EventKind::Post)
      complete(S, *Of);
    return;
  case EventKind::Post:
    // A matching probe posts the receive of the message that it has found.
    if (T.regionOf(In.Site).Traits & abi::Probes)
      Own.Seen.push_back(Of->Request);
    return;
  case EventKind::SeenDone:
    return Own.Seen.push_back(E.as<event::SeenDone>().Request);
  case EventKind::Probed:
    addToCall(S, In, envelopeOf(T, P, E), S.Requests->nextOrder(),
              WaitKind::LateSender)
        .OnlyObserves = true;
    return;
  case EventKind::Open:
  case EventKind::Close: {
    const uint32_t Id = P.Comms[abi::collectiveCommOf(E)].Comm;
    return addOtherCollective(S, In, Id,
                              T.Comms[Id].Shape == abi::CommKind::Window
                                  ? WaitKind::AtWindow
                                  : WaitKind::AtFile);
  }
  case EventKind::Epoch:
    return addEpoch(S, E.as<event::Epoch>());
  default:
    return;
  }
}

void MessageCollector::leave(const ThreadState &S, const Frame &F, Time Now) {
  if (F.CountsAs != Category::Mpi)
    return;
  const Region &R = T.regionOf(F.Site);
  if (R.Paradigm != abi::Paradigm::Mpi)
    return;
  OfThread &Own = Threads[S.Info->Number];
  WaitingCall In = callOf(S, F, Now);
  const bool IsPoll = R.Traits & abi::Polls,
             HasFound = !Own.Done.empty() || !Own.Seen.empty();
  const std::optional<Time> Loop =
      IsPoll ? Own.Polls.leave(F, Now) : std::nullopt;
  const bool MayWait = !IsPoll || Loop;
  In.Enter = Loop.value_or(In.Enter);
  if (!IsPoll || HasFound)
    Own.Polls.end();
  for (const uint64_t Request : Own.Seen)
    if (MayWait)
      Observers.try_emplace(Request, In);
  Own.Seen.clear();

  if (R.Traits & abi::Probes) {
    if (MayWait || HasFound)
      Own.Probe = HasFound ? WaitingCall() : In;
  } else if (R.Traits & abi::Initialises ||
             (R.Traits & abi::OpensSession && !Found.InitEnd)) {
    Found.InitEnd = Now;
  } else if (R.Traits & abi::Finalises && P.Comms.size() > 1) {
    Found.FinalizeBegin = F.Entered;
    Own.Depth = S.Stack.size();
    addToCall(S, F, {P.Rank, None, P.Comms[1].Comm, series::Finalize}, 0,
              WaitKind::AtFinalize);
  } else if ((R.Role == abi::Role::Communicator ||
              R.Role == abi::Role::Topology) &&
             !(R.Traits & abi::Defers)) {
    // Of these, only the calls that all members make record what they await.
    if (const Wait *For = S.Requests->lastWaitAt(S, F.Site)) {
      Own.Depth = S.Stack.size();
      addOtherCollective(S, F, For->Comm, WaitKind::AtCommunicator);
    }
  }
  if (Own.Depth >= S.Stack.size())
    endCall(Own, In, MayWait);
}

[[gnu::always_inline]] inline void
MessageCollector::endCall(OfThread &Own, const WaitingCall &In, bool MayWait) {
  const Time InStep = std::max(Own.LastCollective, Found.InitEnd);
  for (OperationPart &Each : Own.Done) {
    Each.In = In;
    if (Each.Kind == WaitKind::LateSender) {
      if (!Own.HeardLast || Own.HeardLast->first != Each.Of.From)
        Own.HeardLast = &*Own.LastHeard.try_emplace(Each.Of.From).first;
      Time &Heard = Own.HeardLast->second;
      Each.In.Since = std::max(InStep, Heard <= In.Enter ? Heard : 0);
      Heard = In.Exit;
    } else if (Each.Kind != WaitKind::LateReceiver) {
      Each.In.Since = InStep;
      Own.LastCollective = In.Exit;
    }
    Each.MayWait = MayWait;
    // The call that a trace ends in is also among those that are stuck.
    Each.SharesCall = Own.Done.size() > 1 || HasEnded;
    store(Each);
  }
  Own.Done.clear();
}

void MessageCollector::endProcess(const std::vector<const ThreadState *> &Alive,
                                  Time End) {
  HasEnded = true;
  for (const ThreadState *S : Alive) {
    if (!S || S->Stack.size() == 1)
      continue;
    const Frame &In = S->Stack.back();
    if (const Region &R = T.regionOf(In.Site);
        R.Paradigm == abi::Paradigm::Mpi &&
        !(R.Traits & abi::Polls && R.Traits & abi::AwaitsRequests))
      for (const Wait &For : S->Requests->waitsOf(*S))
        Found.Stuck.push_back({P.Rank, callOf(*S, In, End), For});
  }
}

void MessageCollector::finish(const ReplayResult &Replayed) {
  Found.FinalizeBegin = std::min(Found.FinalizeBegin, Replayed.End);
  Found.Sends.seal();
  Found.Receives.seal();
  Found.Collectives.seal();
}

} // namespace instr
