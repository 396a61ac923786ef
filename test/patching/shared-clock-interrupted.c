// A signal may take the thread away between an event and the one that would share its time.
// The next call of that function is then timed, even if the handler was not recorded.
// REQUIRES: x86_64, tsc
// RUN: instr wrap gcc -O2 %s -o program && instr run -o trace --functions all --sample off ./program
// RUN: instr dump trace | awk -f %S/Inputs/shared-clock.awk | grep -x '2 shared, 2 timed'
#include "Keep.h"

#include <setjmp.h>
#include <signal.h>
#include <sys/mman.h>
#include <ucontext.h>

// NOLINTBEGIN(readability-identifier-naming): the check splits names at `_`.
_Alignas(4096) char Page[4096];
KEEP void before(void) { __asm__ volatile("clc"); }

/// Defines `Name`, and a caller that reads `Page` just before it calls that.
#define CASE(Name)                                                             \
  KEEP void Name(void) { __asm__ volatile("clc"); }                            \
  void call_##Name(void);                                                      \
  __asm__(".pushsection .text; call_" #Name ": push %rbx; call before;"        \
          "movsd Page(%rip), %xmm0; call " #Name "; pause; pop %rbx; ret;"     \
          ".popsection");
CASE(shared_on_own_stack)
CASE(shared_in_fiber)
CASE(timed_after_jump)
CASE(timed_after_switch)
// NOLINTEND(readability-identifier-naming)

static sigjmp_buf Target;
static ucontext_t Main, Fiber;
static volatile int IsInFiber;

// NOLINTBEGIN(bugprone-signal-handler): programs do this
__attribute__((patchable_function_entry(0))) static void leave(int Signal) {
  if (!IsInFiber)
    siglongjmp(Target, Signal);
  swapcontext(&Fiber, &Main);
}

/// Runs `Caller`, and then `Callee` a little later if that was not reached.
__attribute__((patchable_function_entry(0), noinline)) static void
run(int InFiber, void (*Caller)(void), void (*Callee)(void)) {
  static char Stack[1 << 17];
  mprotect(Page, sizeof Page, Callee ? PROT_NONE : PROT_READ);
  IsInFiber = InFiber;
  if (InFiber) {
    getcontext(&Fiber);
    Fiber.uc_stack = (stack_t){.ss_sp = Stack, .ss_size = sizeof Stack};
    Fiber.uc_link = &Main;
    makecontext(&Fiber, Caller, 0);
    swapcontext(&Main, &Fiber);
  } else if (!sigsetjmp(Target, 1)) {
    Caller();
  }
  for (volatile int I = 0; I < 999; ++I) {
  }
  if (Callee)
    Callee();
  TOUCH();
}

int main(void) {
  signal(SIGSEGV, leave);
  for (int Round = 0; Round < 100; ++Round) {
    run(0, call_shared_on_own_stack, 0);
    run(1, call_shared_in_fiber, 0);
    run(0, call_timed_after_jump, timed_after_jump);
    run(1, call_timed_after_switch, timed_after_switch);
  }
  return 0;
}
// NOLINTEND(bugprone-signal-handler)
