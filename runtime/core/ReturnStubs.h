// How the runtime gets control back when a patched function returns.
//
// The size of the function's stack arguments is unknown, so it must find the
// stack just as its caller left it. The trampoline therefore goes to a return
// stub, which takes the caller's return address off, calls the body, and then
// puts that address back and records the exit.
//
// A stub is made once for each pair of call site and callee, and never changes.
// So a call under way has no state outside its own stack, and survives longjmp,
// fork, and stacks that are switched, copied or moved to another thread. It
// takes no stack either. Unwinders read the return address from the stub's
// data, by the rules in Trampoline.S.
#ifndef INSTR_RUNTIME_CORE_RETURNSTUBS_H
#define INSTR_RUNTIME_CORE_RETURNSTUBS_H

#include "runtime/core/Entries.h"
#include "runtime/core/ReturnStubLayout.h"

namespace instr::rt {

/// A stub's data.
struct alignas(RETURN_STUB_SIZE) ReturnStub {
  /// Unwinders expect this field first.
  uintptr_t ReturnAddress;
  uintptr_t Body;
  const ReturnStub *NextInBucket;
  bool IsPart;
  /// A function calls its own part here, which is not recorded.
  bool IsOwnPart;

  uintptr_t code() const {
    return reinterpret_cast<uintptr_t>(this) - RETURN_STUB_AREA;
  }
};
static_assert(sizeof(ReturnStub) == RETURN_STUB_SIZE);

extern "C" [[gnu::visibility("hidden")]] uint8_t InstrReturnStubs[];

/// The stub whose code holds the address, or null.
inline const ReturnStub *returnStubAt(uintptr_t Address) {
  return Address - reinterpret_cast<uintptr_t>(InstrReturnStubs) <
                 RETURN_STUB_AREA
             ? reinterpret_cast<const ReturnStub *>(
                   (Address & -RETURN_STUB_SIZE) + RETURN_STUB_AREA)
             : nullptr;
}

/// What follows the return through the stub.
[[gnu::always_inline]] inline NextEvent &afterReturn(const ReturnStub &Stub) {
  static_assert(sizeof(NextEvent) <= RETURN_STUB_SIZE);
  return *reinterpret_cast<NextEvent *>(reinterpret_cast<uintptr_t>(&Stub) +
                                        RETURN_STUB_AREA);
}
/// The module's code is about to go, and other code may come in its place.
/// Needs a `Critical`.
void forgetReturnsTo(const Module &M);

/// A hash table that can be read without a lock.
extern "C" [[gnu::visibility("hidden")]] std::atomic<const ReturnStub *>
    InstrStubBuckets[1 << STUB_BUCKET_BITS];
inline std::atomic<const ReturnStub *> &bucketOf(uintptr_t ReturnAddress,
                                                 uintptr_t Body) {
  return InstrStubBuckets[static_cast<uint32_t>(ReturnAddress + Body) *
                              STUB_HASH_FACTOR >>
                          (32 - STUB_BUCKET_BITS)];
}

[[gnu::always_inline]] inline const ReturnStub *
findReturnStub(uintptr_t ReturnAddress, const PatchedEntry &Entry) {
  const ReturnStub *Stub =
      bucketOf(ReturnAddress, Entry.Body).load(std::memory_order_acquire);
  // Another library may have been at these addresses before.
  while (Stub && (Stub->ReturnAddress != ReturnAddress ||
                  Stub->Body != Entry.Body || Stub->IsPart != Entry.IsPart))
    Stub = Stub->NextInBucket;
  return Stub;
}

/// Finds or makes the stub for that call site and callee; null if there is no
/// room for another.
const ReturnStub *makeReturnStub(uintptr_t ReturnAddress,
                                 const PatchedEntry &Entry);

/// Makes sure that the next stub has its code. Returns 0 or an errno. Needs a
/// `Critical`.
int prepareReturnStubs();

} // namespace instr::rt

#endif
