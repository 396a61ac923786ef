#include "analysis/passes/timeline/Arrows.h"

namespace instr {

namespace {

/// SplitMix64's finaliser, over each part in turn.
uint64_t hashOfParts(std::initializer_list<uint64_t> Parts, uint64_t Hash = 0) {
  for (const uint64_t Part : Parts) {
    Hash += Part + 0x9e3779b97f4a7c15;
    Hash = (Hash ^ Hash >> 30) * 0xbf58476d1ce4e5b9;
    Hash = (Hash ^ Hash >> 27) * 0x94d049bb133111eb;
    Hash ^= Hash >> 31;
  }
  return Hash;
}

/// The longest that any call on the side `Own` waited for `Other` to start.
Time waitOf(MessageTable::Side Own, MessageTable::Side Other) {
  Time Longest = 0;
  for (const OperationPart &Each : Own)
    if (!Other.empty() && Each.MayWait && Each.In.Thread != None)
      if (const Time Ready = Other.back().Started;
          Each.In.Enter < Ready && Ready <= Each.In.Exit)
        Longest = std::max(Longest, Ready - Each.In.Enter);
  return Longest;
}

} // namespace

uint64_t launchId(const Process &P, size_t Stream, size_t Index) {
  return hashOfParts({P.Rank, Stream, Index});
}

void forEachArrowEnd(const Trace &T, const DependencyGraph &Graph,
                     const std::function<void(const ArrowEnd &)> &Visit) {
  Envelope Of{None, None, None, None};
  uint64_t OfEnvelope = 0, Number = 0;
  Graph.Messages.forEachMessage(
      [&](MessageTable::Side Send, MessageTable::Side Receive) {
        if (const Envelope &Next = (Send.empty() ? Receive : Send)[0].Of;
            Next != Of) {
          Of = Next;
          OfEnvelope = hashOfParts({Of.From, Of.To, Of.Comm, Of.Tag});
          Number = 0;
        }
        const uint64_t Id = hashOfParts({Number++}, OfEnvelope);
        for (const bool IsHead : {false, true}) {
          const MessageTable::Side Parts = IsHead ? Receive : Send;
          if (Parts.empty() || Parts.back().OnlyObserves ||
              Parts.back().Site == NoSite)
            continue;
          const OperationPart &Own = Parts.back();
          Visit({Id,
                 IsHead ? Location{Of.To, Own.In.Thread}
                        : Location{Of.From, Own.Thread},
                 IsHead ? Own.In.Exit : Own.Started, Own.Site, IsHead, false,
                 Own.Bytes, Of, waitOf(Parts, IsHead ? Send : Receive)});
        }
      });

  for (const Process &P : T.Processes)
    for (size_t Stream = 0; Stream < P.Devices.Streams.size(); ++Stream) {
      const auto &Launches = Graph.Ranks[P.Rank].Launches;
      const std::vector<DeviceWork> &Work = P.Devices.Streams[Stream].Work;
      for (size_t I = 0; I < Work.size(); ++I)
        if (const auto By = Launches.find(Work[I].Call);
            Work[I].Call && By != Launches.end() && By->second.Site != NoSite)
          Visit({launchId(P, Stream, I),
                 {P.Rank, By->second.Thread},
                 By->second.When,
                 By->second.Site,
                 false,
                 true});
    }
}

void forEachArrow(const Trace &T, const DependencyGraph &Graph,
                  const RowNumbers &RowOf,
                  const std::function<void(uint64_t, const Arrow &)> &Visit) {
  const auto Join = [&](const ArrowEnd &Tail, const ArrowEnd &Head) {
    const auto From = RowOf.find(Tail.Where), To = RowOf.find(Head.Where);
    if (From != RowOf.end() && To != RowOf.end())
      Visit(Tail.Id, {From->second, To->second, Tail.When, Head.When, Tail.Site,
                      Head.Site, Tail.IsLaunch, Tail.Of.Tag, Head.Bytes,
                      Tail.Waited, Head.Waited});
  };
  // A message's head comes right after its tail.
  ArrowEnd Last;
  std::unordered_map<uint64_t, ArrowEnd> Launches;
  forEachArrowEnd(T, Graph, [&](const ArrowEnd &End) {
    if (End.IsLaunch)
      Launches[End.Id] = End;
    else if (End.IsHead && End.Id == Last.Id)
      Join(Last, End);
    Last = End;
  });
  for (const Process &P : T.Processes)
    for (uint32_t I = 0; I < P.Devices.Streams.size(); ++I) {
      const DeviceStream &Stream = P.Devices.Streams[I];
      const Location Where{P.Rank, static_cast<uint32_t>(P.Threads.size() + I)};
      P.forEachRun(Stream, [&](const DeviceWork &Work, Time Start, Time) {
        if (const auto Tail =
                Launches.find(launchId(P, I, &Work - Stream.Work.data()));
            Tail != Launches.end())
          Join(Tail->second, {Tail->first, Where, Start, Work.Site,
                              /*IsHead=*/true, /*IsLaunch=*/true, Work.Bytes});
      });
    }
}

void sortByStart(std::vector<Arrow> &Arrows) {
  std::ranges::sort(Arrows, {}, [](const Arrow &Each) {
    return std::tuple(Each.From, Each.To, Each.FromRow, Each.ToRow);
  });
}

} // namespace instr
