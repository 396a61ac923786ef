#include "runtime/core/fold/Messages.h"

namespace instr::rt::fold {

using abi::EventKind;
namespace field = abi::field;

void MessageTotals::countSend(Table &Into, const Started &Send,
                              uint64_t Count) {
  Into.add(TotalKind::SiteBytes, 0, Send.Site, 0, Count * Send.Bytes);
  Into.add(TotalKind::Sent, Send.Comm,
           Send.Peer << 8 | std::bit_width(Send.Bytes), Count,
           Count * Send.Bytes);
  Into.add(TotalKind::Channel, Send.Comm,
           Send.Peer << 8 | abi::tagClassOf(Send.Tag), Count, 0);
}

void MessageTotals::countIo(Table &Into, const Started &Io, uint64_t Bytes) {
  Into.add(TotalKind::SiteBytes, 0, Io.Site, 0, Bytes);
  Into.add(TotalKind::FileBytes, Io.Comm, Io.Peer, 0, Bytes);
}

MessageTotals::Started MessageTotals::take(uint64_t Request) {
  const Started *Found = Request ? UnderWay.find(Request) : nullptr;
  const Started Own = Found ? *Found : Started();
  if (Found)
    UnderWay.erase(Request);
  return Own;
}

void MessageTotals::add(Table &Into, const abi::Event &E, uint32_t Site) {
  const auto Keep = [&](uint64_t Request, const Started &New) {
    if (Request)
      UnderWay[Request] = New;
  };
  if (const uint64_t Comm = abi::meetingOf(E))
    Into.add(TotalKind::Meetings, Comm, 0, 1, 0);
  using Message = field::Send;
  switch (E.Kind) {
  case EventKind::Send: {
    const Started Send{E.Kind,
                       Site,
                       static_cast<uint32_t>(E[Message::Comm]),
                       E[Message::Peer],
                       E[Message::Tag],
                       E[Message::Bytes]};
    countSend(Into, Send, 1);
    return Keep(E[Message::Request], Send);
  }
  case EventKind::Post:
    return Keep(E[field::Post::Request], {E.Kind, Site});
  case EventKind::Receive: {
    const uint32_t PostedAt = take(E[Message::Request]).Site;
    Into.add(TotalKind::SiteBytes, 0, PostedAt ? PostedAt : Site, 0,
             E[Message::Bytes]);
    return Into.add(TotalKind::Channel, E[Message::Comm],
                    E[Message::Peer] << 8 | abi::tagClassOf(E[Message::Tag]), 0,
                    1);
  }
  case EventKind::Cancelled:
    if (const Started Own = take(E[0]); Own.Kind == EventKind::Send)
      countSend(Into, Own, UINT64_MAX);
    return;
  case EventKind::Done:
    if (const Started Own = take(E[0]); Own.Kind == EventKind::Io)
      countIo(Into, Own, std::min(E[field::Done::Bytes], Own.Bytes));
    return;
  case EventKind::Io: {
    using Field = field::Io;
    const Started Io{E.Kind,
                     Site,
                     static_cast<uint32_t>(E[Field::Comm]),
                     E[Field::Writes] != 0,
                     0,
                     E[Field::Asked]};
    countIo(Into, Io, E[Field::Bytes]);
    return Keep(E[Field::Request], Io);
  }
  case EventKind::Collective:
    return Into.add(TotalKind::SiteBytes, 0, Site, 0,
                    E[field::Collective::Sent] +
                        E[field::Collective::Received]);
  case EventKind::Access:
    return Into.add(TotalKind::SiteBytes, 0, Site, 0,
                    E[field::Access::Sent] + E[field::Access::Received]);
  default:
    return;
  }
}

} // namespace instr::rt::fold
