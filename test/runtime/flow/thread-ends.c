// pthread_exit and cancellation close the thread's frames and run its handlers.
// GCC's C frames are closed only after the handlers, which so run inside them.
// RUN: for cc in "clang -O2" "clang -O2 -fexceptions" "gcc -O2"; do \
// RUN:   %faithful $cc -pthread %s | FileCheck %s || exit 1; done
// CHECK:      cleaned 2
// CHECK:      consistent and whole
// CHECK-DAG:  {{^}}worker: 2
// CHECK-DAG:  {{^}}worker > quit: 1
// CHECK-DAG:  {{^}}worker > block: 1
// CHECK-DAG:  {{^}}worker > {{(cleanUp: 2|quit > cleanUp: 1)}}
#include "Keep.h"

#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

static int Cleaned;

KEEP void cleanUp(void *Unused) {
  (void)Unused;
  ++Cleaned;
}
KEEP void quit(void) { pthread_exit(NULL); }
KEEP void block(void) {
  for (;;)
    pause();
}

KEEP void *worker(void *Quits) {
  pthread_cleanup_push(cleanUp, NULL);
  if (Quits)
    quit();
  block();
  pthread_cleanup_pop(0);
  return NULL;
}

int main(void) {
  pthread_t Thread;
  pthread_create(&Thread, NULL, worker, &Thread);
  pthread_join(Thread, NULL);
  pthread_create(&Thread, NULL, worker, NULL);
  pthread_cancel(Thread);
  pthread_join(Thread, NULL);
  printf("cleaned %d\n", Cleaned);
  return 0;
}
