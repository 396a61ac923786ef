// ../object-v1.ll is this, through the plugin of release 0.1.0.
#include <mpi.h>
#include <stdarg.h>
#include <stdio.h>

#define KEEP __attribute__((noinline))

// These get guards.
KEEP int brief(int X) { return 3 * X; }
KEEP long stacked(long A, long B, long C, long D, long E, long F, long G, long H) {
  return A + B + C + D + E + F + G + brief(H);
}

// This calls hooks.
KEEP int variadic(int Count, ...) {
  va_list List;
  va_start(List, Count);
  int Sum = 0;
  while (Count--)
    Sum += brief(va_arg(List, int));
  va_end(List);
  return Sum;
}

int main(int Count, char **Arguments) {
  int Own = 0, Sum = 0;
  MPI_Init(&Count, &Arguments);
#pragma omp parallel for num_threads(2) schedule(dynamic) reduction(+ : Own)
  for (int I = 0; I < 10; ++I)
    Own += variadic(2, I, Count) + stacked(1, 2, 3, 4, 5, 6, 7, I);
  MPI_Allreduce(&Own, &Sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  printf("sum %d\n", Sum);
  return MPI_Finalize();
}
