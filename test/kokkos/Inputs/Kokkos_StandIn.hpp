// The shape of Kokkos's OpenMP backend, which Debian's Kokkos lacks, around the real
// Kokkos's calls of its tool.
#include <cstdint>
#include <string>

#ifdef WITH_KOKKOS
#include <Kokkos_Core.hpp>
#endif

namespace library {

inline void start() {
#ifdef WITH_KOKKOS
  Kokkos::initialize();
  atexit([] { Kokkos::finalize(); });
#endif
}

template <class Body> __attribute__((noinline)) void execute(int Count, const Body &Run) {
#pragma omp parallel num_threads(2)
  {
#pragma omp for schedule(dynamic)
    for (int I = 0; I < Count; ++I)
      Run(I);
  }
}

template <class Body> void forEach(const char *Label, int Count, const Body &Run) {
#ifdef WITH_KOKKOS
  uint64_t Id = 0;
  Kokkos::Tools::beginParallelFor(Label, 0, &Id);
  execute(Count, Run);
  Kokkos::Tools::endParallelFor(Id);
#else
  execute(Count, Run);
#endif
}

} // namespace library
