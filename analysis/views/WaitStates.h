// The table of wait states, which a finding's evidence has too.
#ifndef INSTR_ANALYSIS_VIEWS_WAITSTATES_H
#define INSTR_ANALYSIS_VIEWS_WAITSTATES_H

#include "analysis/passes/Diagnosis.h"
#include "analysis/views/Report.h"

namespace instr {

/// A row for each of `D.Groups` whose position is in `Groups`.
Table waitStatesTable(const Trace &T, const Diagnosis &D,
                      const NumberSet &Groups);

} // namespace instr

#endif
