// Gathers what messages and collectives say about the order of events on
// different hosts, and corrects the hosts' clocks by it.
#include "analysis/passes/AlignHosts.h"
#include "analysis/passes/ClockFit.h"
#include "analysis/store/mpi/MessageTable.h"

#include <cmath>
#include <fmt/core.h>

namespace instr {

namespace {

/// Room for rounding, in nanoseconds; no message is faster.
constexpr double LeastLatency = 10;

ClockFit::Result fitByMessages(const Trace &T,
                               const std::vector<uint32_t> &HostOf,
                               uint32_t Hosts) {
  Results Found(T, {});
  const MessageTable &Table = Found.get<MessageTable>();

  ClockFit Fit;
  bool IsInOrder = true;
  const auto Order = [&](uint32_t From, const OperationPart &Earlier,
                         uint32_t To, const OperationPart &Later) {
    if (HostOf[From] == HostOf[To] || Later.In.Thread == None)
      return;
    IsInOrder &= Earlier.Started <= Later.In.Exit;
    Fit.addOrder(HostOf[From],
                 static_cast<double>(Earlier.Started) + LeastLatency,
                 HostOf[To], static_cast<double>(Later.In.Exit));
  };
  Table.forEachMessage(
      [&](MessageTable::Side Send, MessageTable::Side Receive) {
        // A probe may have been for another message, so only the last call
        // counts.
        if (!Send.empty() && !Receive.empty() && !Send[0].IsEpoch &&
            !Receive.back().OnlyObserves)
          Order(Send[0].Of.From, Send.back(), Send[0].Of.To, Receive.back());
      });
  // Each rank is compared with the first, which is enough to place it.
  Table.forEachCollective([&](std::span<const CollectivePart> All) {
    const OperationPart &First = All[0];
    if (const abi::CommKind Shape = T.Comms[First.Of.Comm].Shape;
        Shape != abi::CommKind::World && Shape != abi::CommKind::Intra)
      return;
    for (const OperationPart &Each : All)
      if (First.HoldsAll && Each.HoldsAll) {
        Order(First.Of.From, First, Each.Of.From, Each);
        Order(Each.Of.From, Each, First.Of.From, First);
      }
  });
  // The writer of an OTF2 archive may have aligned the clocks, and better. So
  // they are moved only if they must be, and stretched only if that is not
  // enough.
  const bool IsArchive = !T.Run.Creator.empty();
  ClockFit::Result Fitted;
  if (IsArchive && !IsInOrder) {
    ClockFit Rigid = Fit;
    Rigid.LargestDrift = 0;
    Fitted = Rigid.solve(Hosts);
  }
  if (!IsArchive || Fitted.Violation > LeastLatency)
    Fitted = Fit.solve(Hosts);
  if (AnalysisRanks::Current)
    AnalysisRanks::Current->share(AnalysisRanks::Root, Fitted);
  return Fitted;
}

void describeFit(Trace &T, const ClockFit::Result &Fitted) {
  double Uncertainty = 0;
  size_t Unbounded = 0;
  for (const Correction &C : Fitted.Hosts) {
    Uncertainty = std::max(Uncertainty, C.Uncertainty);
    Unbounded += C.Uncertainty < 0;
  }
  if (Unbounded + 1 < Fitted.Hosts.size())
    T.ClockNotes.push_back(fmt::format("The hosts' clocks were aligned by "
                                       "their messages, to within {:.1f} us.",
                                       Uncertainty / 1e3));
  if (Unbounded)
    T.ClockNotes.push_back(
        fmt::format("Too few messages reach {} to align its times better than "
                    "its time of day does.",
                    counted(Unbounded, "host")));
  if (Fitted.Violation > LeastLatency)
    T.ClockNotes.push_back(
        fmt::format("The clocks did not drift evenly, so a message may seem to "
                    "arrive up to {:.1f} us before it is sent.",
                    Fitted.Violation / 1e3));
}

} // namespace

void alignHosts(Trace &T) {
  std::map<uint32_t, uint32_t> Hosts;
  std::vector<uint32_t> HostOf(T.Ranks, None);
  for (const Process &P : T.Processes)
    HostOf[P.Rank] = Hosts.try_emplace(P.ClockId, Hosts.size()).first->second;
  if (Hosts.size() < 2)
    return;
  ClockFit::Result Fitted;
  if (!loadCached(T, "clocks", {}, Fitted)) {
    Fitted = fitByMessages(T, HostOf, Hosts.size());
    saveCached(T, "clocks", {}, Fitted);
  }
  if (Fitted.Hosts.empty())
    return;
  describeFit(T, Fitted);

  double Earliest = INFINITY;
  for (const Process &P : T.Processes)
    Earliest = std::min(Earliest, Fitted.Hosts[HostOf[P.Rank]](
                                      static_cast<double>(P.ToTime.First)));
  T.Origin += std::llround(Earliest);
  for (Process &P : T.Processes) {
    const Correction &Fix = Fitted.Hosts[HostOf[P.Rank]];
    const auto Corrected = [&](Time When) -> Time {
      return std::llround(Fix(static_cast<double>(When)) - Earliest);
    };
    P.ToTime.First = Corrected(P.ToTime.First);
    P.ToTime.Scale =
        std::llround(static_cast<double>(P.ToTime.Scale) * (1 + Fix.Drift));
    P.Start = Corrected(P.Start);
    for (Time *End : {&P.KnownEnd, &P.RunEnd})
      *End = *End ? Corrected(*End) : 0;
  }
}

} // namespace instr
