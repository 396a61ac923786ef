// Notices that the process is a child which no fork handler has announced, as
// after a raw `clone` or `fork` system call. It still has its parent's windows
// mapped, and must not store into them.
#ifndef INSTR_RUNTIME_CORE_FORKS_H
#define INSTR_RUNTIME_CORE_FORKS_H

#include "runtime/core/System.h"

namespace instr::rt {

/// The kernel gives every child this page as zeros.
struct alignas(arch::LargestPage) WipedPage {
  /// The trampoline writes while less than this is used of a window; 0 if it
  /// may not.
  uint32_t FastLimit;
  bool IsKnownProcess;
};
extern "C" INSTR_EXPORT WipedPage InstrWipedPage;
/// The same page, under a name that the quick path can reach without the GOT.
extern "C" [[gnu::visibility("hidden")]] WipedPage WipedOnFork;

/// Whether the runtime's state is this process's own. It is false before the
/// start, and in a child that has not noticed its fork.
inline bool isKnownProcess() {
  return __atomic_load_n(&InstrWipedPage.IsKnownProcess, __ATOMIC_ACQUIRE);
}

/// Begins to notice forks. It is called once, as the last step of the start.
void watchForForks();
/// `Handler` runs in each child, after those that came before it.
void onFork(void (*Handler)());

/// Runs the handlers, in a process that is known to be a forked child.
void inForkedChild();
/// Runs the handlers if the process is a child that has not done so.
void noticeFork();

} // namespace instr::rt

#endif
