// MPI_THREAD_MULTIPLE: four threads a rank, each counted on its own.
// REQUIRES: openmpi
// RUN: instr-mpicc -O2 -pthread %s -o program && %record mpirun.openmpi --bind-to none -np 2 ./program
// RUN: for thread in 1 2 3 4; do instr report messages trace --thread $thread --format csv | grep -x 0,1,5000,20000 \
// RUN:   && instr dump trace --rank 1 --thread $thread | grep -c ' receive ' | grep -x 5000 || exit 1; done
#include <mpi.h>
#include <pthread.h>

static int Rank;

static void *exchange(void *Tag) {
  for (int I = 0, Value = 0; I < 5000; ++I) {
    MPI_Request Request;
    if (Rank == 0)
      MPI_Isend(&Value, 1, MPI_INT, 1, *(int *)Tag, MPI_COMM_WORLD, &Request);
    else
      MPI_Irecv(&Value, 1, MPI_INT, 0, *(int *)Tag, MPI_COMM_WORLD, &Request);
    MPI_Wait(&Request, MPI_STATUS_IGNORE);
  }
  return NULL;
}

int main(void) {
  int Provided = 0, Tags[] = {0, 1, 2, 3};
  MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &Provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &Rank);
  pthread_t Threads[4];
  for (int I = 0; I < 4; ++I)
    pthread_create(&Threads[I], NULL, exchange, &Tags[I]);
  for (int I = 0; I < 4; ++I)
    pthread_join(Threads[I], NULL);
  MPI_Finalize();
  return Provided != MPI_THREAD_MULTIPLE;
}
