// A call stack as raw addresses, with the places where its return addresses
// lie. To compare those takes a few nanoseconds, and tells whether the thread
// has come the same way again. Taking one defines nothing in the trace.
#ifndef INSTR_RUNTIME_SAMPLING_STACKPRINT_H
#define INSTR_RUNTIME_SAMPLING_STACKPRINT_H

#include "runtime/sampling/Stacks.h"
#include "runtime/sampling/python/Frames.h"

namespace instr::rt {

class StackPrint {
public:
  static constexpr unsigned Deepest = 48;

  /// `Sp` is an address in the runtime's outermost frame. Python calls malloc
  /// also while it changes its frames, which then cannot be trusted.
  void take(uintptr_t Sp, bool TrustsPython);
  /// Only for a stack on which it has been taken with the same `Sp`.
  [[gnu::always_inline]] bool matches(uintptr_t Sp) const {
    for (uint32_t I = 0; I < Size; ++I)
      if (Offsets[I] &&
          *reinterpret_cast<const uintptr_t *>(Sp + Offsets[I]) != Returns[I])
        return false;
    return !InPython || Line == python::callingLine(TrustsPython);
  }
  /// Never 0. It does not depend on where the frames lie.
  uint64_t hash() const;
  /// Whether its frames have the sizes of the other's.
  bool liesLike(const StackPrint &Other) const {
    return std::equal(Offsets, Offsets + Size, Other.Offsets,
                      Other.Offsets + Other.Size);
  }
  /// Defines the locations, and returns how many it has put into `Into`.
  uint32_t locate(uint32_t *Into) const;

private:
  uint32_t Size;
  /// Many lines of a script come by the same native functions.
  bool InPython, TrustsPython;
  ScriptLine *Line;
  /// Where each return address lies above `Sp`; 0 if it is not to be compared.
  uint32_t Offsets[Deepest];
  uintptr_t Returns[Deepest];
};

} // namespace instr::rt

#endif
