// Arguments and results pass through sites, interposers and our own calls, in
// registers and on the stack. The library is a stand-in for libomp.
// RUN: clang -O2 -fPIC -shared -DLIBRARY %s -o libstandin.so
// RUN: for cc in "clang -O0" "clang -O2 -mbranch-protection=standard -ffixed-x18" "gcc -O2"; do \
// RUN:   %faithful $cc %s $PWD/libstandin.so | FileCheck %s || exit 1; done
// RUN: %if llvm22 %{ CROSS_LLVM=%llvm22 clang -O2 -fpass-plugin=%plugin22 %s $PWD/libstandin.so -o program \
// RUN:   && %record ./program > out && %paths trace >> out && FileCheck %s < out %}
// CHECK: 1 12 123 1234 12345 123456 1234567 12345678
// CHECK: consistent and whole
// CHECK: main > !$omp parallel
#include <stdarg.h>
#include <stdio.h>

// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming)
void __kmpc_fork_call(void *Ident, int Count, void *Body, ...);

#ifdef LIBRARY
void __kmpc_fork_call(void *Ident, int Count, void *Body, ...) {
  long W[12] = {0};
  va_list Rest;
  va_start(Rest, Body);
  for (int I = 0; I < Count; ++I)
    W[I] = va_arg(Rest, long);
  va_end(Rest);
  int Thread = 0;
  ((void (*)(int *, int *, ...))Body)(&Thread, &Thread, W[0], W[1], W[2], W[3],
                                      W[4], W[5], W[6], W[7], W[8], W[9], W[10],
                                      W[11]);
}
#else
static void body(int *Thread, int *Member, long Count, ...) {
  (void)Thread;
  (void)Member;
  va_list Rest;
  va_start(Rest, Count);
  while (Count--)
    printf("%ld", va_arg(Rest, long));
  va_end(Rest);
  putchar(' ');
}

#define FORK(Count, ...)                                                       \
  __kmpc_fork_call(NULL, (Count) + 1, body, (long)(Count), __VA_ARGS__)

int main(void) {
  FORK(1, 1L);
  FORK(2, 1L, 2L);
  FORK(3, 1L, 2L, 3L);
  FORK(4, 1L, 2L, 3L, 4L);
  FORK(5, 1L, 2L, 3L, 4L, 5L);
  FORK(6, 1L, 2L, 3L, 4L, 5L, 6L);
  FORK(7, 1L, 2L, 3L, 4L, 5L, 6L, 7L);
  FORK(8, 1L, 2L, 3L, 4L, 5L, 6L, 7L, 8L);
  puts("");
  return 0;
}
#endif
