// Gives an id to each thing that a thread waits for, and remembers where it
// came from. Nothing is written for one that is never contended.
#ifndef INSTR_RUNTIME_PTHREAD_OBJECTS_H
#define INSTR_RUNTIME_PTHREAD_OBJECTS_H

#include "abi/Definitions.h"
#include "runtime/core/System.h"

namespace instr::rt {

struct SyncObject {
  abi::SyncType Type;
  const void *Address;
  /// A word in the object that libc only ever zeroes, or null. It holds the
  /// address of the code that first used the object, and later its id. C++'s
  /// mutexes make no call when they begin or end, so only this shows that an
  /// address is used anew.
  uintptr_t *Spare = nullptr;
};

/// The object begins anew, by a call that returns to `Caller`; or it ends, if
/// that is null.
INSTR_EXPORT void renewObject(const SyncObject &Object, const void *Caller);

inline void noteUse(const SyncObject &Object, const void *Caller) {
  if (uintptr_t Unused = 0;
      Object.Spare && !__atomic_load_n(Object.Spare, __ATOMIC_RELAXED))
    __atomic_compare_exchange_n(Object.Spare, &Unused,
                                reinterpret_cast<uintptr_t>(Caller), false,
                                __ATOMIC_RELAXED, __ATOMIC_RELAXED);
}

/// Defines it if need be; 0 if recording has stopped.
uint32_t objectId(const SyncObject &Object);

} // namespace instr::rt

#endif
