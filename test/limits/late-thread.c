// A thread that starts after the events that are kept is in the totals, and every view and export copes with it.
// RUN: instr-cc -O1 %s -o program
// RUN: for size in 0 256K; do rm -rf trace && instr run -o trace --functions all --max-size $size ./program \
// RUN:   && %expect hotspots trace -- "[t['thread'] for t in threads if t['name'] == 'latecomer'] == [1]" "row(name='late')['calls'] == 1" \
// RUN:   && for view in summary calltree source locks concurrency waitstates critical-path efficiency stacks; do instr report $view trace || exit 1; done \
// RUN:   && instr report trace --format html -o page.html && instr export --force --format folded -o stacks trace || exit 1; done > output
#define _GNU_SOURCE
#include "Burn.h"
#include "Keep.h"

#include <pthread.h>

LEAF(leaf)

KEEP void *late(void *Unused) {
  pthread_setname_np(pthread_self(), "latecomer");
  burn(100);
  return Unused;
}

int main(void) {
  for (int I = 0; I < 500000; ++I)
    leaf();
  pthread_t Thread = 0;
  pthread_create(&Thread, 0, late, 0);
  return pthread_join(Thread, 0);
}
