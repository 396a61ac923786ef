// The compiler inlines the loop's body into TBB's templates.
#include <tbb/parallel_for.h>
#include <vector>

static double smooth(double X) {
  for (int I = 0; I < 200; ++I)
    X = X * 0.999 + 1 / (X + 2);
  return X;
}

int main() {
  std::vector<double> Cells(100000, 1);
  tbb::parallel_for(size_t{0}, Cells.size(), [&](size_t I) { Cells[I] = smooth(Cells[I]); });
  return Cells[5] < 0;
}
