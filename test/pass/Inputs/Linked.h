__attribute__((noinline)) inline int shared(int X) {
  asm volatile("");
  return X + 1;
}
int fromOther(int X);
