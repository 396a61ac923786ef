// The chain of work without which the run could not have ended when it did.
#ifndef INSTR_ANALYSIS_WAITS_CRITICALPATH_H
#define INSTR_ANALYSIS_WAITS_CRITICALPATH_H

#include "analysis/waits/Activity.h"

namespace instr {

/// From the end of the run back to its start, with no gap; all have tag 0. A
/// stretch of no rank lies before the first.
Spool<Stretch> findCriticalPath(const Trace &T, const WaitStates &Waits);

} // namespace instr

#endif
