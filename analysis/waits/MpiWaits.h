// Wait states between ranks.
#ifndef INSTR_ANALYSIS_WAITS_MPIWAITS_H
#define INSTR_ANALYSIS_WAITS_MPIWAITS_H

#include "analysis/waits/MpiParts.h"

namespace instr {

void findMpiWaits(const Trace &T, MpiParts &All, Spool<WaitState> &Into);

} // namespace instr

#endif
