#include "analysis/profiles/Traffic.h"

#include <bit>

namespace instr {

using abi::EventKind;
namespace field = abi::field;

Envelope envelopeOf(const Trace &T, const Process &P, const abi::Event &E) {
  using Field = field::Send;
  const uint32_t Peer = T.rankOf(P, E[Field::Comm], E[Field::Peer]);
  const bool IsSend = E.Kind == EventKind::Send;
  return {IsSend ? P.Rank : Peer, IsSend ? Peer : P.Rank,
          P.Comms[E[Field::Comm]].Comm, static_cast<uint32_t>(E[Field::Tag])};
}

void TrafficCounter::countSend(const Started &Send, int Sign) {
  const Volume Change{static_cast<uint64_t>(Sign), Send.Bytes * Sign};
  Own.BytesBySite[Send.Site] += Change.Bytes;
  Own.Sizes[std::bit_width(Send.Bytes)].add(Change);
  if (Send.Of.To == None)
    return;
  Own.Messages[{Send.Of.From, Send.Of.To}].add(Change);
  Traffic::Balance &Balance = Own.Unmatched[Send.Of];
  Balance.SentLessReceived += Sign;
  Balance.LastSend = Send.Site;
}

void TrafficCounter::add(const abi::Event &E, uint32_t Site) {
  switch (E.Kind) {
  case EventKind::Send: {
    const Started Send{E.Kind, Site, envelopeOf(T, P, E),
                       E[field::Send::Bytes]};
    countSend(Send, 1);
    if (const uint64_t Request = E[field::Send::Request])
      UnderWay[Request] = Send;
    break;
  }
  case EventKind::Post:
    UnderWay[E[field::Post::Request]] = {E.Kind, Site, {}, 0};
    break;
  case EventKind::Receive:
    if (const auto Posted = UnderWay.extract(E[field::Receive::Request]))
      Site = Posted.mapped().Site;
    Own.BytesBySite[Site] += E[field::Receive::Bytes];
    if (const Envelope Of = envelopeOf(T, P, E); Of.From != None) {
      Traffic::Balance &Balance = Own.Unmatched[Of];
      --Balance.SentLessReceived;
      Balance.LastReceive = Site;
    }
    break;
  case EventKind::Cancelled:
    if (const auto Found = UnderWay.extract(E[field::Cancelled::Request]);
        Found && Found.mapped().Kind == EventKind::Send)
      countSend(Found.mapped(), -1);
    break;
  case EventKind::Done:
    if (const auto Found = UnderWay.extract(E[field::Done::Request]);
        Found && Found.mapped().Kind == EventKind::Io) {
      const Started &Io = Found.mapped();
      const uint64_t Bytes = std::min(E[field::Done::Bytes], Io.Bytes);
      Own.BytesBySite[Io.Site] += Bytes;
      Own.Files[Io.Of.Comm][Io.Of.Tag] += Bytes;
    }
    break;
  case EventKind::Io: {
    using Field = field::Io;
    // A file takes the place of the communicator, and the direction that of the
    // tag.
    const Envelope Of{0, 0, P.Comms[E[Field::Comm]].Comm,
                      E[Field::Writes] != 0};
    Own.BytesBySite[Site] += E[Field::Bytes];
    Own.Files[Of.Comm][Of.Tag] += E[Field::Bytes];
    if (E[Field::Request])
      UnderWay[E[Field::Request]] = {E.Kind, Site, Of, E[Field::Asked]};
    break;
  }
  case EventKind::Collective:
    Own.BytesBySite[Site] +=
        E[field::Collective::Sent] + E[field::Collective::Received];
    break;
  case EventKind::Access:
    Own.BytesBySite[Site] +=
        E[field::Access::Sent] + E[field::Access::Received];
    break;
  default:
    break;
  }
}

void TrafficCounter::add(const StoredTotals::Entry &Total) {
  const Volume Sent{Total.First, Total.Second};
  if (Total.Kind == abi::TotalKind::SiteBytes)
    Own.BytesBySite[P.Sites[Total.Key]] += Sent.Bytes;
  if (Total.Kind == abi::TotalKind::FileBytes)
    Own.Files[P.Comms[Total.Parent].Comm][Total.Key] += Sent.Bytes;
  if (Total.Kind != abi::TotalKind::Sent)
    return;
  Own.Sizes[Total.Key % 256].add(Sent);
  if (const uint32_t To = T.rankOf(P, Total.Parent, Total.Key >> 8); To != None)
    Own.Messages[{P.Rank, To}].add(Sent);
}

void Traffic::add(const Traffic &Own) {
  for (const auto &[Ranks, Sent] : Own.Messages)
    if (Sent.Count)
      Messages[Ranks] = Sent;
  for (size_t I = 0; I < Own.Sizes.size(); ++I)
    Sizes[I].add(Own.Sizes[I]);
  for (const auto &[Site, Bytes] : Own.BytesBySite)
    BytesBySite[Site] += Bytes;
  for (const auto &[File, Bytes] : Own.Files)
    for (size_t I = 0; I < Bytes.size(); ++I)
      Files[File][I] += Bytes[I];
  for (const auto &[Of, Mine] : Own.Unmatched) {
    Balance &Both = Unmatched[Of];
    Both.SentLessReceived += Mine.SentLessReceived;
    Both.LastSend = std::min(Both.LastSend, Mine.LastSend);
    Both.LastReceive = std::min(Both.LastReceive, Mine.LastReceive);
    if (!Both.SentLessReceived)
      Unmatched.erase(Of);
  }
}

} // namespace instr
