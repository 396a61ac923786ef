// A run that is killed in its one long parallel region has that region's time, and many short threads and deep recursion stay within the limit.
// RUN: instr-cc -O1 -g -fopenmp %s -o program
// RUN: for mode in 0 1M "1M --keep last"; do rm -rf trace && exits 137 instr run -o trace --functions all --max-size $mode ./program && instr check trace \
// RUN:   && %expect hotspots trace -- "row(name='leaf')['calls'] == 200 * 2000 + 2 * 500000" "row(name='descend')['calls'] == 30001" \
// RUN:   && %expect openmp trace -- "teams[0]['instances'] == 1" "teams[0]['time_s'] > .3" "row(name=teams[0]['name'])['work_s'] > 0" "near(run['parallel_s'], teams[0]['time_s'], .01)" \
// RUN:   && test $(cat trace/process-*/* | wc -c) -le 1300000 || exit 1; done
#include "Keep.h"

#include <pthread.h>
#include <signal.h>
#include <unistd.h>

LEAF(leaf)

static void *work(void *Calls) {
  for (long I = 0; I < (long)Calls; ++I)
    leaf();
  return 0;
}

KEEP void descend(int Levels) {
  if (Levels)
    descend(Levels - 1);
  TOUCH();
}

int main(void) {
  for (int I = 0; I < 200; ++I) {
    pthread_t Short = 0;
    pthread_create(&Short, 0, work, (void *)2000);
    pthread_join(Short, 0);
  }
  descend(30000);
#pragma omp parallel num_threads(2)
  {
    usleep(300000);
    work((void *)500000);
#pragma omp barrier
    raise(SIGKILL);
  }
  return 0;
}
