// What recording adds to 8-byte messages between two ranks, in alternating
// rounds through the library's own functions and through recorded calls. Prints
// for each round the nanoseconds of two clock reads, and those added: to one
// way of a ping-pong, or to an exchange by MPI_Irecv, MPI_Isend and
// MPI_Waitall.
//
//   message ping-pong|exchange ROUNDS TRIPS
#include <dlfcn.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define PLAY(Send, Receive)                                                    \
  for (long I = 0; I < Trips; ++I) {                                           \
    if (Rank == 0)                                                             \
      Send(&Ball, 1, MPI_DOUBLE, 1, 0, MPI_COMM_WORLD);                        \
    Receive(&Ball, 1, MPI_DOUBLE, 1 - Rank, 0, MPI_COMM_WORLD,                 \
            MPI_STATUS_IGNORE);                                                \
    if (Rank == 1)                                                             \
      Send(&Ball, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD);                        \
  }

#define EXCHANGE(Receive, Send, Wait)                                          \
  for (long I = 0; I < Trips; ++I) {                                           \
    MPI_Request Both[2];                                                       \
    Receive(&Halo, 1, MPI_DOUBLE, 1 - Rank, 0, MPI_COMM_WORLD, &Both[0]);      \
    Send(&Ball, 1, MPI_DOUBLE, 1 - Rank, 0, MPI_COMM_WORLD, &Both[1]);         \
    Wait(2, Both, MPI_STATUSES_IGNORE);                                        \
  }

int main(int Count, char **Arguments) {
  if (Count != 4)
    return 2;
  const int Exchanges = strcmp(Arguments[1], "exchange") == 0;
  const long Rounds = strtol(Arguments[2], NULL, 10);
  const long Trips = strtol(Arguments[3], NULL, 10);
  int Rank = 0;
  double Ball = 0, Halo = 0;
  // A lookup in the library itself does not find the interposers.
  void *Library = dlopen("libmpi.so", RTLD_LAZY);
  __typeof__(MPI_Send) *PlainSend = dlsym(Library, "PMPI_Send");
  __typeof__(MPI_Recv) *PlainReceive = dlsym(Library, "PMPI_Recv");
  __typeof__(MPI_Isend) *PlainIsend = dlsym(Library, "PMPI_Isend");
  __typeof__(MPI_Irecv) *PlainIrecv = dlsym(Library, "PMPI_Irecv");
  __typeof__(MPI_Waitall) *PlainWaitall = dlsym(Library, "PMPI_Waitall");
  if (!Library || !PlainSend || !PlainReceive || !PlainIsend || !PlainIrecv ||
      !PlainWaitall)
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
    if (Exchanges) {
      EXCHANGE(PlainIrecv, PlainIsend, PlainWaitall)
    } else {
      PLAY(PlainSend, PlainReceive)
    }
    const double Between = MPI_Wtime();
    if (Exchanges) {
      EXCHANGE(MPI_Irecv, MPI_Isend, MPI_Waitall)
    } else {
      PLAY(MPI_Send, MPI_Recv)
    }
    const double Added = (MPI_Wtime() - Between) - (Between - Before);
    if (Rank == 0)
      printf("%f %f\n", 1e9 * Floor / (double)Trips,
             1e9 * Added / (Exchanges ? 1 : 2) / (double)Trips);
  }
  MPI_Finalize();
  return 0;
}
