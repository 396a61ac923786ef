// A module's calls of libc that the runtime must see. Its own slots for
// them are rewritten, so that no other module's calls change.
#include "runtime/core/Process.h"
#include "runtime/core/Regions.h"
#include "runtime/core/Trampoline.h"
#include "runtime/dispatch/Probes.h"
#include "runtime/kokkos/Attach.h"
#include "runtime/patching/Patching.h"

#include <cstring>
#include <dlfcn.h>

namespace instr::rt {

// In Imports.S. Each calls `instrBeforeLoader` with its row of `Imports` and
// its first two arguments, and then jumps to the function that this returns.
extern "C" {
void instrDlopen();
void instrDlmopen();
void instrDlsym();
void instrDlvsym();
}

namespace {

void finalize(void *Handle);

constinit struct Import {
  const char *Symbol;
  void (*Ours)();
  void *Real = nullptr;
} Imports[] = {{"dlopen", instrDlopen},
               {"dlmopen", instrDlmopen},
               {"dlsym", instrDlsym},
               {"dlvsym", instrDlvsym},
               {"__cxa_finalize", nullptr}};
Import &Finalize = std::end(Imports)[-1];

/// A library calls this among its last destructors, with an address of its own.
/// After that its code must not be written, since it may be unmapped.
void finalize(void *Handle) {
  reinterpret_cast<void (*)(void *)>(Finalize.Real)(Handle);
  if (Module *M = findModule(Handle))
    forgetRegionsOf(*M);
}

void findRealFunctions() {
  Finalize.Ours = reinterpret_cast<void (*)()>(finalize);
  // If the executable has its own, such as a sanitizer's, calls stay with that.
  for (Import &Each : Imports)
    if (void *Next = dlsym(RTLD_NEXT, Each.Symbol);
        Next == dlsym(RTLD_DEFAULT, Each.Symbol))
      Each.Real = Next;
}

} // namespace

/// The loader's functions act for the module that their return address is in.
/// After a tail call from a recorded function that would be a return stub's. So
/// the function ends here, and its own return address is put back.
extern "C" void *instrBeforeLoader(unsigned Row, uintptr_t *ReturnAddress,
                                   uintptr_t Sp, void *Handle,
                                   const char *Symbol) {
  if (const ReturnStub *Stub = returnStubAt(*ReturnAddress)) {
    *ReturnAddress = Stub->ReturnAddress;
    instrExit(Sp);
  }
  const auto *Caller = reinterpret_cast<const void *>(*ReturnAddress);
  if (Imports[Row].Ours != instrDlsym)
    return Imports[Row].Real;
  if (findsOnlyInterposer(Handle, Symbol, Caller))
    return reinterpret_cast<void *>(failLookup);
  if (kokkos::asksForCallback(Handle, Symbol, Caller))
    return reinterpret_cast<void *>(kokkos::lookUpCallback);
  return Imports[Row].Real;
}

void redirectImports(const Module &M, std::string_view Only) {
  if (!Finalize.Ours)
    findRealFunctions();
  const auto *Symbols = M.dynamicTable<ElfW(Sym)>(DT_SYMTAB);
  const char *Names = M.dynamicTable<char>(DT_STRTAB);
  for (const std::span<const ElfW(Rela)> Table : M.symbolRelocations())
    for (const ElfW(Rela) & Relocation : Table) {
      const ElfW(Sym) &Symbol = Symbols[ELF64_R_SYM(Relocation.r_info)];
      for (const Import &Each : Imports)
        if (Each.Real && Symbol.st_shndx == SHN_UNDEF &&
            (Only.empty() || Only == Each.Symbol) &&
            strcmp(Names + Symbol.st_name, Each.Symbol) == 0)
          M.overwrite(reinterpret_cast<void **>(M.Bias + Relocation.r_offset),
                      reinterpret_cast<void *>(Each.Ours));
    }
}

} // namespace instr::rt
