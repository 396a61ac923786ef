// Defines the process's rank and communicators, by local queries alone.
#ifndef INSTR_RUNTIME_MPI_COMMUNICATORS_H
#define INSTR_RUNTIME_MPI_COMMUNICATORS_H

#include "runtime/mpi/Handles.h"

namespace instr::rt::mpi {

struct Communicator {
  uint32_t Id = 0;
  int Rank = 0;
  /// The ranks that peers and roots are counted among.
  int Peers = 0;
  bool IsInter = false;
  /// Communicators made from this one so far.
  uint32_t Children = 0;
};

/// Call these only with handles that MPI has just accepted.
Communicator &describe(MPI_Comm Comm);
/// `New` is null on ranks that are left out, but they count the call too.
void describeNew(MPI_Comm Parent, MPI_Comm New);

} // namespace instr::rt::mpi

#endif
