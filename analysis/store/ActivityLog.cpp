#include "analysis/store/ActivityLog.h"

#include "analysis/replay/Callers.h"

namespace instr {

namespace {

bool isResting(const ThreadState &S, const Frame &In) {
  return In.Site == NoSite && !S.Info->IsMain && (S.IsWorker || !S.IsPrograms);
}

/// A sample stands for CPU time, and the log for time on the clock. So each
/// takes its share of the thread's waiting for a core too.
Time timeOnClock(const Thread &Of, Time Sampled) {
  if (!Of.Placed || !Of.Placed->Running)
    return Sampled;
  return Sampled + static_cast<Time>(__uint128_t{Sampled} * Of.Placed->Ready /
                                     Of.Placed->Running);
}

} // namespace

ActivityLog::ActivityLog(const Scope &Of)
    : Locations(Of.P.locationCount()), T(Of.T), P(Of.P), Only(Of.Only),
      Tree(Of.Paths.Tree), Threads(P.Threads.size()) {
  for (size_t I = 0; I < P.Devices.Streams.size(); ++I) {
    LocationLog &Log = Locations[P.Threads.size() + I];
    P.forEachRun(P.Devices.Streams[I], [&](const DeviceWork &Work, Time Start,
                                           Time End) {
      Log.Spans.push({0, Start - Log.Ended, Span::Resting, NoRegion});
      Frame Alone{Work.Site};
      Tree.descend(Alone);
      Log.Spans.push(
          {0, End - Start, T.Sites[Work.Site].Region, NoRegion, Alone.Node});
      Log.Ended = End;
    });
    Log.Spans.seal();
  }
}

void ActivityLog::beginThread(const ThreadState &S, Time Now) {
  Threads[S.Info->Number].Until = Locations[S.Info->Number].Began = Now;
  Threads[S.Info->Number].CountsSerialTime = P.UsesOpenMP && S.Info->IsMain;
}

void ActivityLog::addSpan(const ThreadState &S, const Frame &In, Time Now) {
  OfThread &Own = Threads[S.Info->Number];
  LocationLog &Log = Locations[S.Info->Number];
  for (const Sum &Each : Own.Merged)
    Log.Spans.push({0, Each.Length, Each.Region, NoRegion, Each.Path});
  Own.Merged.clear();
  const bool Rests = isResting(S, In);
  Log.HasWorked |= !Rests;
  if (Now > Own.Until)
    Log.Spans.push({static_cast<uint8_t>(In.CountsAs),
                    Now - std::exchange(Own.Until, Now),
                    Rests ? Span::Resting : In.Owner, NoRegion, In.Node});
  // No grain lies across an edge of the selection.
  const Time Edge = Now <= Only.From ? Only.From
                    : Now <= Only.To ? Only.To
                                     : UINT64_MAX;
  Own.MergesUntil = ++Own.Spans < ExactSpans ? 0 : std::min(Now + Grain, Edge);
}

void ActivityLog::event(const ThreadState &S, const abi::Event &E, Time Now) {
  const Frame &In = S.Stack.back();
  if (E.Kind != abi::EventKind::Sample) {
    if (In.Is == Frame::Kind::Plain)
      addSpan(S, In, Now);
    return;
  }
  if (In.CountsAs != Category::Compute || isResting(S, In))
    return;
  unrecordedCalls(T, S, S.Stack.size(), Only.Inlined, Skipped::Runtimes, Path);
  if (Path.empty() ? In.Owner == NoRegion : Path.back() == T.OwnSite)
    return;
  addSpan(S, In, sampleTime(P, E, Now));
  Frame Sampled = In;
  Tree.descendThrough(Path, Sampled);
  Locations[S.Info->Number].Spans.push(
      {0, timeOnClock(*S.Info, sampleWeight(E)), In.Owner,
       Path.empty() ? In.Owner : T.Sites[Path.back()].Region, In.Node,
       Sampled.Node});
}

void ActivityLog::endThread(const ThreadState &S, Time Now) {
  spend(S, S.Stack.back(), Now, /*MayMerge=*/false, /*Leaves=*/true);
  Locations[S.Info->Number].Ended = Now;
  Locations[S.Info->Number].Spans.seal();
}

} // namespace instr
