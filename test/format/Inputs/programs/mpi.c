// For two ranks: each kind of MPI's records.
#include <mpi.h>
#include <unistd.h>

int main(void) {
  int Rank, Value = 1, Sum, Flag = 0, Shared[4] = {0};
  MPI_Comm Copy;
  MPI_Request Request;
  MPI_Win Window;
  MPI_File File;
  MPI_Init(0, 0);
  MPI_Comm_rank(MPI_COMM_WORLD, &Rank);
  MPI_Comm_split(MPI_COMM_WORLD, 0, -Rank, &Copy);
  MPI_Comm_set_name(Copy, "reversed");
  MPI_Comm_set_errhandler(Copy, MPI_ERRORS_RETURN);
  MPI_Send(&Value, 1, MPI_INT, 9, 0, Copy);
  if (Rank) {
    usleep(20000);
    MPI_Send(&Value, 1, MPI_INT, 0, 1, MPI_COMM_WORLD);
    MPI_Isend(&Value, 1, MPI_INT, 1, 2, Copy, &Request);
  } else {
    MPI_Recv(&Sum, 1, MPI_INT, 1, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Irecv(&Sum, 1, MPI_INT, MPI_ANY_SOURCE, 2, Copy, &Request);
  }
  MPI_Wait(&Request, MPI_STATUS_IGNORE);
  MPI_Irecv(&Sum, 1, MPI_INT, 1 - Rank, 3, MPI_COMM_WORLD, &Request);
  for (int I = 0; I < 50; ++I)
    MPI_Test(&Request, &Flag, MPI_STATUS_IGNORE);
  MPI_Cancel(&Request);
  MPI_Wait(&Request, MPI_STATUS_IGNORE);
  MPI_Allreduce(&Value, &Sum, 1, MPI_INT, MPI_SUM, Copy);
  MPI_Ibcast(&Value, 1, MPI_INT, 1, MPI_COMM_WORLD, &Request);
  MPI_Wait(&Request, MPI_STATUS_IGNORE);

  MPI_Win_create(Shared, sizeof Shared, 4, MPI_INFO_NULL, Copy, &Window);
  MPI_Win_fence(0, Window);
  MPI_Put(&Value, 1, MPI_INT, Rank, 0, 1, MPI_INT, Window);
  MPI_Win_fence(0, Window);
  MPI_Win_free(&Window);
  MPI_File_open(Copy, "data", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &File);
  MPI_File_write_at_all(File, 4 * Rank, &Value, 1, MPI_INT, MPI_STATUS_IGNORE);
  MPI_File_close(&File);
  return MPI_Finalize();
}
