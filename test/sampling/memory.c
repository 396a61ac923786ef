// Page faults and the allocator are told from arithmetic, also in totals.
// REQUIRES: x86_64
// RUN: instr-cc -O2 -g %s -o program
// RUN: for way in f a c; do instr run -o $way --sample 1 ./program $way || exit 1; done
// RUN: %expect summary f -- "findings[0]['kind'] == 'page_faults'" "'fill() at memory.c' in findings[0]['text']" \
// RUN:   "'step() at memory.c:36 allocates and frees' in findings[0]['text']" "row(category='page_faults')['time_s'] > 0.1" \
// RUN:   "all(f['kind'] != 'scalar_loop' for f in findings)"
// RUN: %expect summary a -- "findings[0]['kind'] == 'allocation_churn'" "'churn() at' in findings[0]['text']"
// RUN: %expect summary c -- "not findings" "all(r['category'] != 'page_faults' for r in rows)"
// RUN: instr run -o folded --sample 1 --max-size 0 ./program f
// RUN: %expect memory folded -- "row(function='fill')['fault_s'] > 0.1"
#include "Burn.h"
#include "Keep.h"

#include <stdlib.h>
#include <sys/prctl.h>

enum { Size = 40 << 20 };
void *volatile Kept;

KEEP void fill(volatile char *Block) {
  for (long I = 0; I < Size; I += 4096)
    Block[I] = 1;
}

KEEP void churn(void) {
  for (int I = 0; I < 100000; ++I) {
    Kept = malloc(2000);
    free(Kept);
  }
}

KEEP void step(char Way) {
  if (Way == 'f') {
    // The line below is in the checks.
    Kept = malloc(Size);
    fill(Kept);
    free(Kept);
  } else if (Way == 'a') {
    churn();
  } else {
    burn(10);
  }
}

int main(int Count, char **Arguments) {
  prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
  while (Count > 1 && burnClock(CLOCK_THREAD_CPUTIME_ID) < 400000)
    step(*Arguments[1]);
  return 0;
}
