// Three findings with different ranks and causes, two of which wait on one line.
// Sleeps stand for the work, so that a busy machine changes little.
#include <mpi.h>
#include <omp.h>
#include <unistd.h>

static void readInput(void) { usleep(200000); }
static void assemble(void) { usleep(70000); }
static void factorise(void) { usleep(80000); }
static void refine(void) { usleep(900000); }

static void receive(int From) {
  int Data;
  MPI_Recv(&Data, 1, MPI_INT, From, 7, MPI_COMM_WORLD, MPI_STATUS_IGNORE); // the shared line
}
static void send(int To) { MPI_Send(&To, 1, MPI_INT, To, 7, MPI_COMM_WORLD); }

int main(void) {
  int Provided, Rank;
  MPI_Init_thread(0, 0, MPI_THREAD_FUNNELED, &Provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &Rank);
  // Rank 1's longest wait is its first, which has a cause of its own.
  for (int Step = 0; Step < 9; ++Step) {
    if (Rank == 1) {
      receive(0);
      continue;
    }
    Step ? assemble() : readInput();
    send(1);
  }
  for (int Step = 0; Step < 8; ++Step) {
    if (Rank == 0) {
      receive(1);
      continue;
    }
    factorise();
    send(0);
  }
#pragma omp parallel num_threads(2)
  usleep(1000);
#pragma omp parallel num_threads(2) // the uneven region
  if (omp_get_thread_num() == 1)
    refine();
  return MPI_Finalize();
}
