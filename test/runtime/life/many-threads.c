// Thousands of threads with small stacks need no descriptors to spare, and only a bounded number of the process's mappings.
// REQUIRES: long
// RUN: instr-cc -O2 -pthread %s -o plugin && instr wrap gcc -O2 -pthread %s -o patched
// Nor do they reach --max-size while they have written next to nothing.
// RUN: ulimit -n 256 && rm -rf trace && instr run -o trace --functions all --max-size 200M ./plugin > out 2>&1 && not grep warning out
// RUN: instr check trace | grep 'consistent and whole (1 process, 3001 threads'
// RUN: %expect hotspots trace -- "row(name='work')['calls'] == 3000" "'max-size' not in str(notes)"
// RUN: rm -r trace && instr run -o trace --functions all --max-size 0 ./patched > out 2>&1 && not grep warning out
// RUN: instr check trace | grep 'consistent and whole' && %expect hotspots trace -- "row(name='work')['calls'] == 3000"
// RUN: rm -r trace
#include "Keep.h"

#include <limits.h>
#include <pthread.h>
#include <stdio.h>

enum { Live = 2500 };
static pthread_barrier_t AllAlive;

KEEP void *work(void *Waits) {
  for (int Round = 0; Waits && Round < 2; ++Round)
    pthread_barrier_wait(&AllAlive);
  return NULL;
}

static int countMappings(void) {
  FILE *Maps = fopen("/proc/self/maps", "r");
  if (!Maps)
    return INT_MAX;
  int Lines = 0;
  for (int Byte; (Byte = getc(Maps)) != EOF;)
    Lines += Byte == '\n';
  fclose(Maps);
  return Lines;
}

int main(void) {
  pthread_attr_t Small;
  pthread_attr_init(&Small);
  pthread_attr_setstacksize(&Small, PTHREAD_STACK_MIN);
  static pthread_t Threads[Live];
  pthread_barrier_init(&AllAlive, NULL, Live + 1);
  for (int I = 0; I < Live; ++I)
    if (pthread_create(&Threads[I], &Small, work, &AllAlive))
      return 1;
  pthread_barrier_wait(&AllAlive);
  // Each stack has two of its own.
  const int Others = countMappings() - 2 * Live;
  pthread_barrier_wait(&AllAlive);
  for (int I = 0; I < Live; ++I)
    pthread_join(Threads[I], NULL);
  // These get what the others gave back.
  for (int I = 0; I < 500; ++I)
    if (pthread_create(Threads, &Small, work, NULL) ||
        pthread_join(Threads[0], NULL))
      return 1;
  return Others > 1300;
}
