// A program may test a weak reference to learn whether it has MPI or OpenMP.
// Our interposers must not make the answer yes.
#include "runtime/core/Critical.h"
#include "runtime/dispatch/Dispatch.h"
#include "runtime/dispatch/Loader.h"

#include <dlfcn.h>
#include <sys/auxv.h>
#include <sys/mman.h>

namespace instr::rt {

namespace {

void clearSlot(const Module &M, void **Slot) {
  const uintptr_t Size = getauxval(AT_PAGESZ);
  const uintptr_t Page = reinterpret_cast<uintptr_t>(Slot) & -Size;
  bool IsReadOnly = false, IsData = false;
  for (const ElfW(Phdr) & Segment : M.Segments) {
    const uintptr_t Begin = M.Bias + Segment.p_vaddr,
                    End = Begin + Segment.p_memsz;
    if (Segment.p_type == PT_GNU_RELRO)
      IsReadOnly = Page >= (Begin & -Size) && Page < (End & -Size);
    if (Segment.p_type == PT_LOAD && Segment.p_flags & PF_W)
      IsData |= reinterpret_cast<uintptr_t>(Slot) - Begin < Segment.p_memsz;
  }
  if (!IsData ||
      (IsReadOnly && sys(SYS_mprotect, Page, Size, PROT_READ | PROT_WRITE)))
    return;
  *Slot = nullptr;
  if (IsReadOnly)
    sys(SYS_mprotect, Page, Size, PROT_READ);
}

} // namespace

void restoreWeakReferences(const Module &M) {
  const auto *Relocations = M.dynamicTable<ElfW(Rela)>(DT_RELA);
  const auto *Symbols = M.dynamicTable<ElfW(Sym)>(DT_SYMTAB);
  const char *Names = M.dynamicTable<char>(DT_STRTAB);
  const size_t Count = M.dynamicEntry(DT_RELASZ) / sizeof *Relocations;
  // The relocations without a symbol come first.
  for (size_t I = M.dynamicEntry(DT_RELACOUNT); I < Count; ++I) {
    const ElfW(Sym) &Symbol = Symbols[ELF64_R_SYM(Relocations[I].r_info)];
    auto **Slot = reinterpret_cast<void **>(M.Bias + Relocations[I].r_offset);
    if (ELF64_ST_BIND(Symbol.st_info) != STB_WEAK ||
        Symbol.st_shndx != SHN_UNDEF || !isInterposer(*Slot))
      continue;
    if (!dlsym(RTLD_NEXT, Names + Symbol.st_name)) {
      dlerror();
      clearSlot(M, Slot);
    }
  }
}

} // namespace instr::rt
