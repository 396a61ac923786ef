// The demangler runs on a stack of its own, and leaves C's names alone.
// RUN: echo 'SCOREP_REGION_NAMES_BEGIN EXCLUDE solver::* float' > filter
// RUN: instr-c++ -O1 %s -o program && instr run -o trace --filter filter ./program && %paths trace | FileCheck %s
// CHECK:      main: 1
// CHECK-NEXT: main > f: 1
// CHECK-NEXT: note: {{.*}}filter
#include "Keep.h"

LEAF(f)

namespace solver {
[[gnu::noinline]] void step(int) {
  f();
  TOUCH();
}
} // namespace solver

int main() { solver::step(1); }
