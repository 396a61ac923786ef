// What threads were doing in given intervals of time, and how much useful work
// each has done. It asks the store's activity logs, and reads no events.
#ifndef INSTR_ANALYSIS_PASSES_ACTIVITY_H
#define INSTR_ANALYSIS_PASSES_ACTIVITY_H

#include "analysis/store/DependencyGraph.h"

namespace instr {

struct Interval {
  Location Where;
  Time From = 0, To = 0;
  /// Intervals with one tag are summed.
  uint64_t Tag = 0;

  auto key() const {
    return (__uint128_t{Where.Rank} << 32 | Where.Thread) << 64 | From;
  }
};

/// Time by region; `NoRegion` is outside them all.
using RegionTimes = std::map<RegionRef, Time>;

struct ThreadUse {
  Location Where;
  /// In the window: computing, on files or asleep; and outside MPI.
  Time Useful = 0, OutsideMpi = 0;
  Time Began = 0, Ended = 0;
};

struct Activity {
  /// By tag. Samples give unrecorded functions their part, and runtimes'
  /// functions and sleeps count as their callers.
  std::unordered_map<uint32_t, RegionTimes> ByTag;
  /// When any thread was first in each, by its log or its samples.
  PerRegion<Time> FirstRuns;
  /// In the order of their locations.
  std::vector<ThreadUse> Threads;
};

/// `WholeTag`, if given, gets all that every thread and stream does in the
/// window.
Activity findActivity(const Trace &T, const DependencyGraph &Graph,
                      Sorter<Interval> Intervals, Time WindowFrom,
                      Time WindowTo, uint32_t WholeTag = None);

} // namespace instr

#endif
