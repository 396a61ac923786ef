// The model that both OpenMP runtimes are mapped to: teams, members and loops.
#ifndef INSTR_RUNTIME_OPENMP_CONSTRUCTS_H
#define INSTR_RUNTIME_OPENMP_CONSTRUCTS_H

#include "runtime/dispatch/Hook.h"

namespace instr::rt::openmp {

/// A team that is being forked; its members share it. The `Id` is 0 if the fork
/// was not recorded, and then nothing else of the team is.
struct Team {
  uint64_t Id = 0;
  uint32_t Region = 0;
};

/// On the thread that opens the region. `Requested` is 0 if unknown.
Team fork(Site &From, uintptr_t Sp, uint32_t Requested);
void join();

/// On each member, around its part of the region. The barrier that follows
/// makes no call: readers take it to last from `endMember` to the `join`.
void beginMember(const Team &T, uint32_t Number);
void endMember();

/// Calls the program's outlined `Body` as member `Number`, inside the loop or
/// sections `Work` if that is not 0. `Words` has at least 6 entries.
void runMember(const Team &T, uint32_t Number, uint32_t Work, void *Body,
               void *const *Words, size_t Count);

/// A worksharing construct: a loop, or sections.
void beginWork(uint32_t Region, uintptr_t Sp);
/// Does nothing unless such a construct is the innermost frame.
void endWork(uintptr_t Sp);

} // namespace instr::rt::openmp

#endif
