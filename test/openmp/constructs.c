// Regions, loops and barriers on libomp and libgomp, by every route.
// DEFINE: %{verify} = FileCheck %s --check-prefixes=CHECK,$kind < out && instr export -o otf2 --force trace && %otf2 otf2/traces.otf2
// RUN: for level in -O0 -O2; do kind=KMP; %faithful clang $level -fopenmp %s > out && %{verify} || exit 1; done
// RUN: kind=GCC; %faithful gcc -O1 -fopenmp %s > out && %{verify}
// GCC's object on libomp, which calls itself through its PLT.
// RUN: instr wrap gcc -O1 -fopenmp -c %s && %faithful clang -fopenmp constructs.o > out && %{verify}
// A binary that instr never saw.
// RUN: clang -g -O1 -fopenmp %s -o plain && %record ./plain && %paths trace | FileCheck %s --check-prefix=UNSEEN
// CHECK: sum 20030
// CHECK: consistent and whole
#include "Keep.h"

#include <stdio.h>

static long Sum;

KEEP void add(long Value) { __atomic_fetch_add(&Sum, Value, __ATOMIC_RELAXED); }

// A worker's path continues the one that opened the region.
// CHECK-DAG:  main > plain > !$omp parallel @constructs.c:[[@LINE+7]]: 3
// CHECK-DAG:  main > plain > !$omp parallel @constructs.c:[[@LINE+6]] > add: 3
// CHECK-DAG:  main > plain > !$omp parallel @constructs.c:[[@LINE+5]] > !$omp barrier @constructs.c:[[@LINE+7]]: 3
// CHECK-DAG:  main > plain > !$omp parallel @constructs.c:[[@LINE+4]] > !$omp implicit barrier @constructs.c:[[@LINE+4]]: 3
// UNSEEN-DAG: {{^}}!$omp parallel @constructs.c:[[@LINE+3]]: 3
// UNSEEN-DAG: {{^}}!$omp parallel @constructs.c:[[@LINE+2]] > !$omp barrier @constructs.c:[[@LINE+4]]: 3
KEEP void plain(long A, long B, long C, long D, long E, long F, long G) {
#pragma omp parallel num_threads(3)
  {
#pragma omp barrier
    add(A + B + C + D + E + F + G);
  }
}

// GCC's static loops make no call, so only their region is seen.
// GCC-DAG:   main > loops > !$omp parallel @{{[^>]*}} > add: 100
// KMP-DAG:   main > loops > !$omp parallel @{{[^>]*}} > !$omp for @constructs.c:[[@LINE+7]] > add: 100
// CHECK-DAG: main > loops > !$omp parallel @{{[^>]*}} > !$omp for @constructs.c:{{[0-9]+}} > add: 50
// CHECK-DAG: main > loops > !$omp parallel @{{[^>]*}} > !$omp sections @constructs.c:{{[0-9]+}} > add: 2
// CHECK-DAG: main > loops > !$omp parallel @{{[^>]*}} > !$omp for @constructs.c:{{[0-9]+}} > add: 170
KEEP void loops(void) {
#pragma omp parallel num_threads(6)
  {
#pragma omp for
    for (int I = 0; I < 100; ++I)
      add(I);
#pragma omp for schedule(dynamic, 3) nowait
    for (int I = 0; I < 50; ++I)
      add(10);
#pragma omp sections
    {
      add(1);
#pragma omp section
      add(2);
    }
  }
#pragma omp parallel for schedule(guided) num_threads(2)
  for (int I = 0; I < 170; ++I)
    add(I);
}

// CHECK-DAG: main > nested > !$omp parallel @constructs.c:[[@LINE+3]] > !$omp parallel @constructs.c:[[@LINE+4]] > add: 4
// CHECK-DAG: main > nested > !$omp parallel @constructs.c:[[@LINE+5]] > add: 1
KEEP void nested(int Never) {
#pragma omp parallel num_threads(2)
#pragma omp parallel num_threads(2)
  add(30);
#pragma omp parallel if (Never)
  add(8);
}

void omp_set_max_active_levels(int); // NOLINT(readability-identifier-naming)

int main(int Count, char **Arguments) {
  (void)Arguments;
  omp_set_max_active_levels(2);
  plain(1, 2, 3, 4, 5, 6, 7);
  loops();
  nested(Count > 1);
  printf("sum %ld\n", Sum);
  return 0;
}
