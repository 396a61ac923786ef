// Kokkos's kernels, copies, fences, regions and allocations, by their labels.
#ifndef INSTR_ANALYSIS_STORE_KOKKOSPROFILE_H
#define INSTR_ANALYSIS_STORE_KOKKOSPROFILE_H

#include "analysis/store/Results.h"

#include <map>

namespace instr {

struct KokkosProfile {
  static constexpr const char *CacheName = "kokkos";
  static Results::Finisher plan(Results &Found, KokkosProfile &Into);

  struct OfLabel {
    /// Of calls, or of allocations.
    uint64_t Count = 0;
    /// On the thread that made the calls. One inside another counts once.
    Time Total = 0;
    /// Copied or allocated; and the most that one process held at a time.
    uint64_t Bytes = 0, PeakBytes = 0;
  };
  std::map<RegionRef, OfLabel> Labels;
  Coverage Run;
};

} // namespace instr

#endif
