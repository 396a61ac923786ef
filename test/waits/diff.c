// `instr diff` names what has changed, also between runs of different sizes, and is a gate for CI.
// REQUIRES: openmpi
// RUN: instr-mpicc -O1 %s -o program
// RUN: instr run -o fast ./program 0 && instr run -o slow ./program 1500 && instr run -o wide mpirun -np 2 ./program 1500
// RUN: instr diff fast slow | FileCheck %s
// CHECK:      Compares fast with slow
// CHECK:      Speed-up 0.
// CHECK:      name before after change
// CHECK-NEXT: usleep {{.*}} +1.{{[4-9]}}
// RUN: instr diff slow wide --format json | FileCheck %s --check-prefix=WIDE
// WIDE-DAG: "scaling_efficiency": 0.
// WIDE-DAG: "after_ranks": 2
// WIDE-DAG: "kind": "wait_at_barrier"
// RUN: instr run -o profile --max-size 0 mpirun -np 2 ./program 1500
// RUN: instr diff wide profile --format json | FileCheck %s --check-prefix=FOLDED --implicit-check-not=wait_at_barrier
// FOLDED-DAG: "after_threads": 2
// FOLDED-DAG: Wait states are not compared
// RUN: instr diff slow fast --fail-above 0 && instr diff slow slow --fail-above 0%%
// RUN: exits 1 instr diff fast slow --fail-above 10 2>&1 | FileCheck %s --check-prefix=GATE
// GATE: the run time has grown by {{.*}}, which is more than 10%
// RUN: exits 134 instr run -o crashed ./program -1
// RUN: exits 1 instr diff slow crashed --fail-above 10 2>&1 | grep 'cut short, so its run time says nothing'
// RUN: exits 2 instr diff fast slow --fail-above much 2>&1 | grep 'expected a percentage'
// RUN: exits 2 instr diff fast 2>&1 | grep 'two traces'
// RUN: exits 1 instr diff fast missing 2>&1 | grep missing
#include <mpi.h>
#include <stdlib.h>
#include <unistd.h>

int main(int Count, char **Arguments) {
  int Rank = 0;
  MPI_Init(&Count, &Arguments);
  MPI_Comm_rank(MPI_COMM_WORLD, &Rank);
  const long Milliseconds = strtol(Arguments[1], 0, 10);
  if (Milliseconds < 0)
    abort();
  if (!Rank)
    usleep(1000 * Milliseconds);
  MPI_Barrier(MPI_COMM_WORLD);
  return MPI_Finalize();
}
