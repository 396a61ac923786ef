// Stands in for malloc and its kin.
#ifndef INSTR_RUNTIME_MEMORY_ALLOCATORS_H
#define INSTR_RUNTIME_MEMORY_ALLOCATORS_H

#include "runtime/core/Modules.h"

namespace instr::rt {

/// jemalloc and tcmalloc have a `new` and a `delete` that bypass malloc. If one
/// of those is in use, this makes the module's calls of them pass through the
/// runtime. Needs an `Internal`.
void redirectOperatorNew(const Module &M);

} // namespace instr::rt

#endif
