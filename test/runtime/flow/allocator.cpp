// The program's own malloc and operator new are instrumented, and the runtime's
// slow paths (loading an adapter, reading symbols) call them too.
// RUN: for cxx in clang++ g++; do %faithful $cxx -O2 -fno-builtin -fopenmp %s | FileCheck %s || exit 1; done
// CHECK:      main > allocate: 1000
// CHECK-NEXT: main > allocate > operator new(unsigned long): 1000
// CHECK-NEXT: main > allocate > operator new(unsigned long) > malloc: 1000
#include "Keep.h"

#include <cstddef>

extern "C" void *__libc_malloc(size_t); // NOLINT(readability-identifier-naming)
static void *volatile Kept;

KEEP void *malloc(size_t Size) {
  void *Block = __libc_malloc(Size);
  TOUCH();
  return Block;
}

__attribute__((noinline)) void *operator new(size_t Size) {
  void *Block = malloc(Size);
  TOUCH();
  return Block;
}

KEEP void allocate() { Kept = operator new(8); }

int main() {
  for (int I = 0; I < 1000; ++I)
    allocate();
#pragma omp parallel num_threads(2)
  TOUCH();
}
