// Collectives, and peers on communicators other than the world.
// REQUIRES: openmpi
// RUN: OMPI_CC=clang %faithful mpicc.openmpi -O2 %s --run mpirun.openmpi -np 3 {} | grep 'consistent and whole'
// RUN: instr dump trace --rank 2 | grep ' collective ' | FileCheck %s
// CHECK:      operation=barrier comm=world sent=0 received=0
// CHECK-NEXT: operation=bcast comm=world root=1 sent=0 received=16
// CHECK-NEXT: operation=reduce comm=world root=2 sent=8 received=8
// CHECK-NEXT: operation=allreduce comm=world sent=12 received=12
// RUN: instr report messages trace --format csv | sort | FileCheck %s --check-prefix=PAIRS
// PAIRS:      0,2,1,12
// PAIRS-NEXT: 1,1,1,4
// PAIRS-NEXT: 2,1,200,800
// RUN: instr export -o otf2 trace && %otf2 otf2/traces.otf2
// Each of the 200 is one communicator, not one for each of its ranks.
// RUN: otf2-print -G otf2/traces.otf2 | grep -c '^COMM .*Parent: "MPI_COMM_WORLD"' | grep -x 202
#include <mpi.h>
#include <stddef.h>

#define WORLD MPI_COMM_WORLD

int main(void) {
  MPI_Init(NULL, NULL);
  int Rank = 0, In[4] = {0}, Out[4];
  MPI_Comm_rank(WORLD, &Rank);
  MPI_Barrier(WORLD);
  MPI_Bcast(In, 4, MPI_INT, 1, WORLD);
  MPI_Reduce(In, Out, 2, MPI_INT, MPI_SUM, 2, WORLD);
  MPI_Allreduce(MPI_IN_PLACE, In, 3, MPI_INT, MPI_SUM, WORLD);

  // The same handle comes back each time.
  for (int Round = 0; Round < 200; ++Round) {
    MPI_Comm Reversed;
    MPI_Comm_split(WORLD, Rank ? 0 : MPI_UNDEFINED, -Rank, &Reversed);
    if (Rank == 2)
      MPI_Send(In, 1, MPI_INT, 1, 0, Reversed);
    if (Rank == 1)
      MPI_Recv(In, 1, MPI_INT, 0, 0, Reversed, MPI_STATUS_IGNORE);
    if (Rank)
      MPI_Comm_free(&Reversed);
  }

  MPI_Comm Side, Across;
  MPI_Comm_split(WORLD, Rank > 0, 0, &Side);
  MPI_Intercomm_create(Side, 0, WORLD, Rank == 0, 5, &Across);
  if (Rank == 0)
    MPI_Send(In, 3, MPI_INT, 1, 0, Across);
  if (Rank == 2)
    MPI_Recv(In, 3, MPI_INT, 0, 0, Across, MPI_STATUS_IGNORE);
  if (Rank == 1)
    MPI_Sendrecv(In, 1, MPI_INT, 0, 0, Out, 1, MPI_INT, 0, 0, MPI_COMM_SELF,
                 MPI_STATUS_IGNORE);
  MPI_Finalize();
  return 0;
}
