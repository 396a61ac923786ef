// Heat diffusion on a plate, by Jacobi steps: MPI ranks own strips of rows, and
// OpenMP threads share each strip. Rank 0 also has the heater to model, so the
// other ranks wait for it, which is what the report shows.
//
//   instr-mpicc -O2 -fopenmp heat.c -o heat -lm
//   instr run -- mpirun -np 2 ./heat [STEPS]
#include <math.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { Rows = 512, Columns = 1024, HeaterRows = 96, StepsPerCheck = 10 };

/// A strip has one more row above and below: its neighbours' edges.
typedef double Strip[Rows + 2][Columns];

// Without this the compiler would fold these few functions into main.
#define KEEP __attribute__((noinline))

KEEP static void exchangeEdges(Strip Plate, int Rank, int Size) {
  const int Up = Rank > 0 ? Rank - 1 : MPI_PROC_NULL;
  const int Down = Rank + 1 < Size ? Rank + 1 : MPI_PROC_NULL;
  MPI_Request Requests[4];
  MPI_Irecv(Plate[0], Columns, MPI_DOUBLE, Up, 0, MPI_COMM_WORLD, &Requests[0]);
  MPI_Irecv(Plate[Rows + 1], Columns, MPI_DOUBLE, Down, 0, MPI_COMM_WORLD,
            &Requests[1]);
  MPI_Isend(Plate[1], Columns, MPI_DOUBLE, Up, 0, MPI_COMM_WORLD, &Requests[2]);
  MPI_Isend(Plate[Rows], Columns, MPI_DOUBLE, Down, 0, MPI_COMM_WORLD,
            &Requests[3]);
  MPI_Waitall(4, Requests, MPI_STATUSES_IGNORE);
}

KEEP static void diffuse(Strip From, Strip To) {
#pragma omp parallel for
  for (int Row = 1; Row <= Rows; ++Row)
    for (int Column = 1; Column < Columns - 1; ++Column)
      To[Row][Column] = (From[Row - 1][Column] + From[Row + 1][Column] +
                         From[Row][Column - 1] + From[Row][Column + 1]) /
                        4;
}

KEEP static void applyHeater(Strip Plate, int Step) {
  for (int Row = 1; Row <= HeaterRows; ++Row)
    for (int Column = 1; Column < Columns - 1; ++Column)
      Plate[Row][Column] +=
          exp(-Row / 32.0) * fabs(sin((Column + Step) / 64.0));
}

KEEP static double totalHeat(Strip Plate) {
  double Mine = 0, All = 0;
  for (int Row = 1; Row <= Rows; ++Row)
    for (int Column = 0; Column < Columns; ++Column)
      Mine += Plate[Row][Column];
  MPI_Allreduce(&Mine, &All, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  return All;
}

int main(int Count, char **Arguments) {
  static Strip Plates[2];
  int Provided = 0, Rank = 0, Size = 0;
  MPI_Init_thread(&Count, &Arguments, MPI_THREAD_FUNNELED, &Provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &Rank);
  MPI_Comm_size(MPI_COMM_WORLD, &Size);
  const long Steps = Count > 1 ? strtol(Arguments[1], NULL, 10) : 2000;

  double Heat = 0;
  for (int Step = 0; Step < Steps; ++Step) {
    if (Rank == 0)
      applyHeater(Plates[Step % 2], Step);
    exchangeEdges(Plates[Step % 2], Rank, Size);
    diffuse(Plates[Step % 2], Plates[1 - Step % 2]);
    if ((Step + 1) % StepsPerCheck == 0)
      Heat = totalHeat(Plates[1 - Step % 2]);
  }
  if (Rank == 0)
    printf("total heat after %ld steps: %.6e\n", Steps, Heat);
  MPI_Finalize();
  return 0;
}
