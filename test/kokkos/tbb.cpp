// Lambdas that are inlined in TBB's templates are functions of their own.
// REQUIRES: tbb
// RUN: g++ -O2 -g %s -ltbb -o app && instr run -o trace --sample 1 -- ./app
// RUN: %expect hotspots trace --top 0 -- 'sorted((each["name"][:6], each["name"][-3:], each["line"] // 5) for each in rows if each["file"] == "%s" and each["cpu_s"] > 0.01) \
// RUN:   == [("main::", "#1}", 3), ("main::", "#2}", 4)]'
// Their lines are 15 to 19 and 20 to 24.

#include <ctime>
#include <tbb/parallel_for.h>

volatile int Sink;

int main() {
  while (clock() < CLOCKS_PER_SEC / 5)
    tbb::parallel_for(0, 100, [](int) {
      for (int I = 0; I < 50000; ++I)
        Sink = I;
    });
  while (clock() < 2 * CLOCKS_PER_SEC / 5)
    tbb::parallel_for(0, 100, [](int) {
      for (int I = 0; I < 50000; ++I)
        Sink = -I;
    });
}
