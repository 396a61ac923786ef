// Every way to pass arguments and results survives the trampoline, on its fast
// path and its slow one (a first call, a full window).
// RUN: %faithful clang++ -std=c++20 -O0 %s | FileCheck %s
// RUN: %faithful clang++ -std=c++20 -O2 -march=native %s | FileCheck %s
// RUN: %faithful clang++ -std=c++20 -O1 -fsanitize=address,undefined %s | FileCheck %s
// RUN: %faithful g++ -std=c++20 -O2 -Wno-psabi -fsanitize=address %s | FileCheck %s
// RUN: %if llvm22 %{ %faithful %llvm22/clang++ -std=c++20 -O2 %s | FileCheck %s %}
// CHECK:      errno 77
// CHECK-NEXT: status 0
// CHECK:      main > aligned: 20000
// CHECK-NEXT: main > complexResult: 20000
// CHECK-NEXT: main > extended: 20000
// CHECK-NEXT: main > large: 20000
// CHECK-NEXT: main > many: 20000
// CHECK-NEXT: main > pair: 20000
// CHECK-NEXT: main > variadic: 20000
// CHECK-NEXT: main > vectors: 20000
// CHECK-NEXT: main > wide: 20000
// CHECK-NEXT: main > windows: 20000
#include "Keep.h"

#include <cerrno>
#include <cstdarg>
#include <cstdint>
#include <cstdio>

using Vector = double __attribute__((vector_size(64)));
struct Large {
  long Words[37];
};
struct alignas(64) Aligned {
  long Word;
};
struct Pair {
  long First;
  double Second;
};

KEEP double many(long A, long B, long C, long D, long E, long F, long G, char H,
                 double I, double J, double K, double L, double M, double N,
                 double O, double P, float Q, double R) {
  TOUCH();
  return double(A + 2 * B + 3 * C + 4 * D + 5 * E + 6 * F + 7 * G + H) + I + J +
         K + L + M + N + O + 3 * P + 5 * Q + 7 * R;
}
KEEP Large large(int Index, Large In) {
  In.Words[Index] += In.Words[36];
  TOUCH();
  return In;
}
KEEP long aligned(long, long, long, long, long, long, long Before, Aligned In) {
  auto Address = reinterpret_cast<uintptr_t>(&In);
  asm volatile("" : "+r"(Address));
  return In.Word + Before + long(Address % 64);
}
KEEP Pair pair(Pair In) {
  TOUCH();
  return {In.First + 1, In.Second * 2};
}
KEEP __int128 wide(long A, long, long, long, long, __int128 B, long C) {
  TOUCH();
  return B * A + C;
}
KEEP long double extended(long double A, int B, long double C) {
  TOUCH();
  return A * B + C;
}
KEEP _Complex long double complexResult(long double A) {
  TOUCH();
  return __extension__(_Complex long double){A, 2 * A};
}
KEEP Vector vectors(Vector A, Vector B) {
  TOUCH();
  return A * B;
}
KEEP double variadic(int Count, ...) {
  va_list Rest;
  va_start(Rest, Count);
  double Sum = 0;
  for (int I = 0; I < Count; ++I)
    Sum += va_arg(Rest, double) * I;
  va_end(Rest);
  return Sum;
}
KEEP __attribute__((ms_abi)) long windows(long A, long, long, long, long B) {
  TOUCH();
  return A - B;
}

int main() {
  errno = 77;
  long double Sum = 0;
  Large Block{};
  for (long I = 0; I < 20000; ++I) {
    const auto X = double(I);
    Block.Words[36] = I;
    Block = large(int(I % 36), Block);
    Sum += many(I, 1, 2, 3, 4, 5, I, 7, X, 1, 2, 3, 4, 5, 6, X, 8, X) +
           double(Block.Words[I % 36]);
    Sum += double(aligned(0, 0, 0, 0, 0, 0, I, {I})) + pair({I, X}).Second;
    Sum += long(wide(I, 0, 0, 0, 0, __int128(I) << 70, I) >> 70);
    Sum += extended(X, 3, 0.5L) + __imag__ complexResult(X);
    const Vector V{X, 1, 2, 3, 4, 5, 6, X};
    Sum += vectors(V, V)[7] + double(windows(I, 0, 0, 0, 3));
    Sum += variadic(10, X, X, X, X, X, X, X, X, X, X);
  }
  const int Seen = errno;
  printf("%Lf\nerrno %d\n", Sum, Seen);
}
