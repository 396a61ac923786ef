#include "Linked.h"
__attribute__((noinline)) static int local(int X) {
  asm volatile("");
  return shared(X) * 3;
}
__attribute__((noinline)) int fromOther(int X) { return local(X) + local(X + 1); }
int neverCalled(int X) { return shared(X) - 7; }
