// mpi.h, and the way from a table's untyped handles to its types.
#ifndef INSTR_RUNTIME_MPI_HANDLES_H
#define INSTR_RUNTIME_MPI_HANDLES_H

#define OMPI_SKIP_MPICXX 1
#define MPICH_SKIP_MPICXX 1
#include <mpi.h>

#include <cstdint>
#include <type_traits>

namespace instr::rt::mpi {

template <class Handle> Handle as(uintptr_t Word) {
  if constexpr (std::is_pointer_v<Handle>)
    return reinterpret_cast<Handle>(Word);
  else
    return static_cast<Handle>(Word);
}

template <class Handle> uintptr_t wordOf(Handle Value) {
  if constexpr (std::is_pointer_v<Handle>)
    return reinterpret_cast<uintptr_t>(Value);
  else
    return static_cast<uint32_t>(Value);
}

} // namespace instr::rt::mpi

#endif
