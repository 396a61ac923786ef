// Rank 0 is late for rank 1, whose threads then fight over a lock.
#include <instr/instr.h>
#include <mpi.h>
#include <pthread.h>
#include <time.h>

static pthread_mutex_t Ledger = PTHREAD_MUTEX_INITIALIZER;

static void spin(long Milliseconds) {
  struct timespec Start, Now;
  clock_gettime(CLOCK_MONOTONIC, &Start);
  do {
    for (volatile int Turn = 0; Turn < 100000; ++Turn) {
    }
    clock_gettime(CLOCK_MONOTONIC, &Now);
  } while ((Now.tv_sec - Start.tv_sec) * 1000000000 + Now.tv_nsec - Start.tv_nsec < Milliseconds * 1000000);
}

static void prepare(void) { spin(600); }

/// Its levels push the next rank's rows down the timeline.
static void nest(int Levels) { Levels > 1 ? nest(Levels - 1) : (void)0; }

static void *book(void *Unused) {
  for (int I = 0; I < 3; ++I) {
    pthread_mutex_lock(&Ledger); // the contended line
    spin(30);
    pthread_mutex_unlock(&Ledger);
  }
  return Unused;
}

int main(void) {
  int Provided, Rank, Data[25] = {0};
  MPI_Init_thread(0, 0, MPI_THREAD_FUNNELED, &Provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &Rank);
  if (Rank == 0) {
    prepare();
    MPI_Send(Data, 25, MPI_INT, 1, 42, MPI_COMM_WORLD);
    nest(8);
  } else {
    MPI_Recv(Data, 25, MPI_INT, 0, 42, MPI_COMM_WORLD, MPI_STATUS_IGNORE); // the late line
    pthread_t Other;
    pthread_create(&Other, 0, book, 0);
    book(0);
    pthread_join(Other, 0);
  }
#pragma omp parallel num_threads(1)
  for (int I = 0; I < 7; ++I)
#pragma omp task
    INSTR_VALUE("residual", I);
  return MPI_Finalize();
}
