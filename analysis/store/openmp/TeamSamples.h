// Samples of the work that GCC's teams do outside every recorded construct,
// which is where its static loops are.
#ifndef INSTR_ANALYSIS_STORE_OPENMP_TEAMSAMPLES_H
#define INSTR_ANALYSIS_STORE_OPENMP_TEAMSAMPLES_H

#include "analysis/store/Results.h"

namespace instr {

struct TeamSamples {
  static constexpr const char *CacheName = "team-samples";
  static Results::Finisher plan(Results &Found, TeamSamples &Into);

  struct Parallel {
    Time All = 0;
    uint32_t LargestTeam = 0;
    /// By a point anywhere on the stack within the region, and by the thread's
    /// number in its team.
    std::map<std::pair<PointRef, uint32_t>, Time> Points;
  };
  std::map<RegionRef, Parallel> Regions;
  Coverage Run;
};

} // namespace instr

#endif
