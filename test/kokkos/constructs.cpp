// Each use of a template's construct is a construct of its own, at the user's line.
// DEFINE: %{lines} = 'all(row(name=f"!$omp {kind} @constructs.cpp:{line}", function="main")["calls"] == 2 * times \
// DEFINE:   for line, times in [(28, 1), (30, 3)] for kind in ["parallel", "for"])' \
// DEFINE:   'all(row(name=f"!$omp parallel @constructs.cpp:21 from constructs.cpp:{line}") for line in [31, 32])'
// RUN: g++ -O2 -g -fopenmp %s -o gcc && instr run -o prebuilt -- ./gcc && %expect hotspots prebuilt --top 0 -- %{lines}
// RUN: instr-c++ -O2 -g -fopenmp %s -o clang && instr run -o plugin -- ./clang && %expect hotspots plugin --top 0 -- %{lines}
//
// In a kernel of Kokkos's, so is each use of one functor.
// RUN: %if kokkos %{ g++ -g -fopenmp -DWITH_KOKKOS -I/usr/include/trilinos %s -ltrilinos_kokkoscore -o kokkos && instr run -o trace -- ./kokkos %}
// RUN: %if kokkos %{ %expect hotspots trace --top 0 -- %{lines} 'all(row(name=f"!$omp for @constructs.cpp:{line}", calls=2) for line in [33, 34])' %}

#include "Inputs/Kokkos_StandIn.hpp"

volatile int Sink;
struct Functor {
  void operator()(int I) const { Sink = I; }
};

// The user's own template keeps its line too.
template <class Body> __attribute__((noinline)) void twice(Body Run) {
#pragma omp parallel num_threads(2)
  Run();
}

int main() {
  library::start();
  using library::forEach;
  forEach("a", 10, [](int I) { Sink = I + 1; });
  for (volatile int Step = 0; Step < 3; Step = Step + 1)
    forEach("b", 10, [](int I) { Sink = I + 2; });
  twice([] { Sink = 3; });
  twice([] { Sink = 4; });
  forEach("c", 10, Functor());
  forEach("d", 10, Functor());
  return Sink < 0;
}
