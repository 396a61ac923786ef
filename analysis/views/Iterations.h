// What the summary shows of the time steps.
#ifndef INSTR_ANALYSIS_VIEWS_ITERATIONS_H
#define INSTR_ANALYSIS_VIEWS_ITERATIONS_H

#include "analysis/passes/Steps.h"
#include "analysis/views/Report.h"

namespace instr {

/// Start-up, steady state and shutdown. Nothing for a run with few steps, or
/// with events of only a part of it.
std::vector<Fact> describePhases(Results &Found);

} // namespace instr

#endif
