// A slow step leads from its chart to the timeline, and the curves of a scaling study give their values.
// REQUIRES: chromium, long
// RUN: instr-cc -fopenmp %s -o program
// RUN: for n in 1 2 4; do OMP_WAIT_POLICY=passive OMP_NUM_THREADS=$n instr run -o t$n --functions all ./program || exit 1; done
// RUN: instr report iterations t1 --format html -o steps.html && instr scaling t1 t2 t4 --format html -o scaling.html
// RUN: %browse %S/charts.py && %browse %S/../tools/page_text.py steps.html scaling.html
#include <poll.h>

// instr does not see poll, so its time is that of the function, on any machine.
static void checkpoint(void) { poll(0, 0, 500); }

static void step(int Number) {
#pragma omp parallel for
  for (int I = 0; I < 4; ++I)
    poll(0, 0, 10);
  if (Number == 12)
    checkpoint();
}

int main(void) {
  for (int Number = 0; Number < 20; ++Number)
    step(Number);
}
