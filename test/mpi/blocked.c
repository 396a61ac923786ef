// `stacks` names just what each kind of blocked call waits for.
// REQUIRES: openmpi
// RUN: instr-mpicc -O1 %s -o program && not instr run -o trace -- mpirun -np 4 ./program
// RUN: instr report stacks trace | FileCheck %s
// CHECK:      Blocked in MPI
// CHECK:      0 0 MPI_Wait a message 1 2 MPI_COMM_WORLD
// CHECK-NEXT: 1 0 MPI_Sendrecv its receiver 2 5 MPI_COMM_WORLD
// CHECK-NEXT: 2 0 MPI_Comm_dup a collective MPI_COMM_WORLD
// CHECK-NEXT: 3 0 MPI_Win_fence a collective window
#include <mpi.h>
#include <unistd.h>

int main(void) {
  static char Large[1 << 20];
  int Rank = 0;
  MPI_Win Window;
  MPI_Comm Copy;
  MPI_Request Requests[2];
  MPI_Init(0, 0);
  MPI_Comm_rank(MPI_COMM_WORLD, &Rank);
  void *Base = 0;
  MPI_Win_allocate(8, 1, MPI_INFO_NULL, MPI_COMM_WORLD, (void *)&Base, &Window);
  alarm(2);
  for (int I = 0; Rank == 0 && I < 2; ++I)
    MPI_Irecv(Large + I, 1, MPI_CHAR, 1, I + 1, MPI_COMM_WORLD, Requests + I);
  if (Rank == 0)
    MPI_Wait(Requests + 1, MPI_STATUS_IGNORE);
  if (Rank == 1)
    MPI_Sendrecv(Large, sizeof Large, MPI_CHAR, 2, 5, 0, 0, MPI_CHAR,
                 MPI_PROC_NULL, 6, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  if (Rank == 2)
    MPI_Comm_dup(MPI_COMM_WORLD, &Copy);
  MPI_Win_fence(0, Window);
  return 0;
}
