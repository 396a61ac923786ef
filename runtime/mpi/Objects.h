// Defines the process's rank and its communicators, windows and files, by local
// queries alone.
#ifndef INSTR_RUNTIME_MPI_OBJECTS_H
#define INSTR_RUNTIME_MPI_OBJECTS_H

#include "abi/Definitions.h"
#include "runtime/core/AddressMap.h"
#include "runtime/mpi/Handles.h"

namespace instr::rt::mpi {

enum ObjectKind : uint8_t { Comms, Windows, Files };

struct Object {
  /// 0 once its handle is freed.
  uint32_t Id = 0;
  int Rank = 0, Size = 0;
  /// The ranks that peers and roots are counted among.
  int Peers = 0;
  bool IsInter = false;
  /// Objects made from this one so far.
  uint32_t Children = 0;
  /// The persistent collectives made on it so far.
  uint64_t PersistentCollectives = 0;
};

/// After MPI_Init, and after MPI_Session_init. Until either, no object is
/// known, and none can be defined.
void startWorld();
void startSession(MPI_Session Session);
void forgetSession(MPI_Session Session);

/// A handle keeps its entry when it is freed, since MPI will use it again.
[[gnu::visibility("hidden")]] extern AddressMap<Object> Known[3];

/// Null if the handle is not known. It asks MPI nothing, so any value will do.
inline Object *find(ObjectKind In, uintptr_t Handle) {
  Object *Entry = Handle ? Known[In].find(Handle) : nullptr;
  return Entry && Entry->Id ? Entry : nullptr;
}

// These take only handles that MPI has just accepted.

/// Also defines a communicator whose making was not seen.
Object *describe(MPI_Comm Comm);
Object *defineComm(MPI_Comm Comm, abi::CommOrigin Origin, uint32_t Parent,
                   uint32_t Order);
Object *defineOver(Object &Parent, ObjectKind In, uintptr_t Handle);
uint32_t defineGroup(MPI_Group Group);

} // namespace instr::rt::mpi

#endif
