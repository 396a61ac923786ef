// However the program ends, every finished event is there, the program's handlers
// run, and `stacks` shows where it was.
// RUN: for cc in clang gcc; do for how in kill segv abort _exit overflow; do \
// RUN:   %faithful $cc -O1 -pthread %s --run {} $how > out && instr report stacks trace >> out \
// RUN:   && FileCheck %s --check-prefixes=CHECK,CHECK-$how < out \
// RUN:   && instr export -o otf2 --force trace && %otf2 otf2/traces.otf2 > /dev/null || exit 1; done; done
// After exec it is whole.
// RUN: for cc in clang gcc; do %faithful $cc -O1 -pthread %s --run {} exec > out && instr report stacks trace >> out \
// RUN:   && FileCheck %s --check-prefix=EXEC < out && instr export -o otf2 --force trace && %otf2 otf2/traces.otf2 > /dev/null || exit 1; done
// EXEC:      status 0
// EXEC:      consistent and whole
// EXEC:      main > die: 1
// EXEC:      main > work: 54321
// EXEC:      rank 0, thread 0
// EXEC:      main {{ *}}sudden-ends.c:
// EXEC-NEXT: die
// CHECK-kill:     status -9
// CHECK-segv:     status -11
// CHECK-abort:    status -6
// CHECK-_exit:    status 5
// CHECK-overflow: handled
// CHECK:          consistent, but cut short
// CHECK:          main > die: 1
// CHECK:          main > work: 54321
// CHECK:          note: The run was cut short on rank 0
// CHECK-kill-SAME: by signal 9
// CHECK:          rank 0, thread 0
// CHECK:          main {{ *}}sudden-ends.c:
// CHECK-NEXT:     die
// CHECK-overflow-NEXT: recurse [{{[0-9]+}} times]
// CHECK-overflow-NEXT: onOverflow
// CHECK:          rank 0, threads 1-3
// CHECK:          idle
//
// A job that hangs can be read meanwhile.
// RUN: rm -rf trace && mkfifo ready && { instr run -o trace -- ./program hang > ready & } && job=$! && read < ready \
// RUN:   && { instr report stacks trace --format json > live; instr check trace >> live; kill $job; wait $job; test $? = 143; }
// RUN: tr -d ' \n' < live | FileCheck %s --check-prefix=LIVE
// LIVE: "rank":0,"thread":0,"frames":["main","die"{{(,"write")?}}]{{.*}}"thread":3,"frames":["idle"]{{.*}}isstillrunning{{.*}}consistent,butcutshort
#include "Keep.h"

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int Started;
static int *volatile Nowhere;

LEAF(work)

KEEP void *idle(void *Unused) {
  __atomic_fetch_add(&Started, 1, __ATOMIC_SEQ_CST);
  while (!Unused)
    pause();
  return NULL;
}

KEEP void recurse(void) {
  if (!Nowhere)
    recurse();
  TOUCH();
}

KEEP void onOverflow(int Signal) {
  _exit(write(STDOUT_FILENO, "handled\n", 8) == 8 ? Signal : 1);
}

KEEP void die(const char *How) {
  if (strcmp(How, "kill") == 0)
    raise(SIGKILL);
  if (strcmp(How, "segv") == 0)
    *Nowhere = 1;
  if (strcmp(How, "abort") == 0)
    abort();
  if (strcmp(How, "_exit") == 0)
    _exit(5);
  if (strcmp(How, "exec") == 0)
    execlp("true", "true", NULL);
  if (strcmp(How, "hang") == 0 && write(STDOUT_FILENO, "\n", 1) == 1)
    pause();
  static char Stack[1 << 16];
  sigaltstack(&(stack_t){.ss_sp = Stack, .ss_size = sizeof Stack}, NULL);
  sigaction(
      SIGSEGV,
      &(struct sigaction){.sa_handler = onOverflow, .sa_flags = SA_ONSTACK},
      NULL);
  recurse();
  TOUCH();
}

int main(int Count, char **Arguments) {
  pthread_t Thread;
  for (int I = 0; I < 3; ++I)
    pthread_create(&Thread, NULL, idle, NULL);
  while (__atomic_load_n(&Started, __ATOMIC_SEQ_CST) < 3)
    sched_yield();
  for (int I = 0; I < 54321; ++I)
    work();
  die(Arguments[Count - 1]);
  return 1;
}
