// Interposes longjmp, swapcontext, vfork and _exit, which leave frames without
// returning.
#ifndef INSTR_RUNTIME_CORE_JUMPS_H
#define INSTR_RUNTIME_CORE_JUMPS_H

namespace instr::rt {

/// Looks up libc's functions ahead of need: a signal handler could not.
void findJumpFunctions();

} // namespace instr::rt

#endif
