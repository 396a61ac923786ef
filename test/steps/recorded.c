// `iterations` on a real run, with the functions recorded and without.
// REQUIRES: openmpi
// RUN: instr-mpicc -O1 -fopenmp %s -o program && %record mpirun -np 2 --bind-to none ./program
// RUN: %expect iterations trace -- 'run["steps"] == 24' \
// RUN:   '[row(index=9)[key] for key in ("outlier", "function", "rank")] == [True, "checkpoint", 1]'
// RUN: %expect iterations trace --function cycle -- 'run["steps"] == 24 and row(index=9)["outlier"]'
// RUN: cmp <(instr report iterations trace --format json) <(timeout 60 mpirun -np 2 instr report iterations trace --format json)
// RUN: mpicc -O1 -fopenmp -DPLAIN %s -o plain && instr run -o plain.trace mpirun -np 2 --bind-to none ./plain
// RUN: %expect iterations plain.trace -- 'run["steps"] == 24 and row(index=9)["rank"] == 1'
#include <mpi.h>
#include <unistd.h>
#ifdef PLAIN
#define INSTR_BEGIN(Name)
#define INSTR_END(Name)
#else
#include <instr/instr.h>
#endif

__attribute__((noinline)) void relax(void) {
#pragma omp parallel num_threads(2)
  usleep(2000);
}

__attribute__((noinline)) void checkpoint(void) { usleep(600000); }

int main(void) {
  int Provided, Rank, Sum;
  MPI_Init_thread(0, 0, MPI_THREAD_FUNNELED, &Provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &Rank);
  for (int Step = 0; Step < 24; ++Step) {
    INSTR_BEGIN("cycle");
    relax();
    if (Step == 9 && Rank == 1)
      checkpoint();
    MPI_Allreduce(&Rank, &Sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    INSTR_END("cycle");
  }
  return MPI_Finalize();
}
