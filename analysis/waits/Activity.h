// What threads were doing in given stretches of time, and how much useful work
// each has done.
#ifndef INSTR_ANALYSIS_WAITS_ACTIVITY_H
#define INSTR_ANALYSIS_WAITS_ACTIVITY_H

#include "analysis/support/Sorter.h"
#include "analysis/waits/WaitStates.h"

#include <map>

namespace instr {

struct Stretch {
  Location Where;
  Time From, To;
  /// Stretches with one tag are summed.
  uint32_t Tag;
  auto key() const {
    return (__uint128_t{Where.Rank} << 32 | Where.Thread) << 64 | From;
  }
};

/// Time by region; `None` is outside them all.
using RegionTimes = std::map<uint32_t, Time>;

struct ThreadUse {
  Location Where;
  /// In the window: computing, and outside MPI.
  Time Useful = 0, OutsideMpi = 0;
  Time Began = 0, Ended = 0;
};

struct Activity {
  /// By tag. Samples give unrecorded functions their part, and the system's
  /// functions and sleeps count as their callers.
  std::unordered_map<uint32_t, RegionTimes> ByTag;
  std::vector<ThreadUse> Threads;
};

/// In a crew, only the leader needs to have the stretches. `WholeTag`, if
/// given, gets all that every thread and stream does in the window.
Activity findActivity(const Trace &T, Sorter<Stretch> Stretches,
                      Time WindowFrom, Time WindowTo, uint32_t WholeTag = None);

} // namespace instr

#endif
