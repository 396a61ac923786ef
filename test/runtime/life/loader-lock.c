// The runtime needs no lock that the program may hold: the loader's, inherited by a
// child from another thread; or malloc's, at the first call into a library.
// RUN: for cc in clang gcc; do instr wrap $cc -O2 -fPIC -shared -DNAME=step %S/Inputs/Plugin.c -o libstep.so \
// RUN:   && %faithful $cc -O2 -fno-builtin -pthread %s $PWD/libstep.so | FileCheck %s || exit 1; done
// CHECK:     status 0
// CHECK:     consistent and whole
// CHECK-DAG: main > inChild: 1
// CHECK-DAG: main > step: 1
#define _GNU_SOURCE
#include "Keep.h"

#include <link.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

void step(void);
void *__libc_malloc(size_t); // NOLINT(readability-identifier-naming)
static volatile int HoldsLoader, HoldsMalloc;

LEAF(inChild)

void *malloc(size_t Size) {
  if (HoldsMalloc)
    abort();
  return __libc_malloc(Size);
}

static int hold(struct dl_phdr_info *Info, size_t Size, void *Unused) {
  for (HoldsLoader = 1; HoldsLoader;)
    usleep(1000);
  return Info && Size && !Unused;
}

static void *holdLoader(void *Unused) {
  dl_iterate_phdr(hold, Unused);
  return NULL;
}

int main(void) {
  HoldsMalloc = 1;
  step();
  HoldsMalloc = 0;

  pthread_t Thread;
  pthread_create(&Thread, NULL, holdLoader, NULL);
  while (!HoldsLoader)
    usleep(1000);
  if (fork() == 0) {
    alarm(20);
    inChild();
    exit(0);
  }
  int Status = 1;
  wait(&Status);
  HoldsLoader = 0;
  pthread_join(Thread, NULL);
  return Status != 0;
}
