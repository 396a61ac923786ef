// Walks back from the end. At the end of each wait it goes over to the cause.
#include "analysis/waits/CriticalPath.h"

#include <algorithm>

namespace instr {

namespace {

struct PathEdge {
  Time Release;
  Location Cause, Where{};
  auto key() const { return std::tuple(~Release, Where, Cause); }
};

/// Work on a device waits for its launch, or for the work that ended last
/// before it, whichever came later.
void addDeviceEdges(const Process &P, const RankWaits &Own,
                    Sorter<PathEdge> &Edges) {
  std::vector<PathEdge> Ends;
  const auto LocationOf = [&](const DeviceStream &Stream) {
    return Location{
        P.Rank, static_cast<uint32_t>(P.Threads.size() +
                                      (&Stream - P.Devices.Streams.data()))};
  };
  for (const DeviceStream &Stream : P.Devices.Streams)
    for (const DeviceWork &Work : Stream.Work)
      Ends.push_back({P.ToTime(Work.EndTicks), LocationOf(Stream)});
  std::ranges::sort(Ends, {}, &PathEdge::Release);
  for (const DeviceStream &Stream : P.Devices.Streams)
    for (const DeviceWork &Work : Stream.Work) {
      const Time Start = P.ToTime(Work.StartTicks);
      const auto Launch = Own.Submits.find(Work.Call);
      PathEdge Latest = Launch == Own.Submits.end()
                            ? PathEdge{Start, {P.Rank, 0}}
                            : PathEdge{std::min(Launch->second.second, Start),
                                       {P.Rank, Launch->second.first}};
      if (const auto After =
              std::ranges::upper_bound(Ends, Start, {}, &PathEdge::Release);
          After != Ends.begin() && After[-1].Release > Latest.Release)
        Latest = After[-1];
      if (Latest.Cause != LocationOf(Stream))
        Edges.push({Latest.Release, Latest.Cause, LocationOf(Stream)});
    }
}

} // namespace

Spool<Stretch> findCriticalPath(const Trace &T, const WaitStates &Waits) {
  Sorter<PathEdge> Edges;
  std::map<uint32_t, Time> Starts;
  Location At;
  Time Now = 0;
  for (const Process &P : T.Processes) {
    const RankWaits &Own = Waits.Ranks[P.Rank];
    Starts[P.Rank] = P.Start;
    addDeviceEdges(P, Own, Edges);
    if (At.Rank == None || Own.End > Now) {
      At = {P.Rank, Own.LastThread};
      Now = Own.End;
    }
  }
  Waits.Waits.forEach([&](const WaitState &W) {
    if (W.Kind != WaitKind::IdleThreads && Starts.contains(W.Cause.Rank))
      Edges.push({W.Release, W.Cause, W.Where});
  });

  Spool<Stretch> Path;
  const auto GoBack = [&](Time To, Location Next) {
    if (To < Now)
      Path.push({At, To, std::exchange(Now, To), 0});
    At = Next;
  };
  auto In = Edges.read();
  for (std::vector<PathEdge> AtOnce;
       In.take(AtOnce, std::mem_fn(&PathEdge::Release));)
    // Each edge is used once, so that waits for each other end the walk too.
    for (auto Next = AtOnce.begin();
         Next != AtOnce.end() && Next->Release <= Now;)
      if (Next->Where == At) {
        GoBack(Next->Release, Next->Cause);
        AtOnce.erase(Next);
        Next = AtOnce.begin();
      } else {
        ++Next;
      }
  GoBack(Starts[At.Rank], {});
  GoBack(0, {});
  return Path;
}

} // namespace instr
