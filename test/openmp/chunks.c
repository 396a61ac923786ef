// The chunks of each schedule cover the loop's iterations once each.
// RUN: %faithful clang -O2 -fopenmp %s && instr dump trace | %python %S/Inputs/covered.py | FileCheck %s --check-prefixes=CHECK,KMP
// RUN: %faithful gcc -O2 -fopenmp %s && instr dump trace | %python %S/Inputs/covered.py | FileCheck %s --check-prefixes=CHECK,GCC
// RUN: instr report openmp trace --format csv | grep 'omp for' | cut -d, -f2,8 | grep -x 1,34
//
// Very small chunks and busy locks are thinned out, and reports say so.
// RUN: instr run -o fine -- ./program fine && instr report openmp fine | FileCheck %s --check-prefix=FINE
// RUN: test $(du -sk fine | cut -f1) -lt 2000 && instr export -o otf2 fine && %otf2 otf2/traces.otf2
// FINE: !$omp critical @chunks.c:{{[0-9]+}} (off)
// FINE: very small chunks
#include <stdio.h>

static long Sum;
static void add(long Value) {
  __atomic_fetch_add(&Sum, Value, __ATOMIC_RELAXED);
}

int main(int Count, char **Arguments) {
  (void)Arguments;
  const unsigned long long Far = 1ULL << 63;
#pragma omp parallel num_threads(3)
  {
    // KMP: 0..100
#pragma omp for
    for (int I = 0; I < 100; ++I)
      add(I);
    // KMP-NEXT: 0..101
#pragma omp for schedule(static, 7)
    for (int I = 0; I < 101; ++I)
      add(I);
    // CHECK: 0..102
#pragma omp for schedule(dynamic, 3)
    for (int I = 0; I < 102; ++I)
      add(I);
    // clang counts iterations from 0; GCC gives the variable's values.
    // KMP-NEXT: 0..103
    // GCC-NEXT: -3..100
#pragma omp for schedule(monotonic : guided)
    for (long I = -3; I < 100; ++I)
      add(I);
    // KMP-NEXT: 0..104
    // GCC-NEXT: 9223372036854775808..9223372036854775912
#pragma omp for schedule(runtime)
    for (unsigned long long I = Far; I < Far + 103 + Count; ++I)
      add(1);
    // CHECK-NEXT: 0..2
#pragma omp sections
    {
      add(1);
#pragma omp section
      add(2);
    }
  }
  if (Count > 1) {
#pragma omp parallel for schedule(dynamic) num_threads(1)
    for (int I = 0; I < 3000000; ++I) {
#pragma omp critical
      ++Sum;
    }
  }
  printf("%ld\n", Sum);
  return 0;
}
