// What one recorded call costs. Prints, for each of several rounds, the CPU
// nanoseconds per iteration of two loops: one reads the clock twice, the other
// calls an empty function. The rounds alternate, so both see the same machine.
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define UNTRACED __attribute__((no_instrument_function))

// The pass cannot know how long an instruction of assembly takes, so both ends
// of this function are timed. With -DBRIEF they share one reading of the clock.
#ifdef BRIEF
#define BODY ""
#else
#define BODY "nop"
#endif
__attribute__((noinline)) void empty(void) { __asm__ volatile(BODY); }

/// CPU time includes the kernel's, in which the trace is written.
UNTRACED static double cpuNanoseconds(void) {
  struct timespec Now;
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &Now);
  return (double)Now.tv_sec * 1e9 + (double)Now.tv_nsec;
}

int main(int Count, char **Arguments) {
  if (Count != 3)
    return 2;
  const long Rounds = strtol(Arguments[1], NULL, 10);
  const long Calls = strtol(Arguments[2], NULL, 10);
  for (long Round = 0; Round < Rounds; ++Round) {
    const double Start = cpuNanoseconds();
    for (long I = 0; I < Calls; ++I)
      __asm__ volatile("rdtsc; rdtsc" ::: "rax", "rdx");
    const double Middle = cpuNanoseconds();
    for (long I = 0; I < Calls; ++I)
      empty();
    printf("%f %f\n", (Middle - Start) / (double)Calls,
           (cpuNanoseconds() - Middle) / (double)Calls);
  }
  return 0;
}
