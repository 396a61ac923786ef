// Lets GCC link what the wrappers have had clang compile. A build of C and
// Fortran that was all GCC's gets clang's OpenMP calls, which libgomp lacks.
#ifndef INSTR_DRIVER_WRAPPER_MIXEDLINK_H
#define INSTR_DRIVER_WRAPPER_MIXEDLINK_H

#include "driver/wrapper/Invocation.h"

namespace instr {

/// Flags that link libomp, or none if this is no link that lacks it. They must
/// come first, so that libomp serves GCC's code too and there is one runtime.
Words libompFlags(const Invocation &Call);

} // namespace instr

#endif
