#include "runtime/core/Regions.h"

#include "runtime/core/Filter.h"
#include "runtime/core/Functions.h"
#include "runtime/core/Process.h"

#include <cerrno>
#include <new>
#include <utility>

namespace instr::rt {

namespace {

/// Blocks never move, so the table can be read without the lock.
constexpr uint32_t BlockSize = 1024, BlockCount = 16384;
Region *Blocks[BlockCount];
uint32_t NextRegion = 1, NextModule = 1;

void defineModule(const Module &M) {
  define(abi::ModuleDef{M.Id, M.Path, M.BuildId});
}

Module *ownerOf(const abi::FunctionDescriptor &Function) {
  Module *Unregistered = nullptr;
  for (Module *M = firstModule(); M; M = M->Next)
    if (M->contains(&Function) && M->EverRegistered) {
      if (!M->Functions.empty())
        return M;
      if (!Unregistered)
        Unregistered = M;
    }
  return Unregistered;
}

} // namespace

Region &regionAt(uint32_t Id) { return Blocks[Id / BlockSize][Id % BlockSize]; }

uint32_t moduleId(Module *M) {
  if (M && !M->Id && openProcess()) {
    M->Id = NextModule++;
    defineModule(*M);
  }
  return M ? M->Id : 0;
}

uint32_t defineRegion(abi::RegionDef Def, Module *Owner) {
  const Critical Guard;
  if (!openProcess())
    return 0;
  Def.Id = NextRegion;
  const uint32_t Block = Def.Id / BlockSize;
  if (Block < BlockCount && !Blocks[Block])
    Blocks[Block] =
        static_cast<Region *>(mapMemory(BlockSize * sizeof(Region)));
  if (Block == BlockCount || !Blocks[Block]) {
    stopRecording(ENOMEM);
    return 0;
  }
  Def.Module = moduleId(Owner);
  new (&regionAt(Def.Id)) Region{Def, Owner, nullptr, 0, 0, false, {}, 0};
  keepOrder();
  ++NextRegion;
  define(Def);
  return isRecording() ? Def.Id : 0;
}

void defineFunction(abi::FunctionDescriptor &Function,
                    const abi::RegionDef &Def, Module *Owner) {
  const uint32_t Id = defineRegion(Def, Owner);
  if (!Id) {
    Function.On = 0;
    return;
  }
  regionAt(Id).On = &Function.On;
  // An excluded function gets no id, so a call under way is not recorded
  // either.
  if (!passesFilter(Def.Name, Def.File))
    switchOff(regionAt(Id), abi::OffReason::Filter);
  else
    __atomic_store_n(&Function.Region, Id, __ATOMIC_RELEASE);
}

void defineRegisteredFunction(abi::FunctionDescriptor &Function) {
  const Critical Guard;
  if (Function.Region || !Function.On)
    return;

  Module *Owner = ownerOf(Function);
  defineFunction(Function,
                 {.Line = Function.Line,
                  .EndLine = Function.EndLine,
                  .Name = Function.Name.get(),
                  .File = Function.File.get()},
                 Owner);
  if (Owner && Owner->Functions.empty())
    forgetRegionsOf(*Owner);
}

void switchOff(Region &R, abi::OffReason Reason) {
  const Critical Guard;
  if (!R.On || R.IsOff)
    return;
  __atomic_store_n(R.On, 0, __ATOMIC_RELAXED);
  R.IsOff = true;
  R.WhyOff = Reason;
  define(abi::SwitchedOffDef{R.Def.Id, Reason, readTicks()});
}

void switchAllOff() {
  for (const Module *M = firstModule(); M; M = M->Next)
    for (abi::FunctionDescriptor &Function : M->Functions)
      __atomic_store_n(&Function.On, 0, __ATOMIC_RELAXED);
}

std::atomic<bool> FunctionsArePaused;

void notePause() {
  if (static bool Said; !std::exchange(Said, true))
    define(abi::OmissionDef{"Functions, annotations and samples were not "
                            "recorded while recording was paused"});
}

void pauseFunctions(bool Pause) {
  const Critical Guard;
  if (!isRecording() || FunctionsArePaused.exchange(Pause) == Pause)
    return;
  if (Pause)
    notePause();
  if (functionMode() == abi::FunctionMode::None)
    return;
  for (const Module *M = firstModule(); M; M = M->Next)
    for (abi::FunctionDescriptor &Function : M->Functions)
      __atomic_store_n(
          &Function.On,
          !Pause && !(Function.Region && regionAt(Function.Region).IsOff),
          __ATOMIC_RELAXED);
}

void registerFunctions(Module &M,
                       std::span<abi::FunctionDescriptor> Functions) {
  const Critical Guard;
  M.Functions = Functions;
  M.EverRegistered = true;
  if (!isRecording() || functionMode() == abi::FunctionMode::None)
    return;
  for (abi::FunctionDescriptor &Function : Functions) {
    Function.Hook = Function.Flags & abi::CallsHooks
                        ? reinterpret_cast<void *>(functionHook)
                        : reinterpret_cast<void *>(arch::Trampoline);
    __atomic_store_n(&Function.On, !FunctionsArePaused, __ATOMIC_RELEASE);
  }
}

void forgetRegionsOf(Module &M) {
  const Critical Guard;
  M.Functions = {};
  for (uint32_t Id = 1; Id < NextRegion; ++Id)
    if (Region &R = regionAt(Id); R.Owner == &M) {
      R.On = nullptr;
      R.Def.File = R.Def.Caller = {};
      if (R.Def.Purpose == abi::Role::Function)
        R.Def.Name = "(unloaded)";
    }
}

void defineInheritedRegions() {
  for (const Module *M = firstModule(); M; M = M->Next)
    if (M->Id)
      defineModule(*M);
  for (uint32_t Id = 1; Id < NextRegion; ++Id) {
    const Region &R = regionAt(Id);
    define(R.Def);
    if (R.IsOff && R.On)
      define(abi::SwitchedOffDef{Id, R.WhyOff, startClock().Ticks});
  }
}

} // namespace instr::rt
