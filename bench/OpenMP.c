// What recording adds to an empty 2-thread region, or to an empty task. Rounds
// alternate between this program and a plain build of it, loaded as a library.
// Prints for each the nanoseconds of two clock reads, and those added.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

void regions(long Count) {
  for (long I = 0; I < Count; ++I) {
#pragma omp parallel num_threads(2)
    __asm__ volatile("");
  }
}

/// Each thread makes its own, so that the time is that of creating and running
/// one.
void tasks(long Count) {
#pragma omp parallel num_threads(2)
  for (long I = 0; I < Count; ++I) {
#pragma omp task
    __asm__ volatile("");
  }
}

int main(int Count, char **Arguments) {
  if (Count != 5)
    return 2;
  // It binds to its own OpenMP library first, and so not to the interposers.
  void *Library = dlopen(Arguments[1], RTLD_NOW | RTLD_DEEPBIND);
  void (*Plain)(long) = Library ? dlsym(Library, Arguments[2]) : NULL;
  void (*Recorded)(long) = Arguments[2][0] == 'r' ? regions : tasks;
  if (!Plain)
    return 1;
  const long Rounds = strtol(Arguments[3], NULL, 10),
             Each = strtol(Arguments[4], NULL, 10);
  for (long Round = 0; Round < Rounds; ++Round) {
    const double Start = omp_get_wtime();
    for (long I = 0; I < Each; ++I)
      __asm__ volatile("rdtsc; rdtsc" ::: "rax", "rdx");
    const double Before = omp_get_wtime();
    Plain(Each);
    const double Between = omp_get_wtime();
    Recorded(Each);
    const double Added = (omp_get_wtime() - Between) - (Between - Before);
    printf("%f %f\n", 1e9 * (Before - Start) / (double)Each,
           1e9 * Added / (double)Each);
  }
  return 0;
}
