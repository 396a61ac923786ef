// The second thread of rank 1 writes through a null pointer.
#include <mpi.h>
#include <pthread.h>

static void store(volatile int *Cell) {
  const int Value = 7;
  *Cell = Value; // the faulting line
}

static void *update(void *Cell) {
  int Own;
  store(&Own);
  store(Cell); // the calling line
  return 0;
}

int main(void) {
  int Provided, Rank;
  MPI_Init_thread(0, 0, MPI_THREAD_FUNNELED, &Provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &Rank);
  MPI_Barrier(MPI_COMM_WORLD);
  if (Rank == 1) {
    pthread_t Other;
    pthread_create(&Other, 0, update, 0);
    pthread_join(Other, 0);
  }
  MPI_Barrier(MPI_COMM_WORLD); // the stuck line
  return MPI_Finalize();
}
