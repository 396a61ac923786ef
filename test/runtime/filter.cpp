// --filter, on the plugin's functions and on GCC's.
// RUN: printf '%%s\n' SCOREP_REGION_NAMES_BEGIN 'EXCLUDE solver::* # all of it' 'MANGLED _Z6hiddenv' \
// RUN:   'INCLUDE solver::step(int,\ double)' inHeader SCOREP_REGION_NAMES_END \
// RUN:   SCOREP_FILE_NAMES_BEGIN 'EXCLUDE */generated.h' > filter
// RUN: for cxx in clang++ g++; do instr wrap $cxx -O1 %s -o program && rm -rf trace \
// RUN:   && instr run -o trace --filter filter ./program && %paths trace | FileCheck %s || exit 1; done
// CHECK:      main: 1
// CHECK-NEXT: main > solver::step(int, double): 1
// CHECK-NEXT: main > solver::step(int, double) > leaf: 1
// CHECK-NEXT: note: 4 functions were called but excluded by the filter
//
// A mistake is named with its line, before anything runs.
// RUN: printf 'SCOREP_REGION_NAMES_BEGIN\r\n\r\n  main\r\n' > wrong
// RUN: INSTR_FILTER=wrong exits 125 instr run -o never touch ran | FileCheck %s --check-prefix=WRONG
// RUN: exits 125 instr run -o never --filter absent touch ran | grep "cannot read the filter 'absent'"
// RUN: instr run --filter /dev/null ./program 2>&1 | grep 'has no rules'
// RUN: test ! -e never -a ! -e ran
// WRONG: wrong:3: expected INCLUDE or EXCLUDE before 'main'
#include "Keep.h"

LEAF(leaf)
void hidden() { TOUCH(); }

namespace solver {
__attribute__((noinline)) void step(int) {
  leaf();
  TOUCH();
}
__attribute__((noinline)) void step(int X, double) {
  step(X);
  TOUCH();
}
__attribute__((noinline)) void setUp() { TOUCH(); }
} // namespace solver

extern "C" void inHeader();
static void (*volatile Hidden)() = hidden;

int main() {
  solver::setUp();
  solver::step(1, 2);
  Hidden();
  inHeader();
}

// An excluded file beats an included region.
#line 1 "/somewhere/generated.h"
LEAF(inHeader)
