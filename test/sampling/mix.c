// The instruction mix tells scalar from vector arithmetic and from memory, also once the binary is gone.
// REQUIRES: x86_64
// DEFINE: %{kinds} = "row(name='scalar')['scalar'] > .8" "row(name='scalar')['vector'] == 0" "row(name='vector')['vector_128'] > .8" \
// DEFINE:   "row(name='vector')['scalar'] == 0" "row(name='chase')['memory'] > .8" "row(name='chase')['scalar'] == 0" \
// DEFINE:   "[l['line'] for l in lines if l['name'] == 'scalar'][0] == 19"
// RUN: gcc -O1 -fno-ipa-pure-const -fno-ipa-modref -g %s -o program && instr run -o trace --sample 1 ./program && %expect mix trace -- %{kinds}
// RUN: instr pack trace && strip program -o stripped && rm -r program trace && %expect mix trace.instr -- %{kinds}
// Without symbols, the unwind rules say where instructions begin.
// RUN: instr run -o nameless --sample 1 ./stripped && %expect mix nameless -- "all(row(name='[stripped]')[k] > .1 for k in ('scalar', 'vector', 'memory'))"
// RUN: instr run -o none --sample off ./stripped && %expect mix none -- "not rows" "'No samples' in notes[-1]"
#include <time.h>

typedef double Pair __attribute__((vector_size(16)));
static void *Ring = (void *)&Ring;

// Each waits for one slow instruction, which the next depends on.
__attribute__((noinline)) double scalar(double X) {
  for (int I = 0; I < 1000000; ++I)
    X = 3 / X;
  return X;
}
__attribute__((noinline)) Pair vector(Pair X) {
  for (int I = 0; I < 1000000; ++I)
    X = 3 / X;
  return X;
}
__attribute__((noinline)) void *chase(void *At) {
  for (int I = 0; I < 1000000; ++I)
    At = **(void ***)At;
  return At;
}

#define REPEAT(Call)                                                           \
  for (const clock_t End = clock() + CLOCKS_PER_SEC / 5; clock() < End;)       \
    for (int Round = 0; Round < 8; ++Round)                                    \
  Call

int main(void) {
  REPEAT(scalar(7));
  REPEAT(vector((Pair){7, 11}));
  REPEAT(chase(Ring));
  return 0;
}
