// Charges each wait to the work that caused it, directly or through other
// waits. The method is that of Böhme et al., "Identifying the Root Causes of
// Wait States in Large-Scale Parallel Applications".
#ifndef INSTR_ANALYSIS_PASSES_DELAYS_H
#define INSTR_ANALYSIS_PASSES_DELAYS_H

#include "analysis/store/Results.h"

namespace instr {

struct DelayCost {
  /// `None` if the cause is not known.
  uint32_t Rank;
  /// Outermost first. Runtimes' functions and sleeps count as their callers.
  std::vector<SiteRef> Path;
  /// The waits only lead back to each other.
  bool IsCircular;
  /// The waits for that work; and the waits for those waits.
  Time Direct, Indirect;
};

struct Delays {
  static constexpr const char *CacheName = "delays";
  static Results::Finisher plan(Results &Found, Delays &Into);

  /// Of the selected ranks' and threads' work, the highest first.
  std::vector<DelayCost> Costs;
  /// Of all ranks and threads, in the selected time.
  Time Waited = 0;
  Coverage Run;
};

} // namespace instr

#endif
