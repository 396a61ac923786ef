// <instr/instr.h> needs no library, in C and C++, whatever builds it.
// RUN: for how in "clang++ -O2" "clang++ -O0 -no-pie -fno-pie" "g++ -O2 -no-pie -fno-pie" "gcc -x c -std=c99 -pedantic -Werror"; do \
// RUN:   %faithful $how -I%build/include %s | FileCheck %s || exit 1; done
// RUN: instr report counters trace | FileCheck %s --check-prefix=VALUES
// RUN: instr export -o otf2 trace && %otf2 otf2/traces.otf2 && otf2-print otf2/traces.otf2 | grep -c 'METRIC.*residual' | grep -x 3
// CHECK-DAG: main > step 0 > work: 1
// CHECK-DAG: main > step 2 > work: 1
// A range may outlive the function that begins it, and ranges may overlap.
// CHECK-DAG: main > setUp > first: 1
// CHECK-DAG: main > first > second > work: 1
// CHECK-DAG: main > second > work: 1
// CHECK-DAG: main > late: 1
// CHECK-NOT: hidden
// CHECK:     while recording was paused
// VALUES:    residual 3 -0.5 0.5 1.5 1.5
//
// The wrappers find the header. A paused run has only what follows the resumption.
// RUN: instr-c++ -O2 %s -o program && instr-c++ -M %s | grep instr/instr.h
// RUN: instr run --paused -o paused ./program && %paths paused | FileCheck %s --check-prefix=PAUSED
// PAUSED:      consistent and whole
// PAUSED-NEXT: late: 1
// PAUSED-NEXT: scope: 1
// PAUSED-NEXT: scope > work: 1
// PAUSED-NEXT: note: {{.*}} paused
#include "Keep.h"

#include <instr/instr.h>
#include <stdio.h>

LEAF(work)
LEAF(hidden)
LEAF(late)

KEEP void setUp(void) {
  INSTR_BEGIN("first");
  TOUCH();
}

int main(void) {
  for (int Step = 0; Step < 3; ++Step) {
    char Name[32];
    snprintf(Name, sizeof Name, "step %d", Step);
    INSTR_BEGIN(Name);
    work();
    INSTR_VALUE("residual", Step - 0.5);
    INSTR_END(Name);
  }
  setUp();
  INSTR_BEGIN("second");
  work();
  INSTR_END("first");
  work();
  INSTR_END("second");
  INSTR_END("never begun");
  INSTR_PAUSE();
  INSTR_BEGIN("hidden");
  hidden();
  INSTR_RESUME();
  late();
  INSTR_END("hidden");
#ifdef __cplusplus
  INSTR_SCOPE("scope");
#endif
  work();
  return 0;
}
