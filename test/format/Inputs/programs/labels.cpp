// Kokkos's labels.
#include <Kokkos_Core.hpp>

int main() {
  const Kokkos::ScopeGuard Guard;
  const Kokkos::View<int *> From("from", 100), To("to", 100);
  Kokkos::parallel_for("fill", 100, KOKKOS_LAMBDA(int I) { From(I) = I; });
  Kokkos::deep_copy(To, From);
}
