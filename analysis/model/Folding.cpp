#include "analysis/model/Folding.h"

#include "analysis/profiles/Traffic.h"
#include "analysis/replay/Gather.h"
#include "analysis/replay/Replay.h"
#include "analysis/unify/Unify.h"

namespace instr {

namespace {

using Channel = std::pair<Envelope, bool>;
using ChannelCounts = std::map<Channel, uint64_t>;

Channel meetingsOn(uint32_t Comm) { return {{None, None, Comm, 0}, false}; }

/// Adds `Each`, which may be -1, for the events from a time on.
struct ChannelCounter final : Visitor {
  ChannelCounter(const Trace &T, const Process &P, ChannelCounts &Into,
                 Time From, uint64_t Each)
      : T(T), P(P), Into(Into), From(From), Each(Each) {}
  void event(const ThreadState &, const abi::Event &E, Time Now) override {
    if (Now < From)
      return;
    if (const std::optional<Channel> Of = channelOf(T, P, E)) {
      Into[*Of] += Each;
      if (E.Kind == abi::EventKind::Send && E[abi::field::Send::Request])
        UnderWay[E[abi::field::Send::Request]] = *Of;
    } else if (E.Kind == abi::EventKind::Done ||
               E.Kind == abi::EventKind::Cancelled) {
      if (const auto Send = UnderWay.extract(E[0]);
          Send && E.Kind == abi::EventKind::Cancelled)
        Into[Send.mapped()] -= Each;
    }
  }
  const Trace &T;
  const Process &P;
  ChannelCounts &Into;
  const Time From;
  const uint64_t Each;
  std::unordered_map<uint64_t, Channel> UnderWay;
};

/// Those of the whole run, less those that are kept.
void countLost(const Trace &T, const Process &P, ChannelCounts &Lost) {
  for (const StoredTotals::Entry &Each : P.Folded->Totals.Entries)
    if (Each.Kind == abi::TotalKind::Meetings) {
      Lost[meetingsOn(P.Comms[Each.Parent].Comm)] += Each.First;
    } else if (Each.Kind == abi::TotalKind::Channel) {
      const uint32_t Peer = T.rankOf(P, Each.Parent, Each.Key >> 8),
                     Comm = P.Comms[Each.Parent].Comm, Tag = Each.Key % 256;
      Lost[{{P.Rank, Peer, Comm, Tag}, false}] += Each.First;
      Lost[{{Peer, P.Rank, Comm, Tag}, true}] += Each.Second;
    }
  const Process Tail = tailOf(P);
  ChannelCounter Newer(T, Tail, Lost, pastTotals(P, {}).From, 1),
      Kept(T, P, Lost, 0, UINT64_MAX);
  replay(T, Tail, Newer);
  replay(T, P, Kept);
}

} // namespace

Selection withEvents(const Trace &T, Selection Only) {
  for (const Process &P : T.Processes)
    if (P.Folded && Only.Ranks.contains(P.Rank)) {
      Only.From = std::max(
          Only.From, P.Folded->FromTicks ? P.ToTime(P.Folded->FromTicks) : 0);
      Only.To = std::min(Only.To, P.Folded->CutTicks == UINT64_MAX
                                      ? UINT64_MAX
                                      : P.ToTime(P.Folded->CutTicks));
    }
  Only.From = std::min(Only.From, Only.To);
  return Only;
}

bool usesTotals(const Trace &T, const Selection &Only) {
  return !Only.From && Only.To == UINT64_MAX && Only.Threads.Ranges.empty() &&
         Only.Module.empty() &&
         std::ranges::any_of(T.Processes, [&](const Process &P) {
           return P.Folded && Only.Ranks.contains(P.Rank);
         });
}

Process tailOf(const Process &P) {
  Process Tail = P;
  Tail.Threads = P.Folded->Tail;
  Tail.LastTicks = P.Folded->LastTicks;
  Tail.KnownEnd = std::max(
      P.RunEnd,
      P.ToTime(std::max(P.Folded->Totals.UntilTicks, P.ToTime.FirstTicks)));
  Tail.FreshTicks = P.ToTime.ticksAt(pastTotals(P, {}).From + 1) + 1;
  Tail.Folded = nullptr;
  Tail.Orphans.clear();
  return Tail;
}

Selection pastTotals(const Process &P, Selection Only) {
  Only.From =
      P.ToTime(std::max(P.Folded->Totals.UntilTicks, P.ToTime.FirstTicks)) + 1;
  return Only;
}

std::optional<Channel> channelOf(const Trace &T, const Process &P,
                                 const abi::Event &E) {
  if (const uint64_t Comm = abi::meetingOf(E))
    return meetingsOn(P.Comms[Comm].Comm);
  if (E.Kind != abi::EventKind::Send && E.Kind != abi::EventKind::Receive)
    return std::nullopt;
  Envelope Of = envelopeOf(T, P, E);
  Of.Tag = abi::tagClassOf(E[abi::field::Send::Tag]);
  return Channel{Of, E.Kind == abi::EventKind::Receive};
}

void takeTotals(ProcessFiles &Files, Process &P) {
  if (!Files.Folding)
    return;
  const uint64_t Cut = Files.Folding->CutTicks;
  Folding New{std::move(Files.Totals), P.Threads, 0, Cut ? Cut : UINT64_MAX,
              P.LastTicks};
  std::map<uint64_t, std::pair<uint64_t, uint64_t>> Positions;
  for (const StoredTotals::Entry &Each : New.Totals.Entries)
    if (Each.Kind == abi::TotalKind::Position)
      Positions[Each.Key] = {Each.First, Each.Second};
  for (Thread &Of : New.Tail) {
    const abi::StreamHeader &Header = Of.Stream.Header;
    const auto [Window, Bytes] = Positions[Header.Thread];
    const bool IsFolded =
        New.Totals.IsFinal ||
        (Header.ClosedTicks && Header.ClosedTicks <= New.Totals.UntilTicks);
    // A window without a preamble needs the chunks before it.
    Of.Stream.WithChunks = !Header.Preamble;
    Of.Stream.FoldedBytes = IsFolded ? UINT64_MAX
                            : Window == Header.Window.BaseTicks
                                ? Bytes
                                : Header.Preamble;
    if (IsFolded && Header.ClosedTicks)
      Of.Stream.WithChunks = Of.Stream.WithWindow = false;
  }
  for (Thread &Of : P.Threads) {
    Of.Stream.WithWindow = !Cut || !Of.Stream.Header.Preamble;
    New.FromTicks = std::max(New.FromTicks, Of.Stream.KeptFromTicks);
  }
  P.LastTicks = std::min(P.LastTicks, New.CutTicks);
  while (P.Threads.size() > 1 && P.Threads.back().StartTicks > P.LastTicks)
    P.Threads.pop_back();
  P.Folded = std::make_shared<Folding>(std::move(New));
}

void hideOrphans(Trace &T) {
  const auto HasLost = [](const Process &P) {
    return P.UsesMpi && P.Folded && P.Folded->FromTicks;
  };
  if (std::ranges::none_of(T.Processes, HasLost))
    return;
  std::vector<ChannelCounts> Lost(T.Ranks);
  ChannelCounts MostLost;
  gather<ChannelCounts>(
      T, {},
      [&](const Process &P, ChannelCounts &Own) {
        if (HasLost(P))
          countLost(T, P, Own);
        return ReplayResult();
      },
      [&](const Process &P, ChannelCounts &Own) {
        for (const auto &[Of, Count] : Own)
          MostLost[Of] = std::max(MostLost[Of], Count);
        Lost[P.Rank] = std::move(Own);
      });
  std::vector<Process *> ByRank(T.Ranks);
  const auto Hide = [&](Process &P, const Channel &Of, uint64_t Count) {
    if (Count > Lost[P.Rank][Of])
      P.Orphans[Of] = Count - Lost[P.Rank][Of];
  };
  for (Process &P : T.Processes) {
    ByRank[P.Rank] = &P;
    for (const Process::CommUse &Use : P.Comms)
      if (const auto Found = MostLost.find(meetingsOn(Use.Comm));
          Found != MostLost.end() &&
          T.Comms[Use.Comm].Shape != abi::CommKind::Self)
        Hide(P, Found->first, Found->second);
  }
  for (const auto &[Of, Count] : MostLost)
    if (const uint32_t Partner = Of.second ? Of.first.From : Of.first.To;
        Partner < T.Ranks && ByRank[Partner])
      Hide(*ByRank[Partner], {Of.first, !Of.second}, Count);
}

} // namespace instr
