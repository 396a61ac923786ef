// The functions of -fpatchable-function-entry=5. They have no descriptors, so
// their names come from the symbol table and their lines from the debug
// information.
#include "abi/Unrecorded.h"
#include "runtime/core/BinaryFile.h"
#include "runtime/core/Entries.h"
#include "runtime/core/MachineCode.h"
#include "runtime/core/Process.h"
#include "runtime/core/Regions.h"
#include "runtime/core/ScratchArray.h"
#include "runtime/dispatch/Loader.h"
#include "runtime/patching/Candidate.h"
#include "runtime/patching/Patching.h"
#include "runtime/sampling/FrameIndex.h"

#include <algorithm>
#include <dlfcn.h>
#include <tuple>

namespace instr::rt {

namespace {

bool startsWithNops(const Module &M, const uint8_t *Function) {
  return M.hasEntryAt(Function) && arch::isNops(arch::entryOf(Function));
}

/// The function that a row of the unwind index stands for, if it has NOPs.
const uint8_t *functionWithNops(const Module &M, const uint8_t *Start) {
  if (startsWithNops(M, Start))
    return Start;
  // GCC before 11 begins a function's unwind rules after its NOPs.
  const uint8_t *Before = Start - arch::EntrySize;
  return M.hasEntryAt(Before) && arch::isUnmistakableNop(Before) ? Before
                                                                 : nullptr;
}

/// Searching a small library's code costs less than opening its file, and MPI
/// loads a hundred of those.
bool isSmallAndWithoutNops(const Module &M) {
  constexpr size_t Small = 512 << 10;
  return !M.Name.empty() &&
         std::ranges::none_of(M.Segments, [&](const ElfW(Phdr) & Segment) {
           return isPlainCode(Segment) &&
                  (Segment.p_memsz > Small ||
                   arch::containsNops({reinterpret_cast<const uint8_t *>(
                                           M.Bias + Segment.p_vaddr),
                                       Segment.p_memsz}));
         });
}

/// Whether a compiler, or gcc.specs, has said so in the file.
bool saysItHasEntries(const BinaryFile &File) {
  return File.section("__patchable_function_entries") ||
         File.section(".note.instr");
}

/// Guesses whether a binary has patchable entries where its sections do not
/// tell, as when gold's --gc-sections has dropped the compiler's. Looking at
/// code reads it from disk, so this looks at a few functions, and of libraries
/// only at those that gold has linked.
bool seemsToHaveEntries(const Module &M, const BinaryFile &File,
                        const FrameIndex &Index) {
  constexpr size_t Looks = 32;
  if (!M.Name.empty() && !File.section(".note.gnu.gold-version"))
    return false;
  for (size_t I = 0; I < Index.size(); I += Index.size() / Looks + 1)
    if (functionWithNops(M, Index.startOf(I)))
      return true;
  return false;
}

/// Takes off the suffixes that compilers give to their copies of a function.
/// Other dots stay: those in the name of a coroutine, say.
void findStem(Candidate &C) {
  std::string_view Rest = C.Stem = C.Original = C.Symbol;
  for (size_t Dot; (Dot = Rest.rfind('.')) != std::string_view::npos && Dot;) {
    const std::string_view Word(Rest.data() + Dot + 1, Rest.size() - Dot - 1);
    Rest.remove_suffix(Word.size() + 1);
    const bool IsClone = Word == "constprop" || Word == "isra" ||
                         Word == "part" || Word == "specialized";
    if (IsClone || Word == "lto_priv" || Word == "localalias" ||
        Word == "llvm" || Word == "__uniq")
      C.Original = Rest;
    else if (Word.find_first_not_of("0123456789") != std::string_view::npos)
      return;
    C.IsClone |= IsClone;
    C.IsPart |= Word == "part";
    C.Stem = Rest;
  }
}

bool isLeftOut(const Candidate &C) {
  // A resolver chooses among a function's versions, before anything is patched.
  return abi::reasonNotToRecord(C.Symbol) || C.Stem.ends_with(".resolver") ||
         C.Stem.ends_with(".cold");
}

/// The module's functions that have NOPs, sorted by address, with one name for
/// each.
std::span<Candidate> findCandidates(const Module &M, const BinaryFile &File,
                                    const FrameIndex &Index,
                                    ScratchArray<Candidate> &Found) {
  for (const ElfW(Sym) & Symbol : File.symbols())
    if (const uintptr_t Address = M.Bias + Symbol.st_value;
        ELF64_ST_TYPE(Symbol.st_info) == STT_FUNC &&
        Symbol.st_shndx != SHN_UNDEF &&
        startsWithNops(M, reinterpret_cast<const uint8_t *>(Address)))
      Found.add({Address, Symbol.st_size, File.nameOf(Symbol),
                 ELF64_ST_BIND(Symbol.st_info) == STB_LOCAL});
  for (size_t I = 0; I < Index.size(); ++I)
    if (const uint8_t *Function = functionWithNops(M, Index.startOf(I)))
      Found.add({reinterpret_cast<uintptr_t>(Function)});

  // Of several names for one address, the public and plain one comes first.
  const std::span All = Found.items();
  std::ranges::sort(All, [](const Candidate &A, const Candidate &B) {
    const auto Rank = [](const Candidate &C) {
      return std::tuple(C.Symbol.empty(), C.IsLocal,
                        C.Symbol.find_first_not_of('_'), C.Symbol.size());
    };
    return A.Address != B.Address ? A.Address < B.Address
           : Rank(A) != Rank(B)   ? Rank(A) < Rank(B)
                                  : A.Symbol > B.Symbol;
  });
  const std::span Named(
      All.begin(), std::ranges::unique(All, {}, &Candidate::Address).begin());
  std::ranges::for_each(Named, findStem);
  return {Named.begin(), std::ranges::remove_if(Named, isLeftOut).begin()};
}

void addSourcePositions(const Module &M, const BinaryFile &File,
                        std::span<Candidate> Candidates) {
  if (!File.section(".debug_line"))
    return;
  // Without the adapter, positions are read from the binary by each report.
  static auto *Read = static_cast<LineReader *>(nullptr);
  if (!Read)
    Read = reinterpret_cast<LineReader *>(
        loadAdapter("libinstr-lines.so", "instrReadLines"));
  if (!Read) {
    dlerror();
    return;
  }
  // libdw changes the headers of compressed sections, in our private copy.
  if (sys(SYS_mprotect, File.image().data(), File.image().size(),
          PROT_READ | PROT_WRITE) == 0)
    Read(File.image(), M.Bias, Candidates, [](const char *Text) {
      const Critical Guard;
      return keepText(Text).data();
    });
}

std::string_view fileOf(const Candidate &C) { return C.File ? C.File : ""; }

/// Whether `Next` is more code of the function that `Last` is code of. That may
/// also be a static function of a header, of which many objects have a copy.
bool isSameFunction(const Candidate &Last, const Candidate &Next) {
  return !Next.Stem.empty() && Next.Original == Last.Original &&
         fileOf(Next) == fileOf(Last) &&
         (Next.IsClone || (Next.File && Next.Line == Last.Line));
}

/// Gives each function of the source one descriptor for all its entries.
void describeFunctions(Module &M, std::span<Candidate> Candidates,
                       ScratchArray<PatchedEntry> &Entries) {
  std::ranges::sort(Candidates, {}, [](const Candidate &C) {
    return std::tuple(C.Original, fileOf(C), C.Line, C.IsClone, C.Address);
  });
  size_t Count = 0;
  for (size_t I = 0; I < Candidates.size(); ++I)
    Count += !I || !isSameFunction(Candidates[I - 1], Candidates[I]);
  auto *Next =
      static_cast<NamedFunction *>(mapMemory(Count * sizeof(NamedFunction)));
  if (!Next)
    return;
  const Critical Guard;
  M.NamedFunctions = {Next, Count};
  for (size_t I = 0; I < Candidates.size(); ++I) {
    const Candidate &C = Candidates[I];
    if (!I || !isSameFunction(Candidates[I - 1], C))
      *Next++ = {{.Flags = NamedFunction::Flag, .Line = C.Line},
                 &M,
                 C.Stem,
                 C.File,
                 C.Address};
    const auto Body = reinterpret_cast<uintptr_t>(
        arch::entryOf(reinterpret_cast<const uint8_t *>(C.Address)) +
        arch::EntrySize);
    Entries.add({.Function = Next - 1,
                 .Body = Body,
                 .BodySize = static_cast<uint32_t>(
                     std::max(C.Address + C.Size, Body) - Body),
                 .IsPart = C.IsPart});
  }
}

} // namespace

void patchNopEntries(Module &M) {
  if (isSmallAndWithoutNops(M))
    return;
  BinaryFile File(M);
  const FrameIndex Index(M.Begin);
  if (!saysItHasEntries(File) && !seemsToHaveEntries(M, File, Index))
    return;
  ScratchArray<Candidate> Found(File.symbols().size() + Index.size());
  const std::span Candidates = findCandidates(M, File, Index, Found);
  // The note of gcc.specs is also in a binary that has no function to record.
  if (Found.items().empty() && saysItHasEntries(File) &&
      (!File.section(".note.instr") || !File.section(".symtab")))
    reportModule(M, "has no entry that instr can patch, so its functions are "
                    "known only from samples; build it with "
                    "-fpatchable-function-entry=5, and do not strip it");
  if (Candidates.empty())
    return;
  addSourcePositions(M, File, Candidates);
  ScratchArray<PatchedEntry> Entries(Candidates.size());
  describeFunctions(M, Candidates, Entries);
  const Critical Guard;
  M.Image = File.keepMapped();
  M.NopEntries = patchEntries(M, Entries.items());
}

} // namespace instr::rt
