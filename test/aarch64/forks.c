// fork, vfork and syscall. qemu's vfork does not share memory, so its child
// records nothing here.
// RUN: %faithful clang -O2 %s | FileCheck %s
// CHECK:      3 4 1 1
// CHECK:      main > inChild: 1
// CHECK-NEXT: main > inParent: 2
// RUN: instr dump trace | grep 'enter futex'
#include "Keep.h"

#include <errno.h>
#include <linux/futex.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

LEAF(inChild)
LEAF(inParent)

int main(void) {
  int Forked = 0, Borrowed = 0, Word = 0;
  if (fork() == 0) {
    inChild();
    exit(3);
  }
  wait(&Forked);
  inParent();
  // NOLINTBEGIN(clang-analyzer-*fork): it cannot see that the child exits
  if (vfork() == 0) // NOLINT(bugprone-unsafe-functions)
    __asm__ volatile("mov x0, #4; mov x8, #94; svc #0"); // exit_group
  wait(&Borrowed);
  // NOLINTEND(clang-analyzer-*fork)
  inParent();
  const struct timespec Brief = {0, 1000000};
  const int TimedOut = syscall(SYS_futex, &Word, FUTEX_WAIT, 0, &Brief) < 0 &&
                       errno == ETIMEDOUT;
  printf("%d %d %d %d\n", WEXITSTATUS(Forked), WEXITSTATUS(Borrowed), TimedOut,
         syscall(SYS_getpid) == getpid());
  return 0;
}
