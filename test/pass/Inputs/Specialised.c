__attribute__((noinline)) int apply(int (*Step)(int), int X) {
  for (int I = 0; I < 100; ++I)
    X = Step(X) % 1000;
  return X;
}
