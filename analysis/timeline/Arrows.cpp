#include "analysis/timeline/Arrows.h"

namespace instr {

namespace {

/// SplitMix64's finaliser, over each part in turn.
uint64_t hashOfParts(std::initializer_list<uint64_t> Parts) {
  uint64_t Hash = 0;
  for (const uint64_t Part : Parts) {
    Hash += Part + 0x9e3779b97f4a7c15;
    Hash = (Hash ^ Hash >> 30) * 0xbf58476d1ce4e5b9;
    Hash = (Hash ^ Hash >> 27) * 0x94d049bb133111eb;
    Hash ^= Hash >> 31;
  }
  return Hash;
}

bool hasWildcard(const Envelope &Of) {
  return Of.From == None || Of.Tag == None;
}

/// Requests whose end is never seen must not take memory without limit.
constexpr size_t MostHeldBack = 1 << 17;

} // namespace

uint64_t launchId(const Process &P, size_t Stream, size_t Index) {
  return hashOfParts({P.Rank, Stream, Index});
}

ArrowFinder::ArrowFinder(const Trace &T, const Process &P, Sink Found)
    : T(T), P(P), Found(std::move(Found)) {
  for (size_t Stream = 0; Stream < P.Devices.Streams.size(); ++Stream) {
    const std::vector<DeviceWork> &Work = P.Devices.Streams[Stream].Work;
    for (size_t Index = 0; Index < Work.size(); ++Index)
      if (Work[Index].Call)
        Launches.emplace(Work[Index].Call, launchId(P, Stream, Index));
  }
}

void ArrowFinder::event(const ThreadState &S, const abi::Event &E, Time Now) {
  using abi::EventKind;
  using Message = abi::field::Send;
  using Post = abi::field::Post;
  const Frame &In = S.Stack.back();
  if (In.Site == None)
    return;
  ArrowEnd End{.Thread = S.Info->Number, .When = Now, .Site = In.Site};
  switch (E.Kind) {
  case EventKind::Send:
  case EventKind::Receive:
    End.IsHead = E.Kind == EventKind::Receive;
    End.Of = envelopeOf(T, P, E);
    End.Bytes = E[Message::Bytes];
    if (End.IsHead && P.Folded && P.Folded->FromTicks && E[Message::Request] &&
        !Receives.has(E[Message::Request]))
      return Receives.completeUnseen(End);
    if (End.IsHead)
      return Receives.complete(E[Message::Request], End);
    End.When = In.Entered;
    return E[Message::Request] ? Sends.start(E[Message::Request], End)
                               : Sends.complete(0, End);
  case EventKind::Post:
    End.Site = None;
    End.Of = {E[Post::MaybePeer]
                  ? T.rankOf(P, E[Post::Comm], E[Post::MaybePeer] - 1)
                  : None,
              P.Rank, P.Comms[E[Post::Comm]].Comm,
              static_cast<uint32_t>(E[Post::MaybeTag] - 1)};
    return Receives.start(E[Post::Request], End);
  case EventKind::Done:
  case EventKind::Cancelled:
    if (!Sends.settle(E[0], E.Kind == EventKind::Cancelled))
      Receives.settle(E[0], E.Kind == EventKind::Cancelled);
    return;
  case EventKind::Submit:
    End.IsLaunch = true;
    for (auto [Next, Last] = Launches.equal_range(E[0]); Next != Last; ++Next) {
      End.Id = Next->second;
      Found(End);
    }
    return;
  default:
    return;
  }
}

void ArrowFinder::finish() {
  Sends.settleAll();
  Receives.settleAll();
}

void ArrowFinder::Queue::start(uint64_t Request, const ArrowEnd &Expected) {
  settle(Request, /*WasCancelled=*/false);
  if (Requests.size() > MostHeldBack)
    settleAll();
  Requests[Request] = {NextOrder, Expected};
  Undecided.emplace(Expected.Of, NextOrder++);
}

void ArrowFinder::Queue::complete(uint64_t Request, const ArrowEnd &End) {
  if (!Request) {
    Held[{End.Of, NextOrder++}] = End;
    release(End.Of);
  } else if (const auto Own = Requests.extract(Request)) {
    const auto &[Order, Expected] = Own.mapped();
    Undecided.erase({Expected.Of, Order});
    Held[{End.Of, Order}] = End;
    release(Expected.Of);
    release(End.Of);
  }
  if (Held.size() > MostHeldBack)
    settleAll();
}

void ArrowFinder::Queue::completeUnseen(const ArrowEnd &End) {
  Held[{End.Of, 0}] = End;
  release(End.Of);
}

bool ArrowFinder::Queue::settle(uint64_t Request, bool WasCancelled) {
  const auto Own = Requests.extract(Request);
  if (!Own)
    return false;
  const auto &[Order, Expected] = Own.mapped();
  Undecided.erase({Expected.Of, Order});
  if (!WasCancelled && !hasWildcard(Expected.Of))
    Held[{Expected.Of, Order}] = Expected;
  release(Expected.Of);
  return true;
}

void ArrowFinder::Queue::settleAll() {
  while (!Requests.empty())
    settle(Requests.begin()->first, /*WasCancelled=*/false);
}

bool ArrowFinder::Queue::isBlocked(const Place &At) const {
  const auto &[Of, Order] = At;
  for (const uint32_t From : {Of.From, None})
    for (const uint32_t Tag : {Of.Tag, None}) {
      const Envelope Pattern{From, Of.To, Of.Comm, Tag};
      if (const auto First = Undecided.lower_bound({Pattern, 0});
          First != Undecided.end() && *First < Place(Pattern, Order))
        return true;
    }
  return false;
}

void ArrowFinder::Queue::release(const Envelope &Pattern) {
  const bool IsAny = hasWildcard(Pattern);
  auto Next = IsAny ? Held.begin() : Held.lower_bound({Pattern, 0});
  while (Next != Held.end() && (IsAny || Next->first.first == Pattern)) {
    const Envelope Of = Next->first.first;
    if (isBlocked(Next->first)) {
      Next = Held.upper_bound({Of, UINT64_MAX});
      continue;
    }
    ArrowEnd &End = Next->second;
    End.Id = hashOfParts({Of.From, Of.To, Of.Comm, Of.Tag, Counts[Of]++});
    if (End.Site != None)
      Found(End);
    Next = Held.erase(Next);
  }
}

} // namespace instr
