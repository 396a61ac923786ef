// What threads were doing in given stretches of time, and how much useful work
// each has done.
#ifndef INSTR_ANALYSIS_MODEL_ACTIVITY_H
#define INSTR_ANALYSIS_MODEL_ACTIVITY_H

#include "analysis/model/WaitStates.h"

#include <map>

namespace instr {

struct Stretch {
  Location Where;
  Time From, To;
  /// Stretches with one tag are summed.
  uint32_t Tag;
};

/// Time by region; `None` is outside them all.
using RegionTimes = std::map<uint32_t, Time>;

struct ThreadUse {
  Location Where;
  /// In the window: computing, and outside MPI.
  Time Useful = 0, OutsideMpi = 0;
};

struct Activity {
  /// By tag. Samples give unrecorded functions their part, and the system's
  /// functions count as their callers.
  std::vector<RegionTimes> ByTag;
  std::vector<ThreadUse> Threads;
};

Activity findActivity(const Trace &T, std::vector<Stretch> Stretches,
                      size_t Tags, Time WindowFrom, Time WindowTo);

} // namespace instr

#endif
