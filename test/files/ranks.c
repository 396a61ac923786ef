// MPI-IO's calls on the file are counted once, and its time is in one category.
// REQUIRES: openmpi, strace
// RUN: instr-mpicc -O1 -g %s -o program && %same_as_strace trace -- mpirun -np 2 ./program
// RUN: %expect io trace -- "row(file='%t/data', operation='write')['bytes'] == 8000000" \
// RUN:   "len(ranks) == 2" "{r['function'] for r in rows} == {'together'}"
// RUN: %expect summary trace -- "near(sum(r['share'] for r in rows), 1, 1e-6)" "row(category='io')['time_s'] > 0"
// RUN: instr export --format otf2 -o out trace && %otf2 out/traces.otf2
//
// MPICH goes on with a nonblocking collective inside MPI_Wait.
// RUN: %if mpich %{ mpicc.mpich -O1 %s -o later && instr run -o waited mpirun.mpich -np 2 ./later in wait %}
// RUN: %if mpich %{ %expect io waited -- "row(file='%t/data', operation='write')['bytes'] == 8000000" %}
//
// RUN: instr run -o alone mpirun -np 2 ./program alone
// RUN: %expect summary alone -- "'rank 0 is still in gathered(), where it alone' in row('findings', kind='serial_io')['text']"
#include "Keep.h"

#include <fcntl.h>
#include <mpi.h>
#include <unistd.h>

static char Part[4000000];

KEEP void together(int Rank) {
  MPI_File File;
  MPI_File_open(MPI_COMM_WORLD, "data", MPI_MODE_CREATE | MPI_MODE_WRONLY,
                MPI_INFO_NULL, &File);
  MPI_File_write_at(File, Rank * (MPI_Offset)sizeof Part, Part, sizeof Part,
                    MPI_CHAR, MPI_STATUS_IGNORE);
  MPI_File_close(&File);
}

KEEP void nonblocking(int Rank) {
  MPI_File File;
  MPI_Request Request;
  MPI_File_open(MPI_COMM_WORLD, "data", MPI_MODE_CREATE | MPI_MODE_WRONLY,
                MPI_INFO_NULL, &File);
  MPI_File_iwrite_at_all(File, Rank * (MPI_Offset)sizeof Part, Part,
                         sizeof Part, MPI_CHAR, &Request);
  MPI_Wait(&Request, MPI_STATUS_IGNORE);
  MPI_File_close(&File);
}

KEEP void gathered(void) {
  const int File = creat("data", 0600);
  for (const double End = MPI_Wtime() + 0.6; MPI_Wtime() < End;)
    if (pwrite(File, Part, sizeof Part, 0) < 0)
      break;
  close(File);
}

int main(int Count, char **Arguments) {
  int Rank = 0;
  MPI_Init(&Count, &Arguments);
  MPI_Comm_rank(MPI_COMM_WORLD, &Rank);
  if (Count == 1)
    together(Rank);
  else if (Count == 3)
    nonblocking(Rank);
  else if (!Rank)
    gathered();
  MPI_Barrier(MPI_COMM_WORLD);
  return MPI_Finalize();
}
