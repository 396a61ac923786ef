"""random_program.py SEED COMPILER FLAGS...

Generates programs that count their own call paths, records them, and requires that
the trace has exactly those paths and counts.
"""
import random
import sys
from pathlib import Path

from paths import describe, output_of

FUNCTIONS, PROGRAMS = 14, 3

# The tally lives in macros and untraced functions, so it adds no path of its own.
PROLOGUE = r"""
#include <pthread.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#define KEEP extern "C" __attribute__((noinline))
struct Node { long Calls; Node *Children[FUNCTIONS]; };
struct Walk { unsigned long Seed; int Catchers; jmp_buf *Target; };
static Node Root;
static pthread_mutex_t Lock = PTHREAD_MUTEX_INITIALIZER;
#define UNTRACED __attribute__((no_instrument_function)) static
UNTRACED Node *count(Node *Parent, int Function) {
  pthread_mutex_lock(&Lock);
  Node *&Child = Parent->Children[Function];
  if (!Child) Child = (Node *)calloc(1, sizeof(Node));
  ++Child->Calls;
  pthread_mutex_unlock(&Lock);
  return Child;
}
UNTRACED void print(Node *N, char *Path, int Length) {
  for (int I = 0; I < FUNCTIONS; ++I)
    if (Node *Child = N->Children[I]) {
      int End = Length + sprintf(Path + Length, "%sf%02d", Length ? " > " : "", I);
      printf("%s: %ld\n", Path, Child->Calls);
      print(Child, Path, End);
    }
}
#define CHANCE(N) ((W->Seed = W->Seed * 6364136223846793005 + 1) >> 33) % N == 0
"""

EPILOGUE = r"""
UNTRACED void *thread(void *Seed) {
  Walk W = {(unsigned long)Seed, 0, nullptr};
  for (int I = 0; I < 400; ++I) f00(&W, &Root, 1, 2, 3, 4, 5, 6);
  return nullptr;
}
__attribute__((no_instrument_function)) int main() {
  pthread_t Threads[3];
  for (long I = 0; I < 3; ++I) pthread_create(&Threads[I], nullptr, thread, (void *)I);
  thread((void *)3);
  for (pthread_t T : Threads) pthread_join(T, nullptr);
  char Path[1000];
  print(&Root, Path, 0);
}
"""


def statement(rng, caller):
    if caller == FUNCTIONS - 1 or rng.random() < 0.25:
        return rng.choice(
            [
                "if (W->Catchers && CHANCE(5)) throw 1;",
                "if (W->Target && CHANCE(5)) longjmp(*W->Target, 1);",
            ]
        )
    callee = rng.randrange(caller + 1, min(caller + 5, FUNCTIONS))
    call = f"f{callee:02}(W, Here, 1, 2, 3, 4, 5, 6);"
    save = "const int Catchers = W->Catchers; jmp_buf *const Target = W->Target;"
    restore = "W->Catchers = Catchers; W->Target = Target;"
    return rng.choice(
        [
            f"if (CHANCE(2)) {call}",
            f"for (int I = 0; I < 2; ++I) if (CHANCE(2)) {call}",
            f"if (CHANCE(2)) {{ {save} ++W->Catchers;"
            f" try {{ {call} }} catch (int) {{}} {restore} }}",
            f"if (CHANCE(2)) try {{ {call} }} catch (char) {{ abort(); }}",
            f"if (CHANCE(2)) {{ {save} jmp_buf Mine; W->Target = &Mine;"
            f" if (!setjmp(Mine)) {call} {restore} }}",
            f"if (CHANCE(4)) {{ {call} return; }}",
        ]
    )


def generate(rng):
    parameters = ["...", "long, long, long, long, long, long"]
    heads = [
        f"KEEP void f{i:02}(Walk *W, Node *Parent, {rng.choice(parameters)})"
        for i in range(FUNCTIONS)
    ]
    # A variadic function's integers are read by no one, so their type is free.
    lines = [f"#define FUNCTIONS {FUNCTIONS}", PROLOGUE, *(f"{h};" for h in heads)]
    for index, head in enumerate(heads):
        lines += [f"{head} {{", f"  Node *Here = count(Parent, {index}); (void)Here;"]
        lines += [f"  {statement(rng, index)}" for _ in range(4)] + ["}"]
    return "\n".join([*lines, EPILOGUE])


rng = random.Random(int(sys.argv[1]))
for _ in range(PROGRAMS):
    Path("random.cpp").write_text(generate(rng))
    output_of("instr", "wrap", *sys.argv[2:], "-pthread", "random.cpp", "-o", "random")
    output_of("rm", "-rf", "trace")
    tally = output_of("instr", "run", "-o", "trace", "--functions=all", "./random")
    expected = ["consistent and whole", *tally.splitlines(), "end"]
    traced = describe("trace").splitlines()
    if len(expected) < 10 or traced != expected:
        sys.exit(f"tally and trace differ in {sorted(set(traced) ^ set(expected))[:6]}")
