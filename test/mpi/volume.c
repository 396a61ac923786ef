// Polls and cheap calls stay small in the trace, MPI_Pcontrol pauses functions, and
// ten million requests take no memory.
// REQUIRES: long, openmpi
// RUN: instr-mpicc -O2 %s -o program && instr run -o trace mpirun.openmpi -np 1 ./program
// RUN: instr report hotspots trace --format csv | cut -d, -f1,5,10 | FileCheck %s
// CHECK-DAG: MPI_Iprobe,2000000,false
// CHECK-DAG: MPI_Wtime,{{[0-9]+}},true
// CHECK-DAG: step,2,false
// RUN: test $(cat trace/process-*/* | wc -c) -le 1500000 && instr report trace | grep "recording was paused"
// RUN: rm -r trace && instr run -o trace mpirun.openmpi -np 1 ./program requests
// RUN: instr report messages trace --format csv | grep -x 0,0,5000000,20000000 && rm -r trace
#include "Keep.h"

#include <mpi.h>
#include <sys/resource.h>

LEAF(step)

static long peakKilobytes(void) {
  struct rusage Usage;
  getrusage(RUSAGE_SELF, &Usage);
  return Usage.ru_maxrss;
}

static void exchange(long Times) {
  MPI_Request Both[2];
  for (int Values[2] = {0}; Times--;) {
    MPI_Irecv(&Values[0], 1, MPI_INT, 0, 0, MPI_COMM_WORLD, &Both[0]);
    MPI_Isend(&Values[1], 1, MPI_INT, 0, 0, MPI_COMM_WORLD, &Both[1]);
    MPI_Waitall(2, Both, MPI_STATUSES_IGNORE);
  }
}

int main(int Count, char **Arguments) {
  MPI_Init(&Count, &Arguments);
  long Growth = 0;
  if (Count > 1) {
    exchange(100000);
    const long Before = peakKilobytes();
    exchange(4900000);
    Growth = peakKilobytes() - Before;
  } else {
    for (int Level = 1; Level <= 3; ++Level) {
      MPI_Pcontrol(Level % 2);
      step();
    }
    for (int I = 0, Found = 0; I < 2000000; ++I)
      MPI_Iprobe(0, 0, MPI_COMM_WORLD, &Found, MPI_STATUS_IGNORE);
    for (int I = 0; I < 2000000; ++I)
      MPI_Wtime();
  }
  MPI_Finalize();
  return Growth > 512;
}
