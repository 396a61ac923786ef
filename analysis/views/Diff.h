// Compares two runs.
#ifndef INSTR_ANALYSIS_VIEWS_DIFF_H
#define INSTR_ANALYSIS_VIEWS_DIFF_H

#include "analysis/views/Views.h"

namespace instr {

struct Comparison {
  Report Shown;
  /// How much longer the second run took, as a share of the first.
  double Slowdown = 0;
};

Comparison compareRuns(const Trace &Before, const Trace &After, size_t Top);

} // namespace instr

#endif
