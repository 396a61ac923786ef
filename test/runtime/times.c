// Reported times agree with the program's own clock, across every size of delta.
// RUN: instr-cc -O2 %s -o program
// RUN: for clock in auto monotonic; do rm -rf trace && instr run -o trace --clock $clock ./program > bounds \
// RUN:   && instr report hotspots trace --format csv | awk -F, 'NR == FNR { low = $1; high = $2; next } \
// RUN:     $1 == "nap" { ok = $4 >= low * 0.999 && $4 <= high * 1.001 } END { exit !ok }' bounds - || exit 1; done
#include "Keep.h"

#include <stdio.h>
#include <time.h>

static double Inside;

__attribute__((no_instrument_function)) static double now(void) {
  struct timespec Time;
  clock_gettime(CLOCK_MONOTONIC, &Time);
  return (double)Time.tv_sec + (double)Time.tv_nsec / 1e9;
}

KEEP void nap(double Seconds) {
  const double Start = now();
  while (now() - Start < Seconds) {
  }
  Inside += now() - Start;
}

int main(void) {
  double Outside = 0;
  for (int Step = 0; Step < 20; ++Step) {
    const double Start = now();
    nap(1e-7 * (1 << Step));
    Outside += now() - Start;
  }
  printf("%.9f,%.9f\n", Inside, Outside);
  return 0;
}
