// How evenly teams share their work: by construct, and by place in the tree of
// teams.
#ifndef INSTR_ANALYSIS_PROFILES_TEAMPROFILE_H
#define INSTR_ANALYSIS_PROFILES_TEAMPROFILE_H

#include "analysis/model/Survey.h"

#include <map>

namespace instr {

struct ConstructTotals {
  /// An instance is one encounter by a whole team.
  uint64_t Instances = 0, Chunks = 0;
  /// The time of each instance's slowest member; and the sums over members of
  /// work and of barrier waits.
  Time Slowest = 0, Work = 0, Wait = 0;
  /// Over the stretches between barriers: the most work of any member, and that
  /// less the mean.
  Time MostWork = 0, Excess = 0;
};

struct TeamTotals {
  uint64_t Instances = 0;
  uint32_t Level = 0, Smallest = UINT32_MAX, Largest = 0;
  Time Wall = 0;
  void add(const TeamTotals &More) {
    *this = {Instances + More.Instances, More.Level,
             std::min(Smallest, More.Smallest), std::max(Largest, More.Largest),
             Wall + More.Wall};
  }
};

struct TeamProfile {
  /// By region.
  std::map<uint32_t, ConstructTotals> Constructs;
  /// By the regions of the teams around it and its own, outermost first.
  std::map<std::vector<uint32_t>, TeamTotals> Tree;
  /// Of the processes that use OpenMP: their time, and that in which a team of
  /// several threads was at work.
  Time Wall = 0, InParallel = 0;
  Survey Run;
};

/// A team counts, with all its members, if a selected thread has forked it.
TeamProfile buildTeamProfile(const Trace &T, const Selection &Asked);

} // namespace instr

#endif
