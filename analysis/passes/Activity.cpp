#include "analysis/passes/Activity.h"

#include "analysis/passes/IntervalSums.h"

namespace instr {

namespace {

/// Moves the time that samples found in unrecorded functions out of the
/// recorded ones. Samples may stand for more time than there is, and then only
/// say how it is shared.
void addSums(const IntervalSums::Totals &Sums, Activity &Into) {
  // Of a region's entries, those of its samples come first.
  for (auto First = Sums.begin(), Next = First; Next != Sums.end(); ++Next) {
    const auto &[Tag, Region, Sampled] = Next->first;
    if (Sampled != NoRegion)
      continue;
    while (std::get<0>(First->first) != Tag ||
           std::get<1>(First->first) != Region)
      ++First;
    Time Lent = 0, Left = Next->second;
    for (auto Each = First; Each != Next; ++Each)
      Lent += Each->second;
    for (; First != Next; ++First) {
      const auto Part = static_cast<Time>(__uint128_t{First->second} *
                                          std::min(Lent, Next->second) /
                                          std::max<Time>(Lent, 1));
      Into.ByTag[Tag][std::get<2>(First->first)] += Part;
      Left -= Part;
    }
    if (Region != Span::Resting)
      Into.ByTag[Tag][Region] += Left;
  }
}

} // namespace

Activity findActivity(const Trace &T, const DependencyGraph &Graph,
                      Sorter<Interval> Intervals, Time WindowFrom,
                      Time WindowTo, uint32_t WholeTag) {
  Intervals.finish();
  auto Ahead = Intervals.read();
  Activity Found;
  Found.FirstRuns.assign(T.Regions.size(), UINT64_MAX);
  for (const Process &P : T.Processes) {
    IntervalSums::Totals Sums;
    Location Where{P.Rank, 0};
    const auto &Paths = Graph.Ranks[P.Rank].Paths;
    for (const LocationLog &Log : Graph.Ranks[P.Rank].Activity) {
      IntervalSums Some(Ahead, {Where, WindowFrom, WindowTo, WholeTag}, Sums);
      ThreadUse Use{Where, 0, 0, Log.Began, Log.Ended};
      Time Now = Log.Began;
      Log.Spans.forEach([&](const Span &Each) {
        if (const RegionRef Id =
                Each.Sampled == NoRegion ? Each.Region : Each.Sampled;
            Id < Found.FirstRuns.size() && Now < Found.FirstRuns[Id])
          Found.FirstRuns[Id] = Now;
        if (Each.Sampled != NoRegion) {
          if (Each.Sampled != Each.Region)
            Some.addSample(Each.Region, Each.Sampled, Now, Each.Length);
          return;
        }
        const Time Since = std::exchange(Now, Now + Each.Length);
        Some.spend(Each.Region, Since, Now);
        if (Each.Region == Span::Resting)
          return;
        const Time Spent = std::clamp(Now, WindowFrom, WindowTo) -
                           std::clamp(Since, WindowFrom, WindowTo);
        const auto Is = static_cast<Category>(Each.CountsAs);
        const bool IsUseful =
            Is == Category::Compute || Is == Category::Io ||
            (Is == Category::Locks && Each.Path &&
             T.regionOf(Paths[Each.Path].Site).Role == abi::Role::Sleep);
        Use.Useful += IsUseful ? Spent : 0;
        Use.OutsideMpi += Is == Category::Mpi ? 0 : Spent;
      });
      Some.finish();
      if (Where.Thread < P.Threads.size() && (!Where.Thread || Log.HasWorked))
        Found.Threads.push_back(Use);
      ++Where.Thread;
    }
    addSums(Sums, Found);
  }
  return Found;
}

} // namespace instr
