// With GCC, the standard library's inline functions are left out.
// RUN: %faithful g++ -O2 %s | FileCheck %s
// CHECK:      main: 1
// CHECK-NEXT: main > fill(std::vector<int, std::allocator<int> >&): 1
// CHECK-NEXT: end
#include <vector>

static void fill(std::vector<int> &Values) {
  for (int I = 0; I < 100; ++I)
    Values.push_back(I);
}

int main() {
  std::vector<int> Values;
  fill(Values);
  return Values[0];
}
