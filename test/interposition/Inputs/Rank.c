#include <mpi.h>
int Members;
void run(void) {
  MPI_Init(0, 0);
  MPI_Comm_size(MPI_COMM_WORLD, &Members);
  MPI_Finalize();
}
