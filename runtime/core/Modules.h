// The executable and the libraries of the process.
#ifndef INSTR_RUNTIME_CORE_MODULES_H
#define INSTR_RUNTIME_CORE_MODULES_H

#include "abi/Descriptors.h"
#include "runtime/core/System.h"

#include <link.h>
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

  /// This and the next three are valid only while the module is loaded.
  std::span<const ElfW(Phdr)> Segments;
  /// 0 if there is none.
  uintptr_t dynamicEntry(long Tag) const;
  template <class T> const T *dynamicTable(long Tag) const {
    // The loader relocates these entries, unless they are read-only.
    const uintptr_t Value = dynamicEntry(Tag);
    return reinterpret_cast<const T *>(Value && Value < Begin ? Value + Bias
                                                              : Value);
  }
  /// Whether the module imports or exports a symbol whose name ends so.
  bool mentions(const char *Symbol) const;

  /// The version of the symbol that the module imports, or null.
  const char *versionWanted(const char *Symbol) const;
  bool contains(const void *Address) const {
    return reinterpret_cast<uintptr_t>(Address) - Begin < End - Begin;
  }
};

/// The module that is mapped at `Address` now, or null.
INSTR_EXPORT Module *findModule(const void *Address);
/// Newest first. The list only grows at its front, so it can be walked freely.
Module *firstModule();

} // namespace instr::rt

#endif
