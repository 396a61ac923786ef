// Lets XRay record the messages of Message.c. It knows nothing of MPI, so it
// gets functions to instrument, and records only their entries and exits.
#include <mpi.h>

void startXRay(void);
void flushXRay(void);

// NOLINTBEGIN(*-parameter-name): each MPI has its own.
__attribute__((xray_always_instrument)) int
MPI_Send(const void *Buffer, int Count, MPI_Datatype Type, int Peer, int Tag,
         MPI_Comm Communicator) {
  const volatile int Result = // Or XRay would log the exit before the call.
      PMPI_Send(Buffer, Count, Type, Peer, Tag, Communicator);
  return Result;
}

__attribute__((xray_always_instrument)) int
MPI_Recv(void *Buffer, int Count, MPI_Datatype Type, int Peer, int Tag,
         MPI_Comm Communicator, MPI_Status *Status) {
  const volatile int Result =
      PMPI_Recv(Buffer, Count, Type, Peer, Tag, Communicator, Status);
  return Result;
}

__attribute__((xray_never_instrument)) int MPI_Init(int *Count,
                                                    char ***Arguments) {
  startXRay();
  return PMPI_Init(Count, Arguments);
}

__attribute__((xray_never_instrument)) int MPI_Finalize(void) {
  flushXRay();
  return PMPI_Finalize();
}
// NOLINTEND(*-parameter-name)
