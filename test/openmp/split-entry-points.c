// The entry points that GCC used before 4.9, where the primary calls the body itself.
// RUN: %faithful gcc -O2 -fopenmp %s | FileCheck %s
// RUN: %faithful clang -O2 %s -lgomp | FileCheck %s
// RUN: %faithful clang -O2 -fopenmp %s | FileCheck %s
// CHECK: sum 54
// CHECK-DAG: main > !$omp parallel @{{[^>]*}} > outer > !$omp parallel @{{[^>]*}} > inner > add: 3
// CHECK-DAG: main > !$omp parallel @{{[^>]*}} > !$omp for @{{[^>]*}} > loop > add: 10
// CHECK-DAG: main > !$omp parallel @{{[^>]*}} > !$omp sections @{{[^>]*}} > sections > add: 3
// RUN: instr dump trace | grep -c ' chunk ' | grep -x 8
#include "Keep.h"

#include <stdbool.h>
#include <stdio.h>

// NOLINTBEGIN(readability-identifier-naming)
typedef void Body(void *);
void GOMP_parallel_start(Body *, void *, unsigned);
void GOMP_parallel_loop_dynamic_start(Body *, void *, unsigned, long, long,
                                      long, long);
void GOMP_parallel_sections_start(Body *, void *, unsigned, unsigned);
void GOMP_parallel_end(void);
bool GOMP_loop_dynamic_next(long *, long *);
void GOMP_loop_end_nowait(void);
unsigned GOMP_sections_next(void);
void GOMP_sections_end_nowait(void);
// NOLINTEND(readability-identifier-naming)

static long Sum;

KEEP void add(long Value) { __atomic_fetch_add(&Sum, Value, __ATOMIC_RELAXED); }

KEEP void inner(void *Data) { add(*(long *)Data); }

KEEP void outer(void *Data) {
  GOMP_parallel_start(inner, Data, 1);
  inner(Data);
  GOMP_parallel_end();
}

KEEP void loop(void *Data) {
  (void)Data;
  for (long From = 0, To = 0; GOMP_loop_dynamic_next(&From, &To);)
    for (; From < To; ++From)
      add(From);
  GOMP_loop_end_nowait();
}

KEEP void sections(void *Data) {
  (void)Data;
  for (unsigned Next = 0; (Next = GOMP_sections_next());)
    add(Next);
  GOMP_sections_end_nowait();
}

int main(void) {
  long One = 1;
  GOMP_parallel_start(outer, &One, 3);
  outer(&One);
  GOMP_parallel_end();
  GOMP_parallel_loop_dynamic_start(loop, 0, 2, 0, 10, 1, 2);
  loop(0);
  GOMP_parallel_end();
  GOMP_parallel_sections_start(sections, 0, 2, 3);
  sections(0);
  GOMP_parallel_end();
  printf("sum %ld\n", Sum);
  return 0;
}
