// Makes the runtime a tool of Kokkos, whether that is linked statically or not.
//
// Kokkos reads a tool's path from the environment, opens that, and looks up its
// callbacks with dlsym. No variable is set for that, since each of the two
// makes some releases print a warning or abort, and would displace a tool that
// the user names later. Instead Kokkos's own getenv is answered, if the user
// has named no tool; and whichever tool it opens, its lookups get callbacks of
// ours, which go on to that tool's.
#ifndef INSTR_RUNTIME_KOKKOS_ATTACH_H
#define INSTR_RUNTIME_KOKKOS_ATTACH_H

#include "runtime/core/Modules.h"

namespace instr::rt::kokkos {

/// For a module that calls dlsym, as Kokkos does. Needs an `Internal`.
void watchEnvironment(const Module &M);

/// Whether a call of dlsym is to go to `lookUpCallback`.
bool asksForCallback(void *Handle, const char *Symbol, const void *Caller);
void *lookUpCallback(void *Handle, const char *Symbol);

} // namespace instr::rt::kokkos

#endif
