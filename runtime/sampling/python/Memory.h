// Reads the interpreter's memory. A sample may interrupt it while a frame is
// half made, so any pointer may be stale or no pointer at all.
#ifndef INSTR_RUNTIME_SAMPLING_PYTHON_MEMORY_H
#define INSTR_RUNTIME_SAMPLING_PYTHON_MEMORY_H

#include "abi/Events.h"
#include "runtime/sampling/FrameRule.h"

#include <span>

namespace instr::rt::python {

/// For one look at a stack. It asks the kernel about each page first, unless it
/// `IsTrusted`: inside a call from Python, the thread's frames are whole.
class Memory {
public:
  explicit Memory(bool IsTrusted) : IsTrusted(IsTrusted) {}

  /// Empty if they cannot be read.
  std::span<const uint8_t> bytes(uintptr_t Address, size_t Size) {
    if (Address < PageSize || Address + Size < Address)
      return {};
    for (uintptr_t Page = Address & -PageSize;
         !IsTrusted && Page < Address + Size; Page += PageSize) {
      uintptr_t &Slot = Readable[Page / PageSize % std::size(Readable)];
      if (uintptr_t Word = 0; Slot != Page && !StackReader(0).read(Page, Word))
        return {};
      Slot = Page;
    }
    return {reinterpret_cast<const uint8_t *>(Address), Size};
  }

  /// 0 if it cannot be read.
  template <class T = uintptr_t> T get(uintptr_t Address) {
    const std::span<const uint8_t> Found = bytes(Address, sizeof(T));
    return Found.empty() ? T() : abi::getRaw<T>(Found.data());
  }

private:
  static constexpr uintptr_t PageSize = 4096;
  const bool IsTrusted;
  uintptr_t Readable[16] = {};
};

} // namespace instr::rt::python

#endif
