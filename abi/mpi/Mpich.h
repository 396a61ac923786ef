// The ABI that MPICH shares with Intel MPI, MVAPICH and Cray MPICH. Include
// Mpi.h, not this.
#ifndef INSTR_ABI_MPI_MPICH_H
#define INSTR_ABI_MPI_MPICH_H

#include <cstdint>

// NOLINTBEGIN(readability-identifier-naming): MPI's names.
using MpiHandle = int;

struct MPI_Status {
  int Private[2];
  int MPI_SOURCE, MPI_TAG, MPI_ERROR;
};

constexpr MpiHandle MPI_COMM_NULL = 0x04000000, MPI_COMM_WORLD = 0x44000000,
                    MPI_COMM_SELF = 0x44000001, MPI_REQUEST_NULL = 0x2c000000,
                    MPI_BYTE = 0x4c00010d, MPI_NO_OP = 0x5800000e,
                    MPI_INFO_NULL = 0x1c000000;
constexpr int MPI_ANY_SOURCE = -2, MPI_PROC_NULL = -1, MPI_ROOT = -3,
              MPI_GRAPH = 1, MPI_CART = 2, MPI_ERR_TRUNCATE = 14,
              MPI_ERR_IN_STATUS = 17, MPI_LOCK_EXCLUSIVE = 234,
              MPI_LOCK_SHARED = 235, MPI_MODE_CREATE = 1, MPI_MODE_RDONLY = 2,
              MPI_MODE_WRONLY = 4, MPI_THREAD_FUNNELED = 1,
              MPI_THREAD_MULTIPLE = 3;
#define MPI_IN_PLACE (reinterpret_cast<void *>(UINTPTR_MAX))
#define MPI_STATUS_IGNORE (reinterpret_cast<void *>(1))
// NOLINTEND(readability-identifier-naming)

#endif
