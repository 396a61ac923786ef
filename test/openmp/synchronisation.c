// Single, masked, critical, ordered, atomics, reductions, locks and teams.
// DEFINE: %{verify} = FileCheck %s --check-prefixes=CHECK,$kind < out && instr export -o otf2 --force trace && %otf2 otf2/traces.otf2
// RUN: kind=KMP; %faithful clang -O2 -fopenmp %s -latomic > out && %{verify}
// RUN: otf2-print otf2/traces.otf2 > records && grep -c ACQUIRE_LOCK records | grep -x 24 && grep -c RELEASE_LOCK records | grep -x 24
// RUN: kind=GCC; %faithful gcc -O2 -fopenmp %s > out && %{verify}
// RUN: instr wrap gcc -O2 -fopenmp -c %s && %faithful clang -fopenmp synchronisation.o > out && %{verify}
// CHECK: sum 151, total 6, real 6
// CHECK: consistent and whole
#include "Keep.h"

#include <omp.h>
#include <stdio.h>

static long Sum;

KEEP void add(long Value) { __atomic_fetch_add(&Sum, Value, __ATOMIC_RELAXED); }

int main(void) {
  omp_lock_t Plain;
  omp_nest_lock_t Nestable;
  omp_init_lock(&Plain);
  omp_init_nest_lock(&Nestable);
  long double Real = 0;
  int Total = 0;
#pragma omp parallel num_threads(6) reduction(+ : Total)
  {
    int Mine = 0;
    // CHECK-DAG: > !$omp single @synchronisation.c:{{[0-9]+}} > add: 1
    // CHECK-DAG: > !$omp copyprivate @synchronisation.c:{{[0-9]+}}:
#pragma omp single copyprivate(Mine)
    {
      add(1);
      Mine = 1;
    }
    // KMP-DAG: > !$omp masked @synchronisation.c:[[@LINE+1]] > add: 1
#pragma omp masked filter(2)
    add(1);
    // CHECK-DAG: > !$omp critical wait @synchronisation.c:[[@LINE+3]]: 6
    // CHECK-DAG: > !$omp critical @synchronisation.c:[[@LINE+2]] > !$omp critical @synchronisation.c:[[@LINE+3]] > add: 6
    // GCC-DAG:   > !$omp atomic @synchronisation.c:{{[0-9]+}}: 6
#pragma omp critical
#pragma omp critical(named)
    add(Mine);
#pragma omp atomic
    Real += 1;
    // CHECK-DAG: > !$omp for @{{[^>]*}} > !$omp ordered @synchronisation.c:{{[0-9]+}} > add: 12
#pragma omp for ordered schedule(dynamic)
    for (int I = 0; I < 12; ++I) {
#pragma omp ordered
      add(I);
    }
    // CHECK-DAG: > !$omp for @{{[^>]*}} > !$omp ordered wait @synchronisation.c:[[@LINE+3]]: 1{{[12]}}
#pragma omp for ordered(1) schedule(dynamic)
    for (int I = 0; I < 12; ++I) {
#pragma omp ordered depend(sink : I - 1)
      add(I);
#pragma omp ordered depend(source)
    }
    // CHECK-DAG: > omp_set_lock: 6
    // CHECK-DAG: > omp_test_nest_lock: 6
    // CHECK-DAG: > omp_unset_nest_lock: 12
    omp_set_lock(&Plain);
    omp_set_nest_lock(&Nestable);
    add(omp_test_nest_lock(&Nestable) - 1);
    omp_unset_nest_lock(&Nestable);
    omp_unset_nest_lock(&Nestable);
    omp_unset_lock(&Plain);
    // KMP-DAG: > !$omp reduction @synchronisation.c:{{[0-9]+}}: 6
    Total += 1;
  }
  // CHECK-DAG: main > !$omp teams @synchronisation.c:[[@LINE+1]] > !$omp parallel @synchronisation.c:[[@LINE+2]] > add: 2
#pragma omp teams num_teams(2) thread_limit(1)
#pragma omp parallel
  add(2 + omp_get_team_num());
  printf("sum %ld, total %d, real %.0Lf\n", Sum, Total, Real);
  return 0;
}
