// Plants one cause of slowness inside a node, for the given milliseconds on
// rank 1 of 2, in the function `planted`. Prints the seconds that the cause has
// cost, by the program's own clock.
#include <fcntl.h>
#include <mpi.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define KEEP __attribute__((noinline))

enum { BlockSize = 32 << 20 };
static char Data[1 << 20];
static void *volatile Kept;

/// A recurrence, which no finding on code is about.
KEEP static void compute(long Steps) {
  for (unsigned long Value = 1; Steps--; Kept = (void *)Value)
    Value = Value * Value + 3;
}

static double touch(volatile char *Block) {
  const double Start = omp_get_wtime();
  for (long I = 0; I < BlockSize; I += 4096)
    Block[I] = 1;
  return omp_get_wtime() - Start;
}

/// Returns the seconds that a well-written program would not have spent.
KEEP static double planted(const char *Cause, double Seconds) {
  const int File = open("data", O_RDWR | O_CREAT, 0600);
  if (File < 0)
    abort();
  const double Start = omp_get_wtime();
  double InFaults = 0;
  long Failed = 0;
  struct stat Status;
  while (omp_get_wtime() < Start + Seconds)
    if (!strcmp(Cause, "small_io")) {
      for (int I = 0; I < 1000; ++I)
        Failed += pwrite(File, Data, 8, 8L * I) < 0;
    } else if (!strcmp(Cause, "file_metadata")) {
      for (int I = 0; I < 1000; ++I)
        Failed += fstat(File, &Status) + (lseek(File, 0, SEEK_SET) < 0);
    } else if (!strcmp(Cause, "file_sync")) {
      Failed += (pwrite(File, Data, 4096, 0) < 0) + fsync(File);
    } else if (!strcmp(Cause, "serial_io")) {
      Failed += pwrite(File, Data, sizeof Data, 0) < 0;
    } else if (!strcmp(Cause, "allocation_churn")) {
      for (int I = 0; I < 10000; ++I)
        free(Kept = malloc(2000));
    } else {
      char *Block = mmap(0, BlockSize, PROT_READ | PROT_WRITE,
                         MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
      InFaults += touch(Block);
      InFaults -= touch(Block);
      munmap(Block, BlockSize);
    }
  if (Failed || close(File))
    abort();
  return InFaults > 0 ? InFaults : omp_get_wtime() - Start;
}

int main(int Count, char **Arguments) {
  if (Count != 3)
    return 2;
  const double Seconds = strtod(Arguments[2], 0) / 1000;
  if (!strcmp(Arguments[1], "threads")) {
    const double Start = omp_get_wtime();
#pragma omp parallel num_threads(2)
    compute((long)(Seconds * 8e8));
    printf("%f\n", omp_get_wtime() - Start);
    return 0;
  }
  int Rank = 0;
  MPI_Init(0, 0);
  MPI_Comm_rank(MPI_COMM_WORLD, &Rank);
  compute(200000000);
  if (!strcmp(Arguments[1], "clean")) {
    // A buffer that is used again, and a checkpoint in large pieces.
    char *Block = Kept = malloc(BlockSize);
    FILE *Out = fopen(Rank ? "data-1" : "data-0", "w");
    for (int I = 0; Out && I < 10; ++I) {
      touch(Block);
      compute((long)(Seconds * 8e7));
      fwrite(Data, 1, sizeof Data, Out);
    }
    if (Out)
      fclose(Out);
  } else if (Rank) {
    printf("%f\n", planted(Arguments[1], Seconds));
  }
  MPI_Barrier(MPI_COMM_WORLD);
  return MPI_Finalize();
}
