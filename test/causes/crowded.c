// A thread that waits for a core meanwhile is still in its sampled function.
// REQUIRES: schedstat
// RUN: clang -O1 -g -pthread -I%S/../tools %s -o program && core=$(%python -c 'import os; print(min(os.sched_getaffinity(0)))') \
// RUN:   && instr run -o trace --sample 2 taskset -c $core ./program
// RUN: %expect waitstates trace -- "row(call='pthread_barrier_wait', function='await')['caused_by_function'] == 'heavy'"
#include "Burn.h"
#include "Keep.h"

#include <pthread.h>

static pthread_barrier_t Barrier;
static _Atomic int IsDone;

KEEP void *spin(void *Unused) {
  while (!IsDone) {
  }
  return Unused;
}

KEEP void *await(void *Unused) {
  pthread_barrier_wait(&Barrier);
  return Unused;
}

KEEP void heavy(void) { burn(200); }

int main(void) {
  pthread_t Threads[3];
  pthread_barrier_init(&Barrier, 0, 2);
  for (int I = 0; I < 3; ++I)
    pthread_create(&Threads[I], 0, I ? spin : await, 0);
  heavy();
  IsDone = 1;
  pthread_barrier_wait(&Barrier);
  for (int I = 0; I < 3; ++I)
    pthread_join(Threads[I], 0);
}
