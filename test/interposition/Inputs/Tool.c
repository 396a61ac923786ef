// Another PMPI tool. Its own MPI calls are not the program's.
#include <mpi.h>
#include <stdio.h>
int MPI_Barrier(MPI_Comm Comm) {
  int Value = 0;
  puts("tool");
  MPI_Bcast(&Value, 1, MPI_INT, 0, Comm);
  return PMPI_Barrier(Comm);
}
