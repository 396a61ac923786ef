// A million tasks: all are counted, in bounded memory, and the report warns of their size.
// RUN: for cc in clang gcc; do instr wrap $cc -O2 -fopenmp %s -o program && rm -rf trace && instr run -o trace ./program \
// RUN:   && (ulimit -d 100000 && instr report tasks trace) | FileCheck %s || exit 1; done
// CHECK: !$omp task @many-tasks.c:[[@LINE+14]] 1,000,000 1,000,000 0
// CHECK: too small to pay
//
// Tasks that were running or waiting when the run was killed are closed in the export.
// RUN: rm -rf trace && exits 137 instr run -o trace ./program kill && instr export -o otf2 trace && %otf2 otf2/traces.otf2
// RUN: instr report stacks trace | grep 'omp task @many-tasks.c'
#include <signal.h>

int main(int Count, char **Arguments) {
  (void)Arguments;
#pragma omp parallel num_threads(2)
#pragma omp single
  for (int I = 0; I < 1000000; ++I) {
    const int Kills = Count > 1 && I == 500;
#pragma omp task
    if (Kills)
      raise(SIGKILL);
  }
  return 0;
}
