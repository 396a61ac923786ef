// What recording adds to a message. Two ranks play ping-pong with 8 bytes, in
// alternating rounds through PMPI, which is not recorded, and through MPI.
// Prints for each round the nanoseconds of two clock reads, and those added one
// way.
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

// The calls must be direct, as they are in a program.
#define PLAY(Send, Receive)                                                    \
  for (long I = 0; I < Trips; ++I) {                                           \
    if (Rank == 0)                                                             \
      Send(&Ball, 1, MPI_DOUBLE, 1, 0, MPI_COMM_WORLD);                        \
    Receive(&Ball, 1, MPI_DOUBLE, 1 - Rank, 0, MPI_COMM_WORLD,                 \
            MPI_STATUS_IGNORE);                                                \
    if (Rank == 1)                                                             \
      Send(&Ball, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD);                        \
  }

int main(int Count, char **Arguments) {
  if (Count != 3)
    return 2;
  const long Rounds = strtol(Arguments[1], NULL, 10);
  const long Trips = strtol(Arguments[2], NULL, 10);
  int Rank = 0;
  double Ball = 0;
  MPI_Init(NULL, NULL);
  MPI_Comm_rank(MPI_COMM_WORLD, &Rank);
  for (long Round = 0; Round < Rounds; ++Round) {
    const double Start = PMPI_Wtime();
    for (long I = 0; I < Trips; ++I)
      __asm__ volatile("rdtsc; rdtsc" ::: "rax", "rdx");
    const double Floor = PMPI_Wtime() - Start;
    MPI_Barrier(MPI_COMM_WORLD);
    const double Before = PMPI_Wtime();
    PLAY(PMPI_Send, PMPI_Recv)
    const double Between = PMPI_Wtime();
    PLAY(MPI_Send, MPI_Recv)
    const double Added = (PMPI_Wtime() - Between) - (Between - Before);
    if (Rank == 0)
      printf("%f %f\n", 1e9 * Floor / (double)Trips,
             1e9 * Added / 2 / (double)Trips);
  }
  MPI_Finalize();
  return 0;
}
