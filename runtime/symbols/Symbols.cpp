// Names the functions of -finstrument-functions code, from the module's symbol
// table and debug information. Only such code makes a process load libdw.
#include "runtime/dispatch/Symbols.h"

#include "runtime/core/Critical.h"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <dwarf.h>
#include <elfutils/libdwfl.h>

extern "C" INSTR_EXPORT instr::rt::SymbolFinder instrFindSymbol;

namespace instr::rt {

namespace {

struct Entry {
  uintptr_t Address, Size;
  FunctionSymbol Symbol;
};

struct Index {
  Index *Next;
  const Module *Of;
  std::span<Entry> Entries;

  /// The function that holds the address.
  Entry *find(uintptr_t Address) const {
    auto At = std::ranges::upper_bound(Entries, Address, {}, &Entry::Address);
    if (At == Entries.begin())
      return nullptr;
    At = std::ranges::lower_bound(Entries, At[-1].Address, {}, &Entry::Address);
    return Address - At->Address < At->Size ? &*At : nullptr;
  }
};

std::atomic<Index *> Indexes;

const char *keep(const char *Text) {
  const Critical Guard;
  return keepText(Text).data();
}

void addSymbols(Index &Into, Dwfl_Module *File) {
  const int Count = std::max(dwfl_module_getsymtab(File), 0);
  auto *Entries = static_cast<Entry *>(mapMemory((Count + 1) * sizeof(Entry)));
  size_t Used = 0;
  for (int I = 0; Entries && I < Count; ++I) {
    GElf_Sym Symbol;
    GElf_Addr Address = 0;
    const char *Name = dwfl_module_getsym_info(File, I, &Symbol, &Address,
                                               nullptr, nullptr, nullptr);
    if (Name && Symbol.st_shndx != SHN_UNDEF &&
        GELF_ST_TYPE(Symbol.st_info) == STT_FUNC)
      Entries[Used++] = {Address, Symbol.st_size, {keep(Name), nullptr, 0}};
  }
  Into.Entries = {Entries, Used};
  // Of several names for one address the first is found, so make that stable.
  std::ranges::sort(Into.Entries, [](const Entry &A, const Entry &B) {
    return A.Address != B.Address ? A.Address < B.Address
                                  : strcmp(A.Symbol.Name, B.Symbol.Name) < 0;
  });
}

/// libdw gives a path relative to the unit's directory if the compiler did.
const char *keepAbsolute(const char *Path, const char *Directory) {
  char *Joined = nullptr;
  if (*Path == '/' || !Directory ||
      asprintf(&Joined, "%s/%s", Directory,
               Path + (strncmp(Path, "./", 2) == 0 ? 2 : 0)) < 0)
    return keep(Path);
  const char *Kept = keep(Joined);
  free(Joined);
  return Kept;
}

/// A function's position is that of the first row of the line table at its
/// address; later rows there may belong to what was inlined.
void addPositions(Index &Into, Dwarf_Die *Unit, Dwarf_Addr Bias) {
  Dwarf_Lines *Rows = nullptr;
  size_t Count = 0;
  if (dwarf_getsrclines(Unit, &Rows, &Count) != 0)
    return;
  Dwarf_Attribute Attribute;
  const char *Directory =
      dwarf_formstring(dwarf_attr(Unit, DW_AT_comp_dir, &Attribute));
  const char *LastPath = nullptr, *LastKept = nullptr;
  for (size_t I = 0; I < Count; ++I) {
    Dwarf_Line *Row = dwarf_onesrcline(Rows, I);
    Dwarf_Addr Address = 0;
    bool IsEnd = false;
    int Line = 0;
    dwarf_lineaddr(Row, &Address);
    dwarf_lineendsequence(Row, &IsEnd);
    Entry *E = IsEnd ? nullptr : Into.find(Address + Bias);
    const char *Path =
        E && !E->Symbol.File ? dwarf_linesrc(Row, nullptr, nullptr) : nullptr;
    if (!Path)
      continue;
    if (Path != LastPath)
      LastKept = keepAbsolute(Path, Directory);
    LastPath = Path;
    dwarf_lineno(Row, &Line);
    E->Symbol.File = LastKept;
    E->Symbol.Line = Line;
  }
}

Index *buildIndex(const Module &M) {
  auto *New = static_cast<Index *>(mapMemory(sizeof(Index)));
  if (!New)
    return nullptr;
  New->Of = &M;
  // libdw's own search for separate debug files may go to the network.
  constexpr auto NoOtherFile = [](Dwfl_Module *, void **, const char *,
                                  Dwarf_Addr, const char *, const char *,
                                  GElf_Word, char **) { return -1; };
  static constexpr Dwfl_Callbacks Callbacks{nullptr, NoOtherFile, nullptr,
                                            nullptr};
  // The session is ended at once, so that the program keeps its descriptors.
  if (Dwfl *Session = dwfl_begin(&Callbacks)) {
    Dwfl_Module *File =
        dwfl_report_elf(Session, "", M.Path.data(), -1, M.Bias, true);
    dwfl_report_end(Session, nullptr, nullptr);
    if (File) {
      addSymbols(*New, File);
      Dwarf_Addr Bias = 0;
      for (Dwarf_Die *Unit = nullptr;
           (Unit = dwfl_module_nextcu(File, Unit, &Bias));)
        addPositions(*New, Unit, Bias);
    }
    dwfl_end(Session);
  }
  New->Next = Indexes;
  while (!Indexes.compare_exchange_weak(New->Next, New)) {
  }
  return New;
}

} // namespace

} // namespace instr::rt

instr::rt::FunctionSymbol instrFindSymbol(const instr::rt::Module &M,
                                          const void *Function) {
  using namespace instr::rt;
  const Index *Found = Indexes;
  while (Found && Found->Of != &M)
    Found = Found->Next;
  if (!Found)
    Found = buildIndex(M);
  const Entry *E =
      Found ? Found->find(reinterpret_cast<uintptr_t>(Function)) : nullptr;
  return E ? E->Symbol : FunctionSymbol{};
}
