// What recording adds to a halo exchange: MPI_Irecv, MPI_Isend and MPI_Waitall
// of 8 bytes on each of two ranks. Its rounds and output are like Message.c's.
#include <dlfcn.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

#define EXCHANGE(Receive, Send, Wait)                                          \
  for (long I = 0; I < Trips; ++I) {                                           \
    MPI_Request Both[2];                                                       \
    Receive(&In, 1, MPI_DOUBLE, 1 - Rank, 0, MPI_COMM_WORLD, &Both[0]);        \
    Send(&Out, 1, MPI_DOUBLE, 1 - Rank, 0, MPI_COMM_WORLD, &Both[1]);          \
    Wait(2, Both, MPI_STATUSES_IGNORE);                                        \
  }

int main(int Count, char **Arguments) {
  if (Count != 3)
    return 2;
  const long Rounds = strtol(Arguments[1], NULL, 10);
  const long Trips = strtol(Arguments[2], NULL, 10);
  int Rank = 0;
  double In = 0, Out = 0;
  void *Library = dlopen("libmpi.so", RTLD_LAZY);
  __typeof__(MPI_Irecv) *PlainReceive = dlsym(Library, "PMPI_Irecv");
  __typeof__(MPI_Isend) *PlainSend = dlsym(Library, "PMPI_Isend");
  __typeof__(MPI_Waitall) *PlainWait = dlsym(Library, "PMPI_Waitall");
  if (!Library || !PlainReceive || !PlainSend || !PlainWait)
    return 1;
  MPI_Init(NULL, NULL);
  MPI_Comm_rank(MPI_COMM_WORLD, &Rank);
  for (long Round = 0; Round < Rounds; ++Round) {
    const double Start = MPI_Wtime();
    for (long I = 0; I < Trips; ++I)
      __asm__ volatile("rdtsc; rdtsc" ::: "rax", "rdx");
    const double Floor = MPI_Wtime() - Start;
    MPI_Barrier(MPI_COMM_WORLD);
    const double Before = MPI_Wtime();
    EXCHANGE(PlainReceive, PlainSend, PlainWait)
    const double Between = MPI_Wtime();
    EXCHANGE(MPI_Irecv, MPI_Isend, MPI_Waitall)
    const double Added = (MPI_Wtime() - Between) - (Between - Before);
    if (Rank == 0)
      printf("%f %f\n", 1e9 * Floor / (double)Trips,
             1e9 * Added / (double)Trips);
  }
  MPI_Finalize();
  return 0;
}
