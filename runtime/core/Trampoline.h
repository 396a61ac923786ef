// What Trampoline.S calls when a patched function is entered and when it
// returns: first the quick path, and if that declines, the general one.
//
// `Sp` is the stack pointer as it was before the call instruction.
#ifndef INSTR_RUNTIME_CORE_TRAMPOLINE_H
#define INSTR_RUNTIME_CORE_TRAMPOLINE_H

#include "runtime/core/ReturnStubs.h"
#include "runtime/core/Thread.h"

namespace instr::rt {

/// The callee of a tail call has the same stack pointer as its caller. Its
/// frame is still a child, and gets an address one byte lower. That leaves room
/// for this many addresses, and further frames share the last. Among those, a
/// function that comes again takes its own earlier place, so that an endless
/// cycle needs no more memory.
inline constexpr uintptr_t LongestChain = 8;

/// The address of the frame that a call opens.
constexpr uintptr_t frameAddress(uintptr_t Sp) { return Sp - 1; }

/// Whether the frame is that of the call at `Sp`, or of one of its tail calls.
[[gnu::always_inline]] inline bool isInChain(const Frame &F, uintptr_t Sp) {
  return frameAddress(Sp) - F.Sp < LongestChain && F.Kind == FrameKind::Patched;
}

struct QuickEntry {
  /// Where the call goes on: a return stub or the body. 0 if the entry has not
  /// been dealt with.
  uintptr_t Target;
  /// Not null if `instrEnter` has to be called as well.
  const PatchedEntry *Unfinished;
};

extern "C" {
/// These two use only the general registers, and call nothing.
QuickEntry instrEnterQuickly(const PatchedEntry &Entry, uintptr_t ReturnAddress,
                             uintptr_t Sp);
/// Returns false if `instrExit` has to be called as well. The `Registers` are
/// the program's, for a `LoopTest`.
bool instrExitQuickly(const ReturnStub &Stub, uintptr_t Sp,
                      const uint64_t *Registers);

/// Takes and returns a `QuickEntry::Target`.
uintptr_t instrEnter(const PatchedEntry &Entry, uintptr_t ReturnAddress,
                     uintptr_t Sp, uintptr_t Target);
void instrExit(uintptr_t Sp);
}

} // namespace instr::rt

#endif
