// The executable and the libraries of the process.
#ifndef INSTR_RUNTIME_CORE_MODULES_H
#define INSTR_RUNTIME_CORE_MODULES_H

#include "abi/Descriptors.h"
#include "runtime/core/System.h"

#include <span>

namespace instr::rt {

/// Never freed: a library that is loaded again at the same address reuses it.
struct Module {
  Module *Next;
  /// As the loader knows it, which is "" for the executable; and absolute.
  std::string_view Name, Path;
  std::string_view BuildId;
  /// What the loader added to the file's addresses, and the range in memory.
  uintptr_t Bias, Begin, End;
  /// 0 until a region needs the module to be defined.
  uint32_t Id;
  /// Empty before registration and after the module's destructors.
  std::span<abi::FunctionDescriptor> Functions;
  /// Stays, because code may still run after those destructors.
  bool EverRegistered;

  bool contains(const void *Address) const {
    return reinterpret_cast<uintptr_t>(Address) - Begin < End - Begin;
  }
};

/// The module that is mapped at `Address` now, or null. Not under a `Critical`.
INSTR_EXPORT Module *findModule(const void *Address);
/// Newest first. The list only grows at its front, so it can be walked freely.
Module *firstModule();

} // namespace instr::rt

#endif
