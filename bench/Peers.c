// Calls a function on some threads, for any tracer to record; or, for the
// floor, reads the clock twice as often. The function is empty for `calls`, and
// has a short loop and a call for `work`. Prints the most memory that it has
// had, in KiB.
//
//   peers calls|work|floor THREADS COUNT
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef WITH_XRAY
#define UNTRACED __attribute__((xray_never_instrument))
#else
#define UNTRACED __attribute__((no_instrument_function))
#endif

// instr does not take `clc` for a short instruction, so both ends of this
// function are timed. With -DBRIEF they share one reading of the clock.
#ifdef BRIEF
#define BODY ""
#else
#define BODY "clc"
#endif
__attribute__((noinline)) void empty(void) { __asm__ volatile(BODY); }

__attribute__((noinline)) UNTRACED static unsigned long
scramble(unsigned long Value) {
  return (Value ^ Value >> 29) * 0x9e3779b97f4a7c15;
}

/// Volatile, so that the loop stays a loop.
static volatile int Steps = 8;

__attribute__((noinline)) unsigned long work(unsigned long Value) {
  for (int Step = Steps; Step; --Step)
    Value += Value >> 3 ^ Step;
  return scramble(Value) + 1;
}

// Called through pointers, so that no exit shares its time with the next entry.
static void (*volatile Empty)(void) = empty;
static unsigned long (*volatile Work)(unsigned long) = work;

static long Floors, Calls, Works;
static pthread_barrier_t AllDone;

static void *loop(void *Unused) {
  for (long I = Floors; I; --I)
    __asm__ volatile("rdtsc; rdtsc" ::: "rax", "rdx");
  for (long I = Calls; I; --I)
    Empty();
  for (long I = Works; I; --I)
    Work(I);
  pthread_barrier_wait(&AllDone);
  return Unused;
}

#ifdef WITH_XRAY
void startXRay(void);
void flushXRay(void);
#else
UNTRACED static void startXRay(void) {}
UNTRACED static void flushXRay(void) {}
#endif

int main(int Words, char **Arguments) {
  pthread_t Threads[64];
  const long Size = Words == 4 ? strtol(Arguments[2], NULL, 10) : 0;
  if (Size < 1 || Size > 64)
    return 2;
  const long Count = strtol(Arguments[3], NULL, 10);
  Floors = strcmp(Arguments[1], "floor") == 0 ? Count : 0;
  Calls = strcmp(Arguments[1], "calls") == 0 ? Count : 0;
  Works = strcmp(Arguments[1], "work") == 0 ? Count : 0;
  pthread_barrier_init(&AllDone, NULL, Size);
  startXRay();
  for (int I = 1; I < Size; ++I)
    pthread_create(&Threads[I], NULL, loop, NULL);
  loop(NULL);
  for (int I = 1; I < Size; ++I)
    pthread_join(Threads[I], NULL);
  flushXRay();
  char Line[256];
  FILE *Status = fopen("/proc/self/status", "r");
  while (Status && fgets(Line, sizeof Line, Status))
    if (strncmp(Line, "VmHWM:", 6) == 0)
      printf("%ld\n", strtol(Line + 6, NULL, 10));
  return !Status || fclose(Status);
}
