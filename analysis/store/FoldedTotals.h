// Turns a folded process's totals into the results that its events would have
// given.
#ifndef INSTR_ANALYSIS_STORE_FOLDEDTOTALS_H
#define INSTR_ANALYSIS_STORE_FOLDEDTOTALS_H

#include "analysis/replay/Callers.h"
#include "analysis/store/openmp/TeamProfile.h"

namespace instr {

void addTeamTotals(const Trace &T, const Process &P, const StoredTotals &Totals,
                   TeamProfile &Found);

/// The part of a call stack that ends in this entry, and lies below the
/// innermost recorded frame; outermost first.
std::vector<PointRef> callersOf(const Process &P, const StoredTotals &Totals,
                                uint32_t Entry);
/// As in Callers.h, for an entry on a call path.
Caller responsibleCaller(const Trace &T, const Process &P,
                         const StoredTotals &Totals, uint32_t Entry);

} // namespace instr

#endif
