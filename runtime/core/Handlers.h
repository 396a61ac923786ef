// Puts a signal handler of ours in front of the program's, for three kinds of
// signal. `sigaction` and `signal` still show what the program installed.
//
// - One whose handler asks for the signal stack, since the kernel would run it
//   on ours; see core/SignalStacks.h. The signal's frame is moved over.
// - SIGBUS, which may come from a file of ours; see core/MappedFiles.h.
// - One that a crash raises, unless the program handles it for good, as a
//   garbage collector does. The trace gets the crash's stack.
#ifndef INSTR_RUNTIME_CORE_HANDLERS_H
#define INSTR_RUNTIME_CORE_HANDLERS_H

#include <csignal>
#include <cstdint>

namespace instr::rt {

/// The argument of the rt_sigaction system call.
struct KernelAction {
  static constexpr unsigned long HasRestorer = 0x04000000;

  void (*Handler)(int, siginfo_t *, void *);
  unsigned long Flags;
  void (*Restorer)();
  uint64_t Mask;
};

constexpr uint64_t signalBit(int Signal) { return uint64_t{1} << (Signal - 1); }

// These begin with the first kind and with the other two. They need a
// `Critical`.
void forwardOnStackHandlers();
void catchFaults();
extern bool CatchesBusErrors;

/// Runs in our handler, before a crash's signal takes its course.
inline void (*OnCrash)(int Signal, const ucontext_t &Context);

} // namespace instr::rt

#endif
