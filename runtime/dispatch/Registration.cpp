// Modules coming and going: what instrumented ones hand over when they are
// loaded, and what must be forgotten when any is unloaded.
#include "abi/Settings.h"
#include "runtime/core/Counters.h"
#include "runtime/core/Process.h"
#include "runtime/core/Regions.h"
#include "runtime/dispatch/Dispatch.h"
#include "runtime/dispatch/Loader.h"
#include "runtime/sampling/Stacks.h"

#include <cstdlib>
#include <dlfcn.h>

namespace instr::rt {

INSTR_EXPORT abi::Registration registerModule asm("__instr_register_v1");
INSTR_EXPORT abi::Registration unregisterModule asm("__instr_unregister_v1");
INSTR_EXPORT int interposeDlclose(void *Handle) asm("dlclose");

namespace {

Module *ownerOf(const abi::FunctionDescriptor *Functions,
                const abi::FunctionDescriptor *FunctionsEnd,
                const abi::SiteDescriptor *Sites) {
  return findModule(
      Functions != FunctionsEnd ? static_cast<const void *>(Functions) : Sites);
}

void forgetUnloadedModules() {
  const Internal Outer;
  for (Module *M = firstModule(); M; M = M->Next) {
    if (findModule(reinterpret_cast<void *>(M->Begin)) == M)
      continue;
    const Critical Guard;
    forgetRegionsOf(*M);
    forgetSitesOf(*M);
    forgetCompilerHooksOf(*M);
    forgetPlacesOf(*M);
  }
}

void loadCounters(const char *Names) {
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
  const bool Records = isRecording();
  const Internal Guard;
  if (const char *Names = getenv(abi::CountersVariable);
      Records && Names && *Names)
    loadCounters(Names);
  for (const link_map *Loaded = _r_debug.r_map; Loaded; Loaded = Loaded->l_next)
    if (const Module *M = findModule(Loaded->l_ld);
        M && !isInCore(Loaded->l_ld)) {
      restoreWeakReferences(*M);
      if (Records)
        prepareCompilerHooks(*M);
    }
}

} // namespace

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
int interposeDlclose(void *Handle) {
  static std::atomic<int (*)(void *)> Real;
  if (!Real) {
    const Internal Guard;
    Real = reinterpret_cast<int (*)(void *)>(dlsym(RTLD_NEXT, "dlclose"));
  }
  const int Result = Real.load()(Handle);
  if (InstrThread.State != Inside)
    forgetUnloadedModules();
  return Result;
}

} // namespace instr::rt
