// Loops whose kind is known. `Mix KERNEL MILLISECONDS ELEMENTS RANK` repeats
// one for that much CPU time on one rank, or on all if RANK is -1. It prints
// the CPU seconds that this took, and the repetitions.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#ifdef WITH_MPI
#include <mpi.h>
#endif

#define KERNEL(name)                                                           \
  __attribute__((noinline)) void name(                                         \
      long N, double *restrict Out,                                            \
      const double *restrict In __attribute__((unused)),                       \
      const long *restrict Next __attribute__((unused)))

// Vectors make these faster.
KERNEL(polynomial) {
  for (long I = 0; I < N; ++I) {
    const double X = In[I];
    Out[I] = ((((((X + 7) * X + 6) * X + 5) * X + 4) * X + 3) * X + 2) * X + 1;
  }
}
KERNEL(roots) {
  for (long I = 0; I < N; ++I)
    Out[I] = sqrt(In[I]) / (In[I] + 3);
}
KERNEL(norm) {
  double Sum = 0;
  for (long I = 0; I < N; ++I)
    Sum += 1 / (In[I] * In[I] + 1);
  Out[0] = Sum;
}

// They would do little or nothing for these.
KERNEL(recurrence) {
  double Last = 0;
  for (long I = 0; I < N; ++I)
    Out[I] = Last = (In[I] - Last) / 3;
}
KERNEL(integers) {
  unsigned long Hash = 0;
  for (long I = 0; I < N; ++I)
    Hash = Hash * 31 ^ Next[I] ^ Hash >> 7;
  Out[0] = (double)Hash;
}
KERNEL(chase) {
  double Sum = 0;
  for (long I = 0, At = 0; I < N; ++I, At = Next[At])
    Sum += In[At] / 3;
  Out[0] = Sum;
}
KERNEL(sines) {
  for (long I = 0; I < N; ++I)
    Out[I] = 2 * sin(In[I]) + 1;
}
KERNEL(columns) {
  for (long I = 0; I < N; I += 520)
    Out[I] = In[I] * 3 + Out[I];
}

static double cpuSeconds(void) {
  struct timespec Now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &Now);
  return (double)Now.tv_sec + (double)Now.tv_nsec / 1e9;
}

int main(int Count, char **Words) {
  static const struct {
    const char *Name;
    __typeof__(norm) *Run;
  } Kernels[] = {
      {"polynomial", polynomial}, {"roots", roots},       {"norm", norm},
      {"recurrence", recurrence}, {"integers", integers}, {"chase", chase},
      {"sines", sines},           {"columns", columns}};
  int Rank = 0;
#ifdef WITH_MPI
  MPI_Init(&Count, &Words);
  MPI_Comm_rank(MPI_COMM_WORLD, &Rank);
#endif
  if (Count != 5)
    return 2;
  const long N = strtol(Words[3], 0, 10), Chosen = strtol(Words[4], 0, 10);
  double *In = malloc(N * sizeof *In), *Out = malloc(N * sizeof *Out);
  long *Next = malloc(N * sizeof *Next);
  for (long I = 0; I < N; ++I) {
    Out[I] = In[I] = (double)(I % 100 + 1);
    Next[I] = (I * 4097 + 1) % N;
  }
  for (size_t K = 0; K < sizeof Kernels / sizeof *Kernels; ++K) {
    if (strcmp(Kernels[K].Name, Words[1]) != 0 ||
        (Chosen >= 0 && Chosen != Rank))
      continue;
    const double Start = cpuSeconds();
    long Calls = 0;
    while (cpuSeconds() < Start + strtod(Words[2], 0) / 1000)
      for (long Done = 0; Done < 4000000; Done += N, ++Calls)
        Kernels[K].Run(N, Out, In, Next);
    printf("%f %ld\n", cpuSeconds() - Start, Calls);
  }
#ifdef WITH_MPI
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_Finalize();
#endif
  free(In);
  free(Out);
  free(Next);
  return 0;
}
