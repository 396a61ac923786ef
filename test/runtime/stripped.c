// GCC's functions in a stripped program are named once its debug file is found.
// RUN: instr wrap gcc -O2 -Wl,--build-id %s -o program && mkdir debug && cp program debug/program.debug && strip program
// RUN: %record ./program && %paths trace | grep '^program+0x.* > program+0x.*: 1'
// RUN: %paths trace --search-dir debug | grep -x 'main > work: 1'
#include "Keep.h"

LEAF(work)

int main(void) {
  work();
  return 0;
}
