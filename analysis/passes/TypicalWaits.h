// Picks, for a group of waits, the one wait that shows its cause best.
#ifndef INSTR_ANALYSIS_PASSES_TYPICALWAITS_H
#define INSTR_ANALYSIS_PASSES_TYPICALWAITS_H

#include "analysis/passes/Diagnosis.h"

namespace instr {

/// A group's longest wait may have a cause of its own, such as the reading of
/// the input. So this looks at the long waits in which the cause did what the
/// group blames, and takes the one that half of their time lies above.
///
/// The keys are positions in `Diagnosis::Groups`. A group of idle threads has
/// no single waits, and gets no entry.
std::map<uint32_t, Dependency>
findTypicalWaits(Results &Found, const std::vector<uint32_t> &Groups);

} // namespace instr

#endif
