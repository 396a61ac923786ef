// Where the kernel lists the generic timer, that is the clock, scaled to between
// 1 and 2 GHz. runtime/times.c checks the times that come of it.
// RUN: clang %s -o program && instr run ./program | grep -x 'counter 1, gigahertz 1'
// RUN: instr run --clock monotonic ./program | grep '^counter 0'
#include <dlfcn.h>
#include <stdio.h>

int main(void) {
  const char *Counts = dlsym(RTLD_DEFAULT, "_ZN5instr2rt12CountsCyclesE");
  const unsigned *Shift =
      dlsym(RTLD_DEFAULT, "_ZN5instr2rt4arch12CounterShiftE");
  unsigned long Hertz = 0;
  __asm__("mrs %0, cntfrq_el0" : "=r"(Hertz));
  printf("counter %d, gigahertz %lu\n", *Counts,
         (Hertz << *Shift) / 1000000000);
  return 0;
}
