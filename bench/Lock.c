// What recording adds to an uncontended lock and unlock. Prints for each round
// the nanoseconds of two clock reads, and those added.
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static double now(void) {
  struct timespec Time;
  clock_gettime(CLOCK_MONOTONIC, &Time);
  return 1e9 * (double)Time.tv_sec + (double)Time.tv_nsec;
}

typedef int Operation(pthread_mutex_t *);

static double measure(Operation *Lock, Operation *Unlock, long Count) {
  static pthread_mutex_t Mutex = PTHREAD_MUTEX_INITIALIZER;
  const double Start = now();
  for (long I = 0; I < Count; ++I) {
    Lock(&Mutex);
    Unlock(&Mutex);
  }
  return (now() - Start) / (double)Count;
}

static void *nothing(void *Unused) { return Unused; }

int main(int Count, char **Arguments) {
  // A lookup in the library itself does not find the interposers.
  void *Library = dlopen("libc.so.6", RTLD_LAZY);
  Operation *Lock = dlsym(Library, "pthread_mutex_lock"),
            *Unlock = dlsym(Library, "pthread_mutex_unlock");
  if (Count != 3 || !Lock || !Unlock)
    return 2;
  // libc takes shortcuts until there has been a second thread.
  pthread_t Other;
  pthread_create(&Other, NULL, nothing, NULL);
  pthread_join(Other, NULL);
  const long Each = strtol(Arguments[2], NULL, 10);
  for (long Round = strtol(Arguments[1], NULL, 10); Round > 0; --Round) {
    const double Start = now();
    for (long I = 0; I < Each; ++I)
      __asm__ volatile("rdtsc; rdtsc" ::: "rax", "rdx");
    const double Floor = (now() - Start) / (double)Each,
                 Plain = measure(Lock, Unlock, Each);
    printf("%f %f\n", Floor,
           measure(pthread_mutex_lock, pthread_mutex_unlock, Each) - Plain);
  }
  return 0;
}
