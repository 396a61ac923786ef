// The hooks of -finstrument-functions, which is how GCC's code is recorded.
// Each function gets, at its first call, the descriptor that the pass would
// have made.
#include "runtime/core/Functions.h"
#include "runtime/core/Process.h"
#include "runtime/core/Regions.h"
#include "runtime/dispatch/AddressMap.h"
#include "runtime/dispatch/Dispatch.h"
#include "runtime/dispatch/Loader.h"
#include "runtime/dispatch/Symbols.h"

#include <dlfcn.h>
#include <gnu/libc-version.h>

namespace instr::rt {

using CompilerHook = void(void *Function, void *CallSite);
INSTR_EXPORT CompilerHook enterHook asm("__cyg_profile_func_enter");
INSTR_EXPORT CompilerHook exitHook asm("__cyg_profile_func_exit");

namespace {

struct HookedFunction {
  abi::FunctionDescriptor Descriptor;
  const Module *Owner;
};

AddressMap<HookedFunction> Functions;
/// The hooks of a library of the program's, which ours would otherwise hide.
std::atomic<CompilerHook *> NextEnter, NextExit;

CompilerHook *findNextHook(const char *Symbol) {
  void *Hook = dlsym(RTLD_NEXT, Symbol);
  const Module *Libc =
      findModule(reinterpret_cast<void *>(gnu_get_libc_version));
  return Libc && Libc->contains(Hook) ? nullptr
                                      : reinterpret_cast<CompilerHook *>(Hook);
}

void chainHooks() {
  static std::atomic<bool> Chained;
  if (!Chained) {
    NextExit = findNextHook("__cyg_profile_func_exit");
    NextEnter = findNextHook("__cyg_profile_func_enter");
    Chained = true;
  }
}

FunctionSymbol findSymbol(const Module *Owner, const void *Address) {
  static std::atomic<SymbolFinder *> Finder;
  static std::atomic<bool> Failed;
  if (!Finder && !Failed) {
    Finder = reinterpret_cast<SymbolFinder *>(
        loadAdapter("libinstr-symbols.so", "instrFindSymbol"));
    Failed = !Finder;
    dlerror();
  }
  return Finder && Owner ? Finder.load()(*Owner, Address) : FunctionSymbol{};
}

[[gnu::noinline]] HookedFunction *describe(void *Address, const void *Within) {
  // This also reads no thread-local storage before there is any.
  if (!isRecording() && CurrentPhase == Phase::Unstarted)
    return nullptr;
  if (InstrThread.State == Inside)
    return nullptr;
  const Internal Outer;
  chainHooks();
  const bool Wanted =
      isRecording() && functionMode() != abi::FunctionMode::None;
  Module *Owner = findModule(Address);
  FunctionSymbol Symbol =
      Wanted ? findSymbol(Owner, Address) : FunctionSymbol{};
  // The address that GCC gives may be a PLT entry's: an ifunc's, for one.
  if (Wanted && !Symbol.Name)
    Symbol = findSymbol(findModule(Within), Within);

  const Critical Guard;
  const auto Key = reinterpret_cast<uintptr_t>(Address);
  if (HookedFunction *Raced = Functions.find(Key))
    return Raced;
  auto *F =
      static_cast<HookedFunction *>(allocateForever(sizeof(HookedFunction)));
  if (!F)
    return nullptr;
  F->Owner = Owner;
  F->Descriptor.On = Wanted;
  if (Wanted)
    defineFunction(F->Descriptor,
                   {.Address = Key - (Owner ? Owner->Bias : 0),
                    .Line = Symbol.Line,
                    .Name = Symbol.Name ? Symbol.Name : "",
                    .File = Symbol.File ? Symbol.File : ""},
                   Owner);
  Functions.insert(Key, F);
  return F;
}

} // namespace

void enterHook(void *Function, void *CallSite) {
  HookedFunction *F = Functions.find(reinterpret_cast<uintptr_t>(Function));
  if (!F)
    F = describe(Function, __builtin_return_address(0));
  if (F && F->Descriptor.On && !FunctionsArePaused)
    submit(FunctionEvent::Action::EnterHooked, &F->Descriptor,
           INSTR_CALLERS_SP());
  if (CompilerHook *Next = NextEnter.load(std::memory_order_relaxed))
    Next(Function, CallSite);
}

void exitHook(void *Function, void *CallSite) {
  if (CompilerHook *Next = NextExit.load(std::memory_order_relaxed))
    Next(Function, CallSite);
  HookedFunction *F = Functions.find(reinterpret_cast<uintptr_t>(Function));
  if (!F || !F->Descriptor.Region)
    return;
  const auto Sp = INSTR_CALLERS_SP();
  const Thread &T = InstrThread;
  if (F->Descriptor.On && !FunctionsArePaused)
    submit(FunctionEvent::Action::ExitHooked, &F->Descriptor, Sp);
  else if (T.Top && T.Top->Region == F->Descriptor.Region)
    submit(FunctionEvent::Action::ExitIfEntered, &F->Descriptor, Sp);
}

void prepareCompilerHooks(const Module &M) {
  // libc defines the hooks, and uses neither.
  if (!M.mentions("__cyg_profile_func_enter") ||
      M.contains(reinterpret_cast<void *>(gnu_get_libc_version)))
    return;
  chainHooks();
  if (functionMode() != abi::FunctionMode::None)
    findSymbol(&M, nullptr);
}

void forgetCompilerHooksOf(const Module &M) {
  Functions.eraseIf([&](const HookedFunction &F) { return F.Owner == &M; });
}

} // namespace instr::rt
