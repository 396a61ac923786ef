#include "runtime/core/BinaryFile.h"

#include "runtime/core/Process.h"

#include <algorithm>
#include <cstring>
#include <fcntl.h>

namespace instr::rt {

namespace {

std::span<const char> mapFile(const char *Path) {
  std::span<const char> Image;
  File(Path, O_RDONLY).use([&](OpenFile In) {
    const uint64_t Size = In.size();
    if (const void *Address = In.mapToRead(Size))
      Image = {static_cast<const char *>(Address), Size};
    return 0;
  });
  return Image;
}

} // namespace

template <class T>
std::span<const T> BinaryFile::partAt(uint64_t Offset, uint64_t Size) const {
  if (Offset > Image.size() || Size > Image.size() - Offset ||
      Offset % alignof(T))
    return {};
  return {reinterpret_cast<const T *>(Image.data() + Offset), Size / sizeof(T)};
}

BinaryFile::BinaryFile(const Module &M)
    : Image(
          mapFile(M.Path == programPath() ? "/proc/self/exe" : M.Path.data())) {
  const auto Header = partAt<ElfW(Ehdr)>(0, sizeof(ElfW(Ehdr)));
  if (Header.empty())
    return;
  // The program headers of another build would hardly be the same.
  const auto Segments =
      partAt<char>(Header[0].e_phoff, M.Segments.size_bytes());
  if (Segments.empty() ||
      memcmp(Segments.data(), M.Segments.data(), Segments.size()) != 0)
    return;
  Sections = partAt<ElfW(Shdr)>(Header[0].e_shoff,
                                Header[0].e_shnum * sizeof(ElfW(Shdr)));
  SectionNames = Header[0].e_shstrndx;
  SymbolTable = section(".symtab");
  if (!SymbolTable)
    SymbolTable = section(".dynsym");
}

BinaryFile::~BinaryFile() {
  if (!IsKept)
    unmapMemory(const_cast<char *>(Image.data()), Image.size());
}

std::span<const char> BinaryFile::keepMapped() {
  IsKept = true;
  return Image;
}

std::string_view BinaryFile::textAt(uint32_t Section, uint32_t Offset) const {
  if (Section >= Sections.size())
    return {};
  const auto Texts =
      partAt<char>(Sections[Section].sh_offset, Sections[Section].sh_size);
  if (Offset >= Texts.size())
    return {};
  return {&Texts[Offset], strnlen(&Texts[Offset], Texts.size() - Offset)};
}

const ElfW(Shdr) * BinaryFile::section(std::string_view Name) const {
  const auto Found = std::ranges::find(Sections, Name, [&](const auto &Each) {
    return textAt(SectionNames, Each.sh_name);
  });
  return Found == Sections.end() ? nullptr : &*Found;
}

std::span<const ElfW(Sym)> BinaryFile::symbols() const {
  if (!SymbolTable)
    return {};
  return partAt<ElfW(Sym)>(SymbolTable->sh_offset, SymbolTable->sh_size);
}

std::string_view BinaryFile::nameOf(const ElfW(Sym) & Symbol) const {
  return textAt(SymbolTable->sh_link, Symbol.st_name);
}

const ElfW(Sym) * BinaryFile::definitionOf(std::string_view Name) const {
  for (const ElfW(Sym) & Symbol : symbols())
    if (Symbol.st_shndx != SHN_UNDEF && nameOf(Symbol) == Name)
      return &Symbol;
  return nullptr;
}

} // namespace instr::rt
