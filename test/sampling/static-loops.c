// GCC's static loops make no call, and get their shares from samples. What lies between them is no loop's.
// RUN: instr wrap gcc -O2 -fopenmp %s -o program && instr run -o trace --sample 1 ./program
// RUN: %expect openmp trace -- "[l['line'] for l in static_loops] == [12, 17]" \
// RUN:   "near(static_loops[0]['cpu_s'], .6)" "near(static_loops[1]['cpu_s'], .3)" "abs(static_loops[0]['share'] - .57) < .1"
#include "Burn.h"

__attribute__((noinline)) void work(void) { burn(150); }

int main(void) {
#pragma omp parallel num_threads(2)
  {
#pragma omp for
    for (int I = 0; I < 2; ++I) {
      burn(300);
    }
    burn(75);
#pragma omp for nowait
    for (int I = 0; I < 2; ++I)
      work();
#pragma omp for schedule(dynamic)
    for (int I = 0; I < 2; ++I)
      burn(75);
  }
  return 0;
}
