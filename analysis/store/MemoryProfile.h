// The sampled time that memory costs: in page faults, and in the allocator.
#ifndef INSTR_ANALYSIS_STORE_MEMORYPROFILE_H
#define INSTR_ANALYSIS_STORE_MEMORYPROFILE_H

#include "analysis/replay/Callers.h"
#include "analysis/store/Results.h"

#include <map>

namespace instr {

struct MemoryProfile {
  static constexpr const char *CacheName = "memory";
  static Results::Finisher plan(Results &Found, MemoryProfile &Into);

  /// By the user's function and line, and by thread. A folded process's totals
  /// count as those of its thread 0.
  using Times = std::map<std::pair<Caller, Location>, Time>;
  /// The second is without the faults that the allocator has caused.
  Times InFaults, InAllocator;
  Coverage Run;
};

} // namespace instr

#endif
