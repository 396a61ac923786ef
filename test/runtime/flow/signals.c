// An instrumented handler interrupts records thousands of times. Every call is
// counted, also when the handler has a stack of its own above the thread's.
// DEFINE: %{count} = instr check trace && instr report hotspots trace --format csv | cut -d, -f1,5 >> out
// RUN: for cc in clang gcc; do instr wrap $cc -O2 %s -o program && for mode in "" stack; do \
// RUN:   %record ./program $mode > out && %{count} && FileCheck %s --check-prefixes=CHECK,EXACT < out || exit 1; done; \
// A handler that jumps out may leave a call that was entered and never ran.
// RUN:   for mode in jump "jump stack"; do \
// RUN:   %record ./program $mode > out && %{count} && FileCheck %s < out \
// RUN:   && %paths trace | grep 'main > finish: 1' || exit 1; done; done
// CHECK:     handled [[#HANDLED:]] worked [[#WORKED:]]
// CHECK-DAG: {{^}}handler,[[#HANDLED]]{{$}}
// CHECK-DAG: {{^}}inHandler,[[#HANDLED]]{{$}}
// EXACT-DAG: {{^}}work,[[#WORKED]]{{$}}
#include "Keep.h"

#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/time.h>

static sigjmp_buf Target;
static volatile long Handled, Worked, Jumps;

LEAF(finish)
KEEP void inHandler(void) { ++Handled; }
KEEP void work(void) { ++Worked; }

KEEP void handler(int Signal) {
  (void)Signal;
  inHandler();
  if (Jumps)
    siglongjmp(Target, 1);
}

int main(int Count, char **Arguments) {
  char Stack[1 << 16];
  struct sigaction Action = {.sa_handler = handler};
  if (strcmp(Arguments[Count - 1], "stack") == 0) {
    sigaltstack(&(stack_t){.ss_sp = Stack, .ss_size = sizeof Stack}, NULL);
    Action.sa_flags = SA_ONSTACK;
  }
  Jumps = Count > 1 && strcmp(Arguments[1], "jump") == 0;
  sigaction(SIGALRM, &Action, NULL);
  // One signal at a time, so that none comes while the handler jumps.
  for (volatile long Round = 0; Round < 3000; ++Round)
    if (!sigsetjmp(Target, 1)) {
      setitimer(ITIMER_REAL, &(struct itimerval){.it_value = {0, 20}}, NULL);
      while (Handled == Round)
        work();
    }
  finish();
  printf("handled %ld worked %ld\n", Handled, Worked);
  return 0;
}
