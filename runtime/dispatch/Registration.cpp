// Modules coming and going: what instrumented ones hand over when they are
// loaded, and what must be forgotten when any is unloaded.
#include "runtime/core/Process.h"
#include "runtime/core/Regions.h"
#include "runtime/dispatch/Dispatch.h"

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
