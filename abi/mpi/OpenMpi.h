// The ABI of Open MPI 3 to 5. Include Mpi.h, not this.
#ifndef INSTR_ABI_MPI_OPENMPI_H
#define INSTR_ABI_MPI_OPENMPI_H

#include <cstdint>

// NOLINTBEGIN(readability-identifier-naming): MPI's names.
using MpiHandle = uintptr_t;

struct MPI_Status {
  int MPI_SOURCE, MPI_TAG, MPI_ERROR;
  int Private;
  uint64_t _ucount;
};

/// A predefined handle is the address of one of the library's variables. The
/// includer defines this, since it knows where to look.
MpiHandle addressOfMpiVariable(const char *Symbol);

inline const MpiHandle MPI_COMM_NULL =
                           addressOfMpiVariable("ompi_mpi_comm_null"),
                       MPI_COMM_WORLD =
                           addressOfMpiVariable("ompi_mpi_comm_world"),
                       MPI_COMM_SELF =
                           addressOfMpiVariable("ompi_mpi_comm_self"),
                       MPI_REQUEST_NULL =
                           addressOfMpiVariable("ompi_request_null"),
                       MPI_BYTE = addressOfMpiVariable("ompi_mpi_byte"),
                       MPI_NO_OP = addressOfMpiVariable("ompi_mpi_op_no_op"),
                       MPI_INFO_NULL =
                           addressOfMpiVariable("ompi_mpi_info_null");
constexpr int MPI_ANY_SOURCE = -1, MPI_PROC_NULL = -2, MPI_ROOT = -4,
              MPI_GRAPH = 2, MPI_CART = 1, MPI_ERR_TRUNCATE = 15,
              MPI_ERR_IN_STATUS = 18, MPI_LOCK_EXCLUSIVE = 1,
              MPI_LOCK_SHARED = 2, MPI_MODE_CREATE = 1, MPI_MODE_RDONLY = 2,
              MPI_MODE_WRONLY = 4, MPI_THREAD_FUNNELED = 1,
              MPI_THREAD_MULTIPLE = 3;
#define MPI_IN_PLACE (reinterpret_cast<void *>(1))
#define MPI_STATUS_IGNORE nullptr
// NOLINTEND(readability-identifier-naming)

#endif
