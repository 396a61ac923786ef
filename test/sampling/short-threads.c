// Threads that live for less than a tick keep their CPU time, each kind its own.
// RUN: gcc -O2 -g -pthread %s -o program && instr run -o trace ./program
// RUN: %expect calltree trace -- "near(row(name='brief')['time_s'], .33, .3)" "near(row(name='longer')['time_s'], .63, .3)"
// RUN: %expect hotspots trace -- "hottest() == 'longer'" "near(row(name='serial')['cpu_s'], .2)"
#include "Burn.h"
#include "Keep.h"

#include <pthread.h>

// On a shared core, short threads may each start just after a tick and all go
// unsampled. So the last of each kind is longer, and takes over their time.
KEEP void *brief(void *IsLast) {
  burn(IsLast ? 30 : 1);
  return NULL;
}

KEEP void *longer(void *IsLast) {
  burn(IsLast ? 30 : 2);
  pthread_exit(NULL);
}

KEEP void serial(void) { burn(200); }

int main(void) {
  serial();
  for (int I = 0; I < 600; ++I) {
    pthread_t Thread;
    pthread_create(&Thread, NULL, I % 2 ? brief : longer, I < 598 ? NULL : &I);
    pthread_join(Thread, NULL);
  }
  return 0;
}
