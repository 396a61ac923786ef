// Each flow joins a send to the receive that MPI gave it, whatever the order of completion. Every
// message has a size of its own, by which the two ends are compared.
// REQUIRES: openmpi, protoc
// RUN: instr-mpicc %s -o program && %record mpirun -np 3 ./program
// RUN: %perfetto trace -- 'sorted(a.args["bytes"] for a, b in flows) == list(range(1, 14))' \
// RUN:   'all(a.args["bytes"] == b.args["bytes"] and a.args["tag"] == b.args["tag"] for a, b in flows)' \
// RUN:   'all(a.where == "%%d.0" %% b.args["peer"] and b.where == "%%d.0" %% a.args["peer"] for a, b in flows)' \
// RUN:   '[s.args["operation"] for s in slices if s.name == "MPI_Bcast"] == ["bcast"] * 3' \
// RUN:   '{(s.category, s.line) for s in slices if s.name == "MPI_Init"} == {("mpi", 34)}'
// RUN: %perfetto trace --rank 0,2 -- '[a.args["bytes"] for a, b in flows] == [13]'
#include <mpi.h>

static char Data[8][16];

static void sendOf(int Size, int Tag) {
  MPI_Send(Data, Size, MPI_CHAR, 0, Tag, MPI_COMM_WORLD);
}

static void post(int Slot, int From, int Tag, MPI_Request *Requests) {
  MPI_Irecv(Data[Slot], 16, MPI_CHAR, From, Tag, MPI_COMM_WORLD,
            &Requests[Slot]);
}

static void receive(int From, int Tag) {
  MPI_Recv(Data[7], 16, MPI_CHAR, From, Tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void waitBackwards(int Count, MPI_Request *Requests) {
  while (Count--)
    MPI_Wait(&Requests[Count], MPI_STATUS_IGNORE);
}

int main(void) {
  MPI_Init(0, 0);
  int Rank = 0;
  MPI_Request Requests[4];
  MPI_Comm_rank(MPI_COMM_WORLD, &Rank);
  if (Rank == 0) {
    post(0, 1, 0, Requests);
    MPI_Cancel(&Requests[0]);
    waitBackwards(1, Requests);
  }
  MPI_Bcast(Data, 1, MPI_CHAR, 0, MPI_COMM_WORLD);
  if (Rank == 0) {
    for (int Slot = 0; Slot < 3; ++Slot)
      post(Slot, 1, 0, Requests);
    receive(1, 0);
    waitBackwards(3, Requests);
    // Until a wildcard completes, nobody knows whose turn it has taken.
    post(0, MPI_ANY_SOURCE, 1, Requests);
    post(1, 1, MPI_ANY_TAG, Requests);
    post(2, 1, MPI_ANY_TAG, Requests);
    post(3, 1, 1, Requests);
    waitBackwards(4, Requests);
    for (int I = 0; I < 4; ++I)
      receive(1, 3);
    receive(2, 3);
  } else if (Rank == 1) {
    for (int Size = 1; Size <= 8; ++Size)
      sendOf(Size, Size <= 4 ? 0 : Size == 6 ? 2 : 1);
    for (int Slot = 0; Slot < 3; ++Slot)
      MPI_Isend(Data, 9 + Slot, MPI_CHAR, 0, 3, MPI_COMM_WORLD,
                &Requests[Slot]);
    sendOf(12, 3);
    MPI_Request_free(&Requests[2]);
    waitBackwards(2, Requests);
  } else {
    sendOf(13, 3);
  }
  return MPI_Finalize();
}
