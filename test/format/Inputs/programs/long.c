// Has more events than the least --max-size keeps. With an argument, it is a short MPI job.
#include <instr/instr.h>
#include <mpi.h>

void step(int Number) {
  for (int I = 0; I < 20; ++I)
    INSTR_VALUE("residual", -1.0 / (1 + I + Number));
}

int main(int Count, char **Arguments) {
  for (int I = 0; I < (Count > 1 ? 5 : 1300); ++I)
    step(I);
  if (Count == 1)
    return 0;
  int Rank, Value = 0;
  MPI_Init(0, 0);
  MPI_Comm_rank(MPI_COMM_WORLD, &Rank);
  for (int I = 0; I < 3; ++I) {
#pragma omp parallel for num_threads(2) schedule(dynamic)
    for (int J = 0; J < 4; ++J)
      step(J);
    MPI_Sendrecv_replace(&Value, 1, MPI_INT, 1 - Rank, I, 1 - Rank, I, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Barrier(MPI_COMM_WORLD);
  }
  return MPI_Finalize();
}
