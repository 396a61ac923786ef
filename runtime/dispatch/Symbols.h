// What the preloaded library asks of the symbols adapter.
#ifndef INSTR_RUNTIME_DISPATCH_SYMBOLS_H
#define INSTR_RUNTIME_DISPATCH_SYMBOLS_H

#include "runtime/core/Modules.h"

namespace instr::rt {

/// The texts are zero-terminated and last as long as the process.
struct FunctionSymbol {
  const char *Name, *File;
  uint32_t Line;
};

/// Reads the module's symbols, which allocates, on the first call for it. Later
/// calls only search, so a signal handler may make them.
using SymbolFinder = FunctionSymbol(const Module &, const void *Function);

} // namespace instr::rt

#endif
