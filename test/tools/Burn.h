// For test programs: uses a given amount of the thread's CPU time, in the function that asks.
#ifndef INSTR_TEST_TOOLS_BURN_H
#define INSTR_TEST_TOOLS_BURN_H

#include <time.h>

static inline __attribute__((always_inline, no_instrument_function)) void
burn(long Milliseconds) {
  struct timespec Start, Now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &Start);
  do {
    for (int I = 0; I < 100000; ++I)
      __asm__ volatile("");
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &Now);
  } while ((Now.tv_sec - Start.tv_sec) * 1000 +
               (Now.tv_nsec - Start.tv_nsec) / 1000000 <
           Milliseconds);
}

#endif
