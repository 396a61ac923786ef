// Reads a loaded module's ELF file, for the parts that the loader leaves out.
#ifndef INSTR_RUNTIME_CORE_BINARYFILE_H
#define INSTR_RUNTIME_CORE_BINARYFILE_H

#include "runtime/core/Modules.h"

namespace instr::rt {

/// A file that cannot be read, or is no longer the one that was loaded, is like
/// one without sections.
class BinaryFile {
public:
  explicit BinaryFile(const Module &M);
  BinaryFile(const BinaryFile &) = delete;
  BinaryFile &operator=(const BinaryFile &) = delete;
  ~BinaryFile();

  std::span<const char> image() const { return Image; }
  /// The caller becomes the one to unmap the image.
  std::span<const char> keepMapped();

  /// The section of that name, or null.
  const ElfW(Shdr) * section(std::string_view Name) const;

  /// The full table, or else the dynamic one.
  std::span<const ElfW(Sym)> symbols() const;
  std::string_view nameOf(const ElfW(Sym) & Symbol) const;
  /// Null if the file does not define that symbol.
  const ElfW(Sym) * definitionOf(std::string_view Name) const;

private:
  /// A part of the file as an array; empty if it is not all within the file.
  template <class T>
  std::span<const T> partAt(uint64_t Offset, uint64_t Size) const;
  std::string_view textAt(uint32_t Section, uint32_t Offset) const;

  std::span<const char> Image;
  bool IsKept = false;
  std::span<const ElfW(Shdr)> Sections;
  uint32_t SectionNames = 0;
  const ElfW(Shdr) *SymbolTable = nullptr;
};

} // namespace instr::rt

#endif
