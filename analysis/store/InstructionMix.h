// Sampled computing time, by what the instructions did.
#ifndef INSTR_ANALYSIS_STORE_INSTRUCTIONMIX_H
#define INSTR_ANALYSIS_STORE_INSTRUCTIONMIX_H

#include "analysis/store/Results.h"

namespace instr {

/// Samples in API calls, in waits and in instr itself are left out.
struct InstructionMix {
  static constexpr const char *CacheName = "mix";
  static Results::Finisher plan(Results &Found, InstructionMix &Into);

  /// By the function, or the construct whose body it is; and the innermost
  /// point.
  std::map<std::pair<RegionRef, PointRef>, Time> Points;

  using ByRank = std::map<uint32_t, Time>;
  /// A scalar loop's own time; and that in the functions that it calls.
  struct Loop {
    ByRank Self;
    Time InCalls = 0;
  };
  /// By its function and the address of its test.
  std::map<std::pair<SiteRef, uint64_t>, Loop> ScalarLoops;
  ByRank Unoptimised;
  Coverage Run;
};

/// The key of `ScalarLoops` for the loop that the point is in.
inline std::pair<SiteRef, uint64_t> scalarLoopOf(const CodePoint &At) {
  return {At.Scopes.back().Site, At.Code.Loop.Test};
}

} // namespace instr

#endif
