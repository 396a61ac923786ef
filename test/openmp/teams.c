// A team's records, and the tasks that run in the barrier that ends its region.
// RUN: %faithful clang -O2 -fopenmp %s | FileCheck %s --check-prefix=TASKS
// TASKS: !$omp task @teams.c:{{[0-9]+}} > work: {{[1-9]}}
// RUN: instr report hotspots trace --format csv | cut -d, -f1,5 | grep -x work,40
// RUN: instr dump trace > dump && for member in 0 1 2; do grep -c "team-begin team=0 member=$member" dump | grep -x 1 || exit 1; done
// RUN: grep ' 0\.0 ' dump | FileCheck %s
// CHECK:      fork team=0 level=1
// CHECK-NEXT: team-begin team=0 member=0
// CHECK-NEXT: enter !$omp parallel @teams.c
// CHECK:      exit !$omp implicit barrier @teams.c
// CHECK-NEXT: exit !$omp parallel @teams.c
// CHECK-NEXT: team-end team=0
// CHECK-NEXT: join team=0 size=3
// Every member leaves the barrier when the region ends.
// RUN: grep 'exit !$omp implicit barrier' dump | cut -d' ' -f1 | uniq -c | grep -c '^ *3 ' | grep -x 1
//
// A region that is killed is closed in the export, and a worker's stack has its path.
// RUN: rm -rf trace && exits 137 instr run -o trace ./program kill && instr export -o otf2 trace && %otf2 otf2/traces.otf2
// RUN: instr report stacks trace --format csv | grep '^0,2,"main;!$omp parallel @teams.c'
#include "Keep.h"

#include <signal.h>

LEAF(work)

int main(int Count, char **Arguments) {
  (void)Arguments;
#pragma omp parallel num_threads(3)
  {
#pragma omp barrier
#pragma omp master
    for (int I = 0; I < 40; ++I) {
      if (Count > 1)
        raise(SIGKILL);
#pragma omp task
      work();
    }
  }
  return 0;
}
