// Samples in a construct's body are the construct's, and those below it continue its path.
// RUN: for build in "clang -g" "gcc -g" instr-cc; do $build -O2 -fopenmp %s -o program && rm -rf trace && instr run -o trace ./program \
// RUN:   && %expect calltree trace -- "near(row(name='!\$omp parallel @openmp.c:16')['cpu_s'], .2, .25)" "near(row(name='inTask')['cpu_s'], .2, .25)" \
// RUN:   "'omp task' in rows[row(name='inTask')['parent']]['name']" "not any('omp_outlined' in r['name'] or '_omp_fn' in r['name'] for r in rows)" || exit 1; done
//
// A sample that arrives in the middle of a record waits for it, so calls are still counted exactly.
// RUN: %record ./program busy && %expect hotspots trace -- "row(name='tiny')['calls'] == 10000000" "row(name='[instr]')['cpu_s'] > 0" "not notes"
#include "Burn.h"
#include "Keep.h"

LEAF(tiny)
KEEP void inTask(void) { burn(100); }

int main(int Count, char **Arguments) {
  (void)Arguments;
#pragma omp parallel num_threads(2)
  {
    burn(100);
#pragma omp task
    inTask();
  }
  for (int I = 0; Count > 1 && I < 10000000; ++I)
    tiny();
  return 0;
}
