// Two hosts whose clocks are seconds apart and drift: every rank is recorded, and no
// receive precedes its send.
// REQUIRES: openmpi, netns
// RUN: instr-mpicc -O2 %s -o program && gcc -shared -fPIC %S/Inputs/Skew.c -o skew.so
// RUN: export LD_PRELOAD=$PWD/skew.so SECOND_PRELOAD=$PWD/skew.so
// RUN: two-hosts instr run -o outside -- mpirun.openmpi -x HOME -H first,second ./program
// RUN: OMPI_MCA_mca_base_env_list=HOME two-hosts instr run -o listed -- mpirun.openmpi -H first,second ./program
// RUN: two-hosts mpirun.openmpi -H first,second instr run -o inside -- ./program
// RUN: unset LD_PRELOAD
// RUN: for trace in outside listed inside; do instr report $trace | FileCheck %s && instr export -o $trace.otf2 $trace \
// RUN:   && otf2-print $trace.otf2/traces.otf2 | awk '/^MPI_SEND/ { ++ahead } /^MPI_RECV/ { if (--ahead < 0) exit 1; ++n } END { exit ahead || n != 100 }' \
// RUN:   && instr dump $trace | sort -n | awk '/ send comm/ { ++ahead } / receive comm/ { if (--ahead < 0) exit 1 }' || exit 1; done
// CHECK: 2 ranks with 2 threads on 2 hosts
// CHECK: clocks were aligned by their messages, to within
// CHECK-NOT: did not drift evenly
#include <mpi.h>
#include <unistd.h>

int main(void) {
  MPI_Init(NULL, NULL);
  int Rank = 0, Ball = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &Rank);
  // Over these 2.5 s the drift comes to 125 us.
  for (int Turn = 0; Turn < 100; ++Turn)
    if (Turn % 2 == Rank) {
      usleep(25000);
      MPI_Send(&Ball, 1, MPI_INT, 1 - Rank, 0, MPI_COMM_WORLD);
    } else {
      MPI_Recv(&Ball, 1, MPI_INT, 1 - Rank, 0, MPI_COMM_WORLD,
               MPI_STATUS_IGNORE);
    }
  MPI_Finalize();
  return 0;
}
