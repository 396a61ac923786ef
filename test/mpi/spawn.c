// Spawned processes join the trace, and their messages are matched.
// REQUIRES: openmpi
// RUN: instr-mpicc -O2 %s -o program && export OMPI_MCA_btl=self,tcp OMPI_MCA_btl_tcp_if_include=lo \
// RUN:   && %record mpirun.openmpi -np 2 ./program
// RUN: instr report messages trace --format csv | sort | FileCheck %s
// CHECK:      1,3,1,4
// CHECK-NEXT: 2,0,1,8
// RUN: %paths trace && instr export -o otf2 trace && %otf2 otf2/traces.otf2
#include <mpi.h>

int main(int Count, char **Arguments) {
  MPI_Init(&Count, &Arguments);
  MPI_Comm Across, Merged;
  MPI_Comm_get_parent(&Across);
  const int IsChild = Across != MPI_COMM_NULL;
  if (!IsChild)
    MPI_Comm_spawn(Arguments[0], MPI_ARGV_NULL, 2, MPI_INFO_NULL, 0,
                   MPI_COMM_WORLD, &Across, MPI_ERRCODES_IGNORE);
  int Rank = 0, Data[2] = {0};
  MPI_Intercomm_merge(Across, IsChild, &Merged);
  MPI_Comm_rank(Merged, &Rank);
  if (Rank == 1)
    MPI_Send(Data, 1, MPI_INT, 1, 0, Across);
  if (Rank == 3)
    MPI_Recv(Data, 1, MPI_INT, 1, 0, Across, MPI_STATUS_IGNORE);
  if (Rank == 2)
    MPI_Send(Data, 2, MPI_INT, 0, 0, Merged);
  if (Rank == 0)
    MPI_Recv(Data, 2, MPI_INT, 2, 0, Merged, MPI_STATUS_IGNORE);
  MPI_Comm_free(&Merged);
  MPI_Comm_disconnect(&Across);
  MPI_Finalize();
  return 0;
}
