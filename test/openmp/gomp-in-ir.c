// Calls of GOMP_* that the pass sees go through their sites.
// RUN: %faithful clang -O2 %s -lgomp | FileCheck %s
#include "Keep.h"

// NOLINTBEGIN(readability-identifier-naming)
void GOMP_parallel(void (*)(void *), void *, unsigned, unsigned);
void GOMP_barrier(void);
// NOLINTEND(readability-identifier-naming)

KEEP void body(void *Unused) {
  (void)Unused;
  GOMP_barrier();
}

int main(void) {
  // CHECK: main > !$omp parallel @gomp-in-ir.c:[[@LINE+1]] > body > !$omp barrier @gomp-in-ir.c:[[@LINE-4]]: 2
  GOMP_parallel(body, 0, 2, 0);
  return 0;
}
