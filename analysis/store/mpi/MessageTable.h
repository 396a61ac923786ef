// Every rank's part in messages and collectives, in an order in which partners
// lie side by side. This is the only place that matches them.
#ifndef INSTR_ANALYSIS_STORE_MPI_MESSAGETABLE_H
#define INSTR_ANALYSIS_STORE_MPI_MESSAGETABLE_H

#include "analysis/base/Sorter.h"
#include "analysis/replay/Requests.h"
#include "analysis/store/Dependency.h"
#include "analysis/store/Results.h"

namespace instr {

/// A call that may have waited for an operation.
struct WaitingCall {
  Time Enter = 0, Exit = 0;
  /// When its thread last left a collective, or last heard from its peer.
  Time Since = UINT64_MAX;
  /// The thread is `None` if no call was seen to complete the operation.
  uint32_t Thread = None, Path = 0;
};

/// One rank's part in a message or a collective. `MpiOperation` explains the
/// fields that it has too.
struct OperationPart {
  Envelope Of{};
  uint64_t Order = 0, Bytes = 0;
  Time Started = 0;
  uint32_t Thread = None;
  /// The call that starts a send, or that completes a receive.
  SiteRef Site = NoSite;
  WaitingCall In{};
  /// What a wait for it is called.
  WaitKind Kind = WaitKind::LateSender;
  /// As in `Dependency`.
  bool MayWait = false, SharesCall = false;
  /// A further part, for a call that has seen the operation without completing
  /// it: a probe, say.
  bool OnlyObserves = false;
  /// A step of an RMA epoch, which matches as a message does.
  bool IsEpoch = false;
  /// A collective that is completed by another call; and one that no rank can
  /// leave before all have entered.
  bool IsNonblocking = false, HoldsAll = false;

  /// One call has started it and another, after that time, has completed it.
  bool isLeftPending(Time After) const {
    return In.Thread != None && In.Enter > std::max(Started, After) && !IsEpoch;
  }
  __uint128_t envelopeKey() const {
    return (__uint128_t{Of.From} << 32 | Of.To) << 64 |
           uint64_t{Of.Comm} << 32 | Of.Tag;
  }
  auto key() const {
    return std::pair(envelopeKey(), 2 * Order + !OnlyObserves);
  }
};

struct CollectivePart : OperationPart {
  /// The same for all parts of one instance of a collective.
  __uint128_t instance() const {
    return __uint128_t{uint64_t{Of.Comm} << 32 | Of.Tag} << 64 | Order;
  }
  auto key() const {
    return std::pair(instance(), 2 * uint64_t{Of.From} + OnlyObserves);
  }
};

/// Puts one instance's parts in the order of their ranks in its communicator.
void sortAsInCommunicator(const Trace &T, std::span<CollectivePart> Parts);

/// A call that the trace ends in has no record of its operation, but says what
/// it waits for.
struct StuckCall {
  uint32_t Rank;
  WaitingCall In;
  Wait For;
};

struct MessageTable {
  static constexpr const char *CacheName = nullptr;
  static Results::Finisher plan(Results &Found, MessageTable &Into);

  Sorter<OperationPart> Sends, Receives;
  Sorter<CollectivePart> Collectives;
  std::vector<StuckCall> Stuck;
  /// When the last rank left MPI_Init, and when the last entered MPI_Finalize
  /// or ended.
  Time InitEnd = 0, FinalizeBegin = 0;
  Coverage Run;

  /// One end of a message: the calls that observed it, and last its own part.
  /// It may lack either, or be empty if the trace has no such end.
  using Side = std::span<const OperationPart>;
  /// Calls `Visit(Send, Receive)` by envelope, and in the order of posting.
  template <class Visitor> void forEachMessage(Visitor &&Visit) const;
  /// Gives each instance's parts, in the order of ranks.
  void forEachCollective(
      const std::function<void(std::span<CollectivePart>)> &Visit) const;
  template <class Visitor>
  void forEachEdge(const Trace &T, Visitor &&Visit) const;
  using EdgeVisitor = std::function<void(const Dependency &)>;
  /// Only those of `Stuck`.
  void forEachStuckEdge(const Trace &T, const EdgeVisitor &Visit) const;

private:
  /// `Own` on the rank `Rank` needs `Cause` to have started.
  static Dependency edgeOf(uint32_t Rank, const OperationPart &Own,
                           uint32_t CauseRank, const OperationPart &Cause) {
    return {Own.In.Enter,
            Own.In.Exit,
            Cause.Started,
            Own.In.Since,
            {Rank, Own.In.Thread},
            {CauseRank, Cause.Thread},
            Own.In.Path,
            Own.IsNonblocking ? WaitKind::AtNonblocking : Own.Kind,
            Own.MayWait,
            Own.SharesCall};
  }
  /// A library may move the data only while the peer is inside one of its
  /// calls. So this gives a further edge, if the peer's part was under way
  /// between two calls. passes/LateProgress.h finds out whether that edge has
  /// waited.
  template <class Visitor>
  static void visitWithProgress(Dependency Edge, uint32_t PeerRank,
                                const OperationPart &Peer, Visitor &&Visit) {
    const bool MayLack = Edge.lingers() && Peer.isLeftPending(Edge.Begin) &&
                         PeerRank != Edge.Where.Rank;
    Edge.SharesCall |= MayLack;
    Visit(Edge);
    if (!MayLack)
      return;
    Edge.Kind = WaitKind::LateProgress;
    Edge.Cause = {PeerRank, Peer.In.Thread};
    Visit(Edge);
  }
  void forEachCollectiveEdge(const Trace &T, const EdgeVisitor &Visit) const;
};

template <class Visitor>
void MessageTable::forEachMessage(Visitor &&Visit) const {
  using Reader = Sorter<OperationPart>::Reader;
  const auto Take = [](Reader &In, __uint128_t Key,
                       std::vector<OperationPart> &Into) {
    for (Into.clear(); In.peek() && In.peek()->envelopeKey() == Key;) {
      const bool IsLast = !In.peek()->OnlyObserves;
      Into.push_back(*In.peek());
      In.pop();
      if (IsLast)
        break;
    }
  };
  auto Out = Sends.read(), In = Receives.read();
  for (std::vector<OperationPart> Send, Receive; Out.peek() || In.peek();) {
    constexpr auto Last = ~__uint128_t{0};
    const __uint128_t Key =
        std::min(Out.peek() ? Out.peek()->envelopeKey() : Last,
                 In.peek() ? In.peek()->envelopeKey() : Last);
    Take(Out, Key, Send);
    Take(In, Key, Receive);
    Visit(Side(Send), Side(Receive));
  }
}

template <class Visitor>
void MessageTable::forEachEdge(const Trace &T, Visitor &&Visit) const {
  forEachMessage([&](Side Send, Side Receive) {
    if (Send.empty() || Receive.empty())
      return;
    const Envelope &Of = Send[0].Of;
    for (const OperationPart &Each : Receive)
      if (Each.In.Thread != None)
        visitWithProgress(edgeOf(Of.To, Each, Of.From, Send.back()), Of.From,
                          Send.back(), Visit);
    for (const OperationPart &Each : Send)
      if (Each.In.Thread != None && !Receive.back().OnlyObserves)
        visitWithProgress(edgeOf(Of.From, Each, Of.To, Receive.back()), Of.To,
                          Receive.back(), Visit);
  });
  forEachCollectiveEdge(T, std::ref(Visit));
  forEachStuckEdge(T, std::ref(Visit));
}

} // namespace instr

#endif
