// Patches the entries of functions, so that their calls go through the
// trampoline, and switches them on and off while threads run.
#ifndef INSTR_RUNTIME_CORE_ENTRIES_H
#define INSTR_RUNTIME_CORE_ENTRIES_H

#include "abi/Descriptors.h"
#include "runtime/core/Modules.h"
#include "runtime/core/NextEvent.h"

namespace instr::rt {

/// One piece of machine code that a call of a function may enter. GCC makes
/// several of one function: clones, and parts that it splits off.
struct PatchedEntry {
  /// The patched code jumps through this field, so it comes first.
  void (*Trampoline)() = instrTrampoline;
  /// The function that this is an entry of. The descriptor's `Hook` points to
  /// the function's first entry, and `NextOfFunction` links the rest.
  abi::FunctionDescriptor *Function = nullptr;
  const PatchedEntry *NextOfFunction = nullptr;
  /// Where the code goes on after the patched bytes, and for how many bytes.
  uintptr_t Body = 0;
  uint32_t BodySize = 0;
  /// A part holds the rest of a function whose first test is elsewhere. A call
  /// of it from its own function is not a new call.
  bool IsPart = false;
  NextEvent AfterEntry{};
  /// Code, on processors where the patched bytes have room only for a jump.
  alignas(16) uint8_t Stub[16] = {};
};

/// Copies the entries to memory near the module, patches its code, and switches
/// the functions on unless recording is paused. No thread may be running that
/// code yet. If the system refuses, this says so once and returns no entries.
std::span<PatchedEntry> patchEntries(const Module &M,
                                     std::span<const PatchedEntry> Entries);
/// Frees a module's entries. Its code must have been unmapped.
void releaseEntries(std::span<PatchedEntry> &Entries);

/// These make the code follow the descriptors' `On`, for one function or for a
/// whole module. They need a `Critical`.
void applySwitch(const abi::FunctionDescriptor &Function);
void applySwitches(const Module &M);

/// The event that follows the code at that address of the module, if any.
NextEvent nextEventAt(const Module &M, uintptr_t Address);

/// The module that has an entry, with its `Stub`, at the address; or null.
/// Needs a `Critical`.
const Module *moduleOfEntry(uintptr_t Address);

} // namespace instr::rt

#endif
