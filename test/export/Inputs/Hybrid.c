// Ranks in a ring, with teams, tasks, a lock and a value.
#include <instr/instr.h>
#include <mpi.h>
#include <unistd.h>

static void rest(void) { usleep(500); }

int main(void) {
  int Provided, Rank, Size, Token = 0;
  MPI_Init_thread(0, 0, MPI_THREAD_FUNNELED, &Provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &Rank);
  MPI_Comm_size(MPI_COMM_WORLD, &Size);
  for (int Step = 0; Step < 4; ++Step) {
#pragma omp parallel num_threads(2)
    {
#pragma omp critical
      rest();
#pragma omp single
      for (int I = 0; I < 6; ++I)
#pragma omp task
        rest();
    }
    INSTR_VALUE("step", Step + 0.5);
    MPI_Sendrecv_replace(&Token, 1, MPI_INT, (Rank + 1) % Size, 0, MPI_ANY_SOURCE, 0,
                         MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  }
  return MPI_Finalize();
}
