#include "runtime/core/Forks.h"

#include <csignal>
#include <pthread.h>
#include <span>
#include <sys/mman.h>

namespace instr::rt {

WipedPage InstrWipedPage;
[[gnu::alias("InstrWipedPage")]] extern WipedPage WipedOnFork;

namespace {

/// The process for which the handlers last ran; 0 before the start.
long KnownPid;
void (*Handlers[8])();
size_t HandlerCount;

void runHandlers(bool HasOwnDescriptors) {
  const uint64_t All = UINT64_MAX;
  uint64_t Before = 0;
  sys(SYS_rt_sigprocmask, SIG_SETMASK, &All, &Before, sizeof All);
  // A signal handler, or another's fork handler, may have come first.
  if (const long Pid = sys(SYS_getpid); !isKnownProcess() || Pid != KnownPid) {
    KnownPid = Pid;
    InstrWipedPage.IsKnownProcess = true;
    forgetKeptFilesInChild(HasOwnDescriptors);
    for (const auto Handler : std::span(Handlers, HandlerCount))
      Handler();
  }
  sys(SYS_rt_sigprocmask, SIG_SETMASK, &Before, 0, sizeof Before);
}

} // namespace

void watchForForks() {
  sys(SYS_madvise, &WipedOnFork, sizeof WipedOnFork, MADV_WIPEONFORK);
  KnownPid = sys(SYS_getpid);
  pthread_atfork(nullptr, nullptr, inForkedChild);
  __atomic_store_n(&InstrWipedPage.IsKnownProcess, true, __ATOMIC_RELEASE);
}

void onFork(void (*Handler)()) {
  INSTR_CHECK(HandlerCount < std::size(Handlers));
  Handlers[HandlerCount++] = Handler;
}

void inForkedChild() { runHandlers(/*HasOwnDescriptors=*/true); }

void noticeFork() {
  // With CLONE_FILES its descriptors are its parent's.
  if (!isKnownProcess() && KnownPid)
    runHandlers(/*HasOwnDescriptors=*/false);
}

} // namespace instr::rt
