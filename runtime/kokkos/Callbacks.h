// The callbacks of Kokkos's interface for tools that the runtime has. Kernels,
// regions, copies and fences become ranges, under their labels.
#ifndef INSTR_RUNTIME_KOKKOS_CALLBACKS_H
#define INSTR_RUNTIME_KOKKOS_CALLBACKS_H

#include <optional>
#include <string_view>

namespace instr::rt::kokkos {

struct Callback {
  std::string_view Symbol;
  void *Ours;
  /// Where `Ours` finds the callback of the user's tool, which may be null.
  void **Next;
};

/// Nothing for one that the runtime has no use for.
std::optional<Callback> findCallback(std::string_view Symbol);

} // namespace instr::rt::kokkos

#endif
