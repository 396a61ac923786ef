// What the rest of the runtime calls of this folder.
#ifndef INSTR_RUNTIME_MEMORY_MEMORY_H
#define INSTR_RUNTIME_MEMORY_MEMORY_H

#include "runtime/core/Modules.h"

#include <ucontext.h>

namespace instr::rt {

/// For each sample of the calling thread. Now and then it writes the process's
/// size and who has allocated it. It returns how much of the sample's weight
/// went to page faults.
uint64_t sampleMemory(const ucontext_t &Context, uint64_t Microseconds);

/// jemalloc and tcmalloc have a `new` and a `delete` that bypass malloc. If one
/// of those is in use, this makes the module's calls of them pass through the
/// runtime. Needs an `Internal`.
void redirectOperatorNew(const Module &M);

} // namespace instr::rt

#endif
