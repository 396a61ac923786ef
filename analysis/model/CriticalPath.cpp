// Walks back from the end. At the end of each wait it goes over to the cause.
#include "analysis/model/CriticalPath.h"

#include <algorithm>

namespace instr {

namespace {

struct Edge {
  Time Release;
  Location Cause;
};

/// Work on a device waits for its launch, or for the work that ended last
/// before it, whichever came later.
void addDeviceEdges(const Process &P, const RankWaits &Own,
                    std::map<Location, std::vector<Edge>> &Edges) {
  std::vector<Edge> Ends;
  const auto LocationOf = [&](const DeviceStream &Stream) {
    return Location{
        P.Rank, static_cast<uint32_t>(P.Threads.size() +
                                      (&Stream - P.Devices.Streams.data()))};
  };
  for (const DeviceStream &Stream : P.Devices.Streams)
    for (const DeviceWork &Work : Stream.Work)
      Ends.push_back({P.ToTime(Work.EndTicks), LocationOf(Stream)});
  std::ranges::sort(Ends, {}, &Edge::Release);
  for (const DeviceStream &Stream : P.Devices.Streams)
    for (const DeviceWork &Work : Stream.Work) {
      const Time Start = P.ToTime(Work.StartTicks);
      const auto Launch = Own.Submits.find(Work.Call);
      Edge Latest = Launch == Own.Submits.end()
                        ? Edge{Start, {P.Rank, 0}}
                        : Edge{std::min(Launch->second.second, Start),
                               {P.Rank, Launch->second.first}};
      if (const auto After =
              std::ranges::upper_bound(Ends, Start, {}, &Edge::Release);
          After != Ends.begin() && After[-1].Release > Latest.Release)
        Latest = After[-1];
      if (Latest.Cause != LocationOf(Stream))
        Edges[LocationOf(Stream)].push_back(Latest);
    }
}

} // namespace

std::vector<Stretch> findCriticalPath(const Trace &T, const WaitStates &Waits) {
  std::map<Location, std::vector<Edge>> Edges;
  std::map<uint32_t, Time> Starts;
  Location At;
  Time Now = 0;
  for (const Process &P : T.Processes) {
    const RankWaits &Own = Waits.Ranks[P.Rank];
    Starts[P.Rank] = P.Start;
    for (const WaitState &W : Own.Waits)
      if (W.Kind != WaitKind::IdleThreads && W.Cause.Rank != None)
        Edges[W.Where].push_back({W.Release, W.Cause});
    addDeviceEdges(P, Own, Edges);
    if (At.Rank == None || Own.End > Now) {
      At = {P.Rank, Own.LastThread};
      Now = Own.End;
    }
  }
  for (auto &[Where, List] : Edges)
    std::ranges::sort(List, {}, &Edge::Release);

  std::vector<Stretch> Path;
  while (Now) {
    // Each edge is used once, so that waits for each other end the walk too.
    std::vector<Edge> &List = Edges[At];
    while (!List.empty() && (List.back().Release > Now ||
                             !Starts.contains(List.back().Cause.Rank)))
      List.pop_back();
    const Edge Next = !List.empty() ? List.back()
                      : At.Rank == None
                          ? Edge{0, {}}
                          : Edge{std::min(Starts[At.Rank], Now), {}};
    if (!List.empty())
      List.pop_back();
    if (Next.Release < Now)
      Path.push_back({At, Next.Release, Now, 0});
    At = Next.Cause;
    Now = Next.Release;
  }
  return Path;
}

} // namespace instr
