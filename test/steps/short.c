// Steps of a few nanoseconds: no jitter is an outlier, and where overhead control ends their
// recording, the rest of the loop does not pass for the shutdown.
// RUN: instr-cc -O1 %s -o program && %record ./program 2000
// RUN: %expect iterations trace --function step -- 'run["steps"] == 2000' 'all(r["time_s"] > 1e-5 for r in outliers)'
// RUN: instr run -o off ./program 5000000
// RUN: %expect iterations off --function step -- '0 < run["steps"] < 1000000' '"shutdown_s" not in run' 'any("only the first steps" in note for note in notes)'
// RUN: %expect summary off -- '"shutdown_s" not in run'
#include <stdlib.h>

static volatile int Sink;

__attribute__((noinline)) void step(int Length) {
  while (Length--)
    ++Sink;
}

int main(int Count, char **Arguments) {
  for (long Step = strtol(Arguments[Count - 1], 0, 10); Step; --Step)
    step(Step % 7 ? 1 : 50);
}
