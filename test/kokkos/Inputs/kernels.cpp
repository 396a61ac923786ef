// Uses each thing that Kokkos tells a tool of.
#include <Kokkos_Core.hpp>
#include <Kokkos_Profiling_ProfileSection.hpp>

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>

using Vector = Kokkos::View<double *>;
constexpr int Size = 100000;

struct Clear {
  Vector Of;
  KOKKOS_FUNCTION void operator()(int I) const { Of(I) = 0; }
};

static void step(Vector X, Vector Y, double &Sum) {
  Kokkos::Profiling::pushRegion("step");
  Kokkos::parallel_for("fill", Size, KOKKOS_LAMBDA(int I) { X(I) = std::sin(I) * std::cos(I); });
  Kokkos::parallel_for("axpy", Size, KOKKOS_LAMBDA(int I) { Y(I) += 2 * X(I); });
  Kokkos::parallel_reduce("count", Size, KOKKOS_LAMBDA(int I, double &S) { S += X(I) > 0; }, Sum);
  Kokkos::Profiling::popRegion();
}

int main(int Count, char **Words) {
  const bool HasOwn = getenv("OWN_CALLBACK");
  if (HasOwn)
    Kokkos::Tools::Experimental::set_push_region_callback([](const char *Name) { puts(Name); });
  Kokkos::initialize(Count, Words);
  {
    Vector X("x", Size), Y("y", Size);
    double Sum = 0;
    Kokkos::Profiling::ProfilingSection Section("steps");
    Section.start();
    for (int I = 0; I < (getenv("STEPS") ? atoi(getenv("STEPS")) : 20); ++I)
      step(X, Y, Sum);
    Section.stop();
    Kokkos::parallel_scan("prefix", Size, KOKKOS_LAMBDA(int I, double &S, bool Last) { S += 1; if (Last) Y(I) = S; });
    for (int I = 0; I < 3; ++I)
      Kokkos::deep_copy(Vector("scratch", Size), Y);
    Kokkos::parallel_for(Size, Clear{X});
    Kokkos::parallel_for(Size, Clear{Y});
    for (int I = 0; I < (getenv("TINY") ? atoi(getenv("TINY")) : 0); ++I)
      Kokkos::parallel_for("tiny", 1, Clear{X});
    Kokkos::fence();
    printf("%g\n", Sum);
  }
  Kokkos::finalize();
}
