// Replays the dependency graph with changed durations.
#ifndef INSTR_ANALYSIS_PASSES_PREDICTION_PREDICTION_H
#define INSTR_ANALYSIS_PASSES_PREDICTION_PREDICTION_H

#include "analysis/passes/prediction/Scenario.h"
#include "analysis/store/Results.h"

namespace instr {

/// Before the pass: says that `predictSavings` may be called.
void wantPrediction(Results &Found);

/// By how many nanoseconds each scenario would shorten the run; below 0 if it
/// would get longer. Only the selected time is changed.
std::vector<double> predictSavings(Results &Found,
                                   std::span<const Scenario> Scenarios);

} // namespace instr

#endif
