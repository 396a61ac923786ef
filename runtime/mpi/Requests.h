// Remembers nonblocking operations from their start to their completion.
#ifndef INSTR_RUNTIME_MPI_REQUESTS_H
#define INSTR_RUNTIME_MPI_REQUESTS_H

#include "runtime/mpi/Handles.h"

namespace instr::rt::mpi {

struct Pending {
  /// Unique in the process; 0 for a request that is not known.
  uint64_t Id = 0;
  uint32_t Comm = 0;
  bool IsReceive = false;
};

/// Returns the operation's id. Several may share a handle: both MPIs have one
/// for all sends that finished at once.
uint64_t remember(MPI_Request Request, uint32_t Comm, bool IsReceive);

/// The id that the next operation will get. Read it before a completing call.
uint64_t nextRequestId();

/// Removes and returns an operation that had this handle. `Before` is what
/// `nextRequestId` gave: once MPI has completed a request, another thread may
/// get the handle again before we come here.
Pending take(MPI_Request Request, uint64_t Before);

} // namespace instr::rt::mpi

#endif
