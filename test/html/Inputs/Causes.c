// By its argument: two misuses of files in one function, page faults, two busy threads, or a scalar loop.
#include "Burn.h"
#include "Keep.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

enum { Size = 40 << 20 };
char *volatile Kept;

static long cpuTime(void) { return burnClock(CLOCK_THREAD_CPUTIME_ID); }

KEEP void save(int File) {
  for (const long End = cpuTime() + 200000; cpuTime() < End;)
    for (int I = 0; I < 100; ++I)
      close(open("data", O_RDONLY)); // the opening line
  for (const long End = cpuTime() + 150000; cpuTime() < End;)
    for (int I = 0; I < 100; ++I)
      pwrite(File, "12345678", 8, 0); // the writing line
}

KEEP void fill(volatile char *Block) {
  for (long I = 0; I < Size; I += 4096)
    Block[I] = 1; // the touching line
}

double Terms[1000], Total;

KEEP void sum(void) {
  for (int I = 0; I < 1000; ++I)
    Total = Total * 0.5 + Terms[I];
}

int main(int Count, char **Arguments) {
  if (*Arguments[1] == 'f')
    save(open("data", O_RDWR | O_CREAT, 0600));
  prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
  while (*Arguments[1] == 'm' && cpuTime() < 400000) {
    fill(Kept = malloc(Size));
    free(Kept);
  }
  while (*Arguments[1] == 's' && cpuTime() < 500000)
    for (int I = 0; I < 1000; ++I)
      sum();
#pragma omp parallel num_threads(2) if (*Arguments[1] == 'p')
  burn(*Arguments[1] == 'p' ? 300 : 0);
}
