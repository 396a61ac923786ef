// The runtime's dealings with the dynamic loader: adapters and real functions.
#ifndef INSTR_RUNTIME_DISPATCH_LOADER_H
#define INSTR_RUNTIME_DISPATCH_LOADER_H

#include "runtime/dispatch/Site.h"

namespace instr::rt {

/// Loads the library of that name from the runtime's folder, and returns its
/// `Entry`; or null, after which `dlerror` says why.
void *loadAdapter(const char *File, const char *Entry);

/// The hook for `Api`, from the adapter that suits this process; or null, which
/// is reported once per paradigm.
void *findHook(const abi::ApiFunction &Api, Binding Through);

// NOLINTNEXTLINE(readability-identifier-naming): the linker's names.
extern "C" [[gnu::visibility("hidden")]] const char __ehdr_start[], _end[];

/// Whether the address is in the preloaded library.
inline bool isInCore(const void *Address) {
  return Address >= __ehdr_start && Address < _end;
}

extern "C" [[gnu::visibility("hidden")]] const char InstrInterposers[],
    InstrInterposersEnd[];
inline bool isInterposer(const void *Address) {
  return Address >= InstrInterposers && Address < InstrInterposersEnd;
}

bool isAdapter(const Module *M);

} // namespace instr::rt

#endif
