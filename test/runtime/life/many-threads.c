// Ten thousand short threads with small stacks need no descriptors to spare.
// RUN: instr-cc -O2 -pthread %s -o program
// RUN: ulimit -n 256 && %record ./program 2>&1 | not grep warning
// RUN: instr check trace | grep 'consistent and whole (1 process, 10001 threads'
// RUN: instr report hotspots trace --format csv | cut -d, -f1,5 | grep -x work,10000
// RUN: rm -r trace
#include "Keep.h"

#include <limits.h>
#include <pthread.h>

KEEP void *work(void *Argument) { return Argument; }

int main(void) {
  pthread_attr_t Small;
  pthread_attr_init(&Small);
  pthread_attr_setstacksize(&Small, PTHREAD_STACK_MIN);
  pthread_t Threads[500];
  for (int Round = 0; Round < 20; ++Round) {
    for (int I = 0; I < 500; ++I)
      if (pthread_create(&Threads[I], &Small, work, NULL))
        return 1;
    for (int I = 0; I < 500; ++I)
      pthread_join(Threads[I], NULL);
  }
  return 0;
}
