// Says which of up to 64 pieces of code each call path belongs to.
#ifndef INSTR_ANALYSIS_PASSES_PREDICTION_CODEMASKS_H
#define INSTR_ANALYSIS_PASSES_PREDICTION_CODEMASKS_H

#include "analysis/passes/prediction/Scenario.h"
#include "analysis/store/DependencyGraph.h"

namespace instr {

/// A bit for each piece of code, by its position.
using CodeMask = uint64_t;

[[gnu::always_inline]] inline void forEachBit(CodeMask Mask, auto Visit) {
  for (; Mask; Mask &= Mask - 1)
    Visit(static_cast<size_t>(__builtin_ctzll(Mask)));
}

class CodeMasks {
public:
  CodeMasks(const Trace &T, std::vector<Code> All);

  /// By path; and last, for a thread that rests.
  std::vector<CodeMask> of(uint32_t Rank, const RankGraph &Graph) const;

private:
  CodeMask partOf(Code::Part Is) const {
    return ByPart[static_cast<size_t>(Is)];
  }

  const Trace &T;
  const std::vector<Code> Pieces;
  PerRegion<CodeMask> Named;
  /// Those that name no region.
  CodeMask Unnamed = 0;
  CodeMask ByPart[static_cast<size_t>(Code::Part::All) + 1] = {};
};

} // namespace instr

#endif
