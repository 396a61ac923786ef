// What recording adds to a call. Prints, for each of several rounds, the CPU
// nanoseconds of two clock reads, and those by which a call is slower than that
// of an untraced twin. The rounds alternate, so all see the same machine.
//
//   call empty|busy|loop|chain ROUNDS CALLS
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define UNTRACED __attribute__((no_instrument_function))
#define CALLED __attribute__((noinline))

static volatile long Steps = 4, Sink;
UNTRACED CALLED static void keep(long Value) { Sink = Value; }

// Only in `loop` and `chain` do events share a reading of the clock: the others
// are called through a pointer, and `empty` has an instruction that instr does
// not take for a short one. `chain` makes four calls, one inside the other.
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are parts of names.
#define FUNCTIONS(Kind, Marks)                                                 \
  Marks CALLED void empty##Kind(long Seed) {                                   \
    __asm__ volatile("clc" : : "r"(Seed));                                     \
  }                                                                            \
  Marks CALLED void busy##Kind(long Seed) {                                    \
    for (long I = Steps; I; --I)                                               \
      Seed = Seed * 5 + I;                                                     \
    keep(Seed);                                                                \
    Sink = 0;                                                                  \
  }                                                                            \
  NESTED(Marks, third##Kind, busy##Kind)                                       \
  NESTED(Marks, second##Kind, third##Kind)                                     \
  NESTED(Marks, chain##Kind, second##Kind)                                     \
  UNTRACED static void repeat##Kind(const char *Way, long Calls) {             \
    void (*volatile Callee)(long) = strcmp(Way, "empty") == 0  ? empty##Kind   \
                                    : strcmp(Way, "busy") == 0 ? busy##Kind    \
                                                               : chain##Kind;  \
    if (strcmp(Way, "loop") == 0)                                              \
      for (long I = 0; I < Calls; ++I)                                         \
        busy##Kind(I);                                                         \
    else                                                                       \
      for (long I = Callee == chain##Kind ? Calls / 4 : Calls; I; --I)         \
        Callee(I);                                                             \
  }
#define NESTED(Marks, Name, Inner)                                             \
  Marks CALLED void Name(long Seed) {                                          \
    Inner(Seed + 1);                                                           \
    __asm__ volatile("");                                                      \
  }
// NOLINTEND(bugprone-macro-parentheses)
FUNCTIONS(Plain, UNTRACED)
FUNCTIONS(Traced, )

/// CPU time includes the kernel's, in which the trace is written.
UNTRACED static double cpuNanoseconds(void) {
  struct timespec Now;
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &Now);
  return (double)Now.tv_sec * 1e9 + (double)Now.tv_nsec;
}

int main(int Count, char **Arguments) {
  if (Count != 4)
    return 2;
  const long Rounds = strtol(Arguments[2], NULL, 10);
  const long Calls = strtol(Arguments[3], NULL, 10);
  for (long Round = 0; Round < Rounds; ++Round) {
    const double Start = cpuNanoseconds();
    for (long I = 0; I < Calls; ++I)
      __asm__ volatile("rdtsc; rdtsc" ::: "rax", "rdx");
    const double Before = cpuNanoseconds();
    repeatPlain(Arguments[1], Calls);
    const double Between = cpuNanoseconds();
    repeatTraced(Arguments[1], Calls);
    const double Added = (cpuNanoseconds() - Between) - (Between - Before);
    printf("%f %f\n", (Before - Start) / (double)Calls, Added / (double)Calls);
  }
  return 0;
}
