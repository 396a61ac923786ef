// Tasks nested as deep as the stack allows, and a doacross nest with more loops than registers.
// RUN: ulimit -s 8192 && for cc in clang gcc; do instr wrap $cc -O2 -fopenmp %s -o program && ./program && rm -rf trace \
// RUN:   && timeout 60 instr run -o trace ./program && instr report tasks trace | FileCheck %s || exit 1; done
// CHECK: nested over 2,000 frames deep
static void descend(int Left) {
  if (!Left)
    return;
#pragma omp task
  descend(Left - 1);
#pragma omp taskwait
}

#define TEN(X, P)                                                              \
  X(P##0)                                                                      \
  X(P##1) X(P##2) X(P##3) X(P##4) X(P##5) X(P##6) X(P##7) X(P##8) X(P##9)
#define FORTY(X) TEN(X, A) TEN(X, B) TEN(X, C) TEN(X, D)
#define LOOP(Name)                                                             \
  for (int Name = 0; Name < 1; ++Name) // NOLINT(bugprone-macro-parentheses)
#define INDEX(Name) , Name

int main(void) {
#pragma omp parallel num_threads(1)
  descend(10000);
  int Last = 0;
  // Only libgomp takes the numbers as arguments.
#ifdef __clang__
  Last = 4;
#else
#pragma omp parallel for ordered(41) schedule(static, 1) num_threads(2)
  for (int I = 1; I <= 4; ++I)
    FORTY(LOOP) {
#pragma omp ordered depend(sink : I - 1 FORTY(INDEX))
      Last = Last == I - 1 ? I : -1;
#pragma omp ordered depend(source)
    }
#endif
  return Last != 4;
}
