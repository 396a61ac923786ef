// Completes the trace of a process that ends by exit, _exit or exec.
#ifndef INSTR_RUNTIME_CORE_EXIT_H
#define INSTR_RUNTIME_CORE_EXIT_H

#include "abi/Definitions.h"

namespace instr::rt {

/// Registers the exit handler, once per process.
void watchForExit();
/// `Handler` runs at each of the three ends, while the process still records.
/// Only in `exit` will libc go on to flush its streams.
void onEnd(void (*Handler)(bool FlushesStreams));
/// The calling process is a forked child, for which _exit is a regular end.
void noteForkedChild();

/// To be called by _exit, which runs no exit handler.
void beforeQuickExit(int Status);
/// To be called before an exec, and again if that has failed.
void noteExec(abi::ExitKind What);

} // namespace instr::rt

#endif
