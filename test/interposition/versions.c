// libgomp has two versions of each lock function, with different layouts.
// RUN: %faithful gcc -O2 -fopenmp %s | FileCheck %s
// RUN: %faithful gcc -O2 -fopenmp -DOLD %s | FileCheck %s
// CHECK: count 4000
// CHECK: main > !$omp parallel @versions.c:{{[0-9]+}}: 4
#include <omp.h>
#include <stdio.h>

#ifdef OLD
__asm__(".symver omp_init_nest_lock, omp_init_nest_lock@OMP_1.0");
__asm__(".symver omp_set_nest_lock, omp_set_nest_lock@OMP_1.0");
__asm__(".symver omp_unset_nest_lock, omp_unset_nest_lock@OMP_1.0");
#endif

int main(void) {
  omp_nest_lock_t Lock;
  int Count = 0;
  omp_init_nest_lock(&Lock);
#pragma omp parallel num_threads(4)
  for (int I = 0; I < 1000; ++I) {
    omp_set_nest_lock(&Lock);
    ++Count;
    omp_unset_nest_lock(&Lock);
  }
  printf("count %d\n", Count);
  return 0;
}
