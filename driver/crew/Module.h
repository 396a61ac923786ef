// What a module that makes a crew exports.
#ifndef INSTR_DRIVER_CREW_MODULE_H
#define INSTR_DRIVER_CREW_MODULE_H

#include "analysis/support/Crew.h"

namespace instr {

extern "C" [[gnu::visibility("default")]] Crew *instrJoinCrew();
extern "C" [[gnu::visibility("default")]] void instrLeaveCrew();

} // namespace instr

#endif
