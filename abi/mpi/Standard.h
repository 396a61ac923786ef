// The standard ABI of MPI 5. Include Mpi.h, not this.
#ifndef INSTR_ABI_MPI_STANDARD_H
#define INSTR_ABI_MPI_STANDARD_H

#include <cstdint>

// NOLINTBEGIN(readability-identifier-naming): MPI's names.
using MpiHandle = uintptr_t;

struct MPI_Status {
  int MPI_SOURCE, MPI_TAG, MPI_ERROR;
  int Private[5];
};

constexpr MpiHandle MPI_COMM_NULL = 0x100, MPI_COMM_WORLD = 0x101,
                    MPI_COMM_SELF = 0x102, MPI_REQUEST_NULL = 0x180,
                    MPI_BYTE = 0x247, MPI_NO_OP = 0x3d, MPI_INFO_NULL = 0x130;
constexpr int MPI_ANY_SOURCE = -1, MPI_PROC_NULL = -3, MPI_ROOT = -4,
              MPI_GRAPH = 212, MPI_CART = 211, MPI_ERR_TRUNCATE = 15,
              MPI_ERR_IN_STATUS = 19, MPI_LOCK_EXCLUSIVE = 301,
              MPI_LOCK_SHARED = 302, MPI_MODE_CREATE = 2, MPI_MODE_RDONLY = 16,
              MPI_MODE_WRONLY = 256, MPI_THREAD_FUNNELED = 1024,
              MPI_THREAD_MULTIPLE = 4096;
#define MPI_IN_PLACE (reinterpret_cast<void *>(1))
#define MPI_STATUS_IGNORE nullptr
// NOLINTEND(readability-identifier-naming)

#endif
