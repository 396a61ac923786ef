// The calls that may be the time-step loop of each process's main thread.
//
// That loop runs in one call of a function, or in a few, and its steps call the
// same things again and again. So only such callees are watched, and those that
// are called equally often make one candidate.
#ifndef INSTR_ANALYSIS_STORE_STEPCALLS_H
#define INSTR_ANALYSIS_STORE_STEPCALLS_H

#include "analysis/store/Results.h"

namespace instr {

inline constexpr uint64_t FewestSteps = 4, MostSteps = 1000000;

struct CallTimes {
  Time Entered, Left;
};

struct LoopCandidate {
  uint64_t Steps = 0;
  /// How likely it is beside the process's others; the best has the most.
  double Score = 0;
  /// The function that has the loop, if it is recorded; and the first thing
  /// that each step calls.
  SiteRef In = NoSite, First = NoSite;
  /// No recorded function or construct says what a step is, as in prebuilt
  /// code.
  bool IsOnlyMpi = false;
  /// Overhead control has ended the recording of the first thing.
  bool WasSwitchedOff = false;
  /// The calls of the first thing, and of the last thing.
  Spool<CallTimes> OfFirst, OfLast;
  /// When that function last called anything else before the loop, and when it
  /// next did so after it; or else when it began and ended.
  Time Before = 0, After = 0;
  /// When the last call ended that only some steps make.
  Time LastRareCall = 0;
};

/// When ranks share the analysis, only the root has the lists.
struct StepCalls {
  static constexpr const char *CacheName = nullptr;
  static Results::Finisher plan(Results &Found, StepCalls &Into);
  /// In place of `plan`: each outermost call of those regions is a step.
  static void planFor(Results &Found, const PerRegion<bool> &Regions,
                      StepCalls &Into);

  /// By rank.
  std::map<uint32_t, std::vector<LoopCandidate>> Candidates;
  Coverage Run;
};

} // namespace instr

#endif
