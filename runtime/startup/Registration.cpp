// Prepares each module before its code first runs, and forgets it when it is
// unloaded. This calls on the runtime's other folders; none of them calls here.
#include "abi/Settings.h"
#include "runtime/contexts/Contexts.h"
#include "runtime/core/Counters.h"
#include "runtime/core/Process.h"
#include "runtime/core/Real.h"
#include "runtime/core/Regions.h"
#include "runtime/dispatch/Dispatch.h"
#include "runtime/dispatch/Loader.h"
#include "runtime/dispatch/Probes.h"
#include "runtime/kokkos/Attach.h"
#include "runtime/memory/Allocators.h"
#include "runtime/patching/Patching.h"
#include "runtime/sampling/Stacks.h"
#include "runtime/sampling/python/Interpreter.h"

#include <cstdlib>
#include <dlfcn.h>
#include <unistd.h>
#include <utility>

namespace instr::rt {

INSTR_EXPORT abi::Registration registerModule asm("__instr_register_v1");
INSTR_EXPORT abi::Registration unregisterModule asm("__instr_unregister_v1");
INSTR_EXPORT void onModuleStart() asm("__gmon_start__");

namespace {

Module *ownerOf(const abi::FunctionDescriptor *Functions,
                const abi::FunctionDescriptor *FunctionsEnd,
                const abi::SiteDescriptor *Sites) {
  return findModule(
      Functions != FunctionsEnd ? static_cast<const void *>(Functions) : Sites);
}

/// A callback of dl_iterate_phdr, under whose lock no other thread can unmap a
/// module that is being looked at.
int forgetUnloadedModules(dl_phdr_info *, size_t, void *) {
  for (Module *M = firstModule(); M; M = M->Next) {
    if (M->IsForgotten || findModule(reinterpret_cast<void *>(M->Begin)) == M)
      continue;
    const Critical Guard;
    forgetRegionsOf(*M);
    releaseFunctions(*M);
    forgetSitesOf(*M);
    forgetPlacesOf(*M);
    python::forgetInterpreter(*M);
    M->IsForgotten = true;
  }
  return 1;
}

/// Needs an `Internal`.
void prepareModule(Module &M) {
  restoreWeakReferences(M);
  redirectOperatorNew(M);
  if (M.mentions("dlsym")) {
    redirectImports(M, "dlsym");
    kokkos::watchEnvironment(M);
  }
  python::findInterpreter(M);
  examineModule(M);
}

/// All of them at once, since a constructor may call into a module whose turn
/// has not come, or start a thread that does.
void prepareFirstModules() {
  // A library that is linked with -z initfirst starts before libc does.
  if (static bool IsDone; !environ || std::exchange(IsDone, true))
    return;
  isRecording();
  noteMainStack();
  const Internal Guard;
  for (const link_map *Loaded = _r_debug.r_map; Loaded; Loaded = Loaded->l_next)
    if (Module *M = findModule(Loaded->l_ld); M && !isInCore(Loaded->l_ld))
      prepareModule(*M);
}

void loadCounters(const char *Names) {
  const Internal Guard;
  using Starter = const CounterSource *(const char *);
  if (auto *Start = reinterpret_cast<Starter *>(
          loadAdapter("libinstr-papi.so", "instrStartCounters")))
    useCounters(Start(Names));
  else
    dlerror();
}

/// What needs the loader or malloc is done now for the modules that the program
/// starts with. A first call may come from a signal handler, or from malloc.
[[gnu::constructor]] void onLoad() {
  prepareFirstModules();
  if (const char *Names = abi::readSettings().Counters; isRecording() && *Names)
    loadCounters(Names);
}

} // namespace

/// The start-up code of every module calls this, if it exists, before the
/// module's constructors. It is there for gprof, whose programs define it
/// themselves.
void onModuleStart() {
  prepareFirstModules();
  // The runtime's own libraries are loaded from inside it.
  if (InstrThread.State == Inside)
    return;
  const Internal Guard;
  if (Module *M = findModule(__builtin_return_address(0));
      M && !isInCore(__builtin_return_address(0)))
    prepareModule(*M);
}

void registerModule(abi::FunctionDescriptor *Functions,
                    abi::FunctionDescriptor *FunctionsEnd,
                    abi::SiteDescriptor *Sites, abi::SiteDescriptor *SitesEnd) {
  if (!isRecording())
    return;
  if (Module *M = ownerOf(Functions, FunctionsEnd, Sites))
    registerFunctions(*M, {Functions, FunctionsEnd});
  for (abi::SiteDescriptor &Site : std::span(Sites, SitesEnd))
    Site.Target = reinterpret_cast<void *>(instrSiteEntry);
}

/// The descriptors stay on: at exit, other modules' destructors may call here.
void unregisterModule(abi::FunctionDescriptor *Functions,
                      abi::FunctionDescriptor *FunctionsEnd,
                      abi::SiteDescriptor *Sites, abi::SiteDescriptor *) {
  if (Module *M = ownerOf(Functions, FunctionsEnd, Sites))
    forgetRegionsOf(*M);
}

/// Unlike dlopen, dlclose does not care who calls it.
INSTR_INTERPOSE(int, dlclose, void *Handle) {
  const int Result = Real_dlclose.get()(Handle);
  if (InstrThread.State != Inside) {
    const Internal Guard;
    dl_iterate_phdr(forgetUnloadedModules, nullptr);
  }
  return Result;
}

} // namespace instr::rt
