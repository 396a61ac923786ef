#include "runtime/core/Regions.h"

#include "runtime/core/Clock.h"
#include "runtime/core/Entries.h"
#include "runtime/core/Filter.h"
#include "runtime/core/Losses.h"
#include "runtime/core/ProcessFolder.h"

#include <algorithm>
#include <cerrno>
#include <new>
#include <utility>

namespace instr::rt {

namespace {

/// Blocks never move, so the table can be read without the lock.
constexpr uint32_t BlockSize = 1024, BlockCount = 16384;
Region *Blocks[BlockCount];
uint32_t NextRegion = 1, NextModule = 1;

void defineModule(Module &M) {
  define(abi::ModuleDef{M.Id, M.Path, M.BuildId,
                        std::exchange(M.SetupNanoseconds, 0)});
}

/// Sets every function's switch to what `ShouldBeOn` says of it.
void switchAll(auto &&ShouldBeOn) {
  const auto Switch = [&](abi::FunctionDescriptor &Function) {
    __atomic_store_n(&Function.On, Function.Hook && ShouldBeOn(Function),
                     __ATOMIC_RELAXED);
  };
  for (const Module *M = firstModule(); M; M = M->Next)
    if (M->Life == Module::Stage::Examined) {
      std::ranges::for_each(M->Functions, Switch);
      std::ranges::for_each(M->NamedFunctions, Switch);
      applySwitches(*M);
    }
}

} // namespace

Region &regionAt(uint32_t Id) {
  INSTR_CHECK(Id < BlockSize * BlockCount && Blocks[Id / BlockSize]);
  return Blocks[Id / BlockSize][Id % BlockSize];
}

uint32_t moduleId(Module *M) {
  INSTR_CHECK(holdsCritical());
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
  if (Block >= BlockCount || !Blocks[Block]) {
    stopRecording(ENOMEM);
    return 0;
  }
  Def.Module = moduleId(Owner);
  new (&regionAt(Def.Id)) Region{
      .Def = Def, .Owner = Owner, .Previous = Owner ? Owner->LastRegion : 0};
  regionAt(Def.Id).Def.Callers = {};
  keepOrder();
  ++NextRegion;
  if (Owner)
    Owner->LastRegion = Def.Id;
  define(Def);
  return isRecording() ? Def.Id : 0;
}

void defineFunction(abi::FunctionDescriptor &Function) {
  const Critical Guard;
  if (Function.Region || !Function.On)
    return;
  abi::RegionDef Def{.Line = Function.Line, .EndLine = Function.EndLine};
  Module *Owner = nullptr;
  if (Function.Flags & NamedFunction::Flag) {
    const auto &Named = static_cast<const NamedFunction &>(Function);
    Owner = Named.Owner;
    Def.Address = Named.Address - Owner->Bias;
    Def.Name = keepText(Named.Symbol);
    Def.File = Named.Source ? Named.Source : "";
  } else {
    Owner = findModule(&Function);
    Def.Name = Function.Name.get();
    Def.File = Function.File.get();
  }
  const uint32_t Id = defineRegion(Def, Owner);
  if (!Id) {
    Function.On = 0;
    return;
  }
  Region &R = regionAt(Id);
  R.On = &Function.On;
  R.Function = &Function;
  // An excluded function gets no id, so a call under way is not recorded
  // either.
  if (!passesFilter(Def.Name, Def.File,
                    [](uint32_t Rule) { define(abi::RuleUseDef{Rule}); })) {
    Function.IsExcluded = true;
    switchOff(R, abi::OffReason::Filter);
  } else {
    __atomic_store_n(&Function.Region, Id, __ATOMIC_RELEASE);
  }
  if (Owner && Owner->Life == Module::Stage::Finalized)
    forgetRegionsOf(*Owner);
}

void switchOff(Region &R, abi::OffReason Reason) {
  const Critical Guard;
  if (!R.On || R.IsOff)
    return;
  __atomic_store_n(R.On, 0, __ATOMIC_RELAXED);
  if (R.Function)
    applySwitch(*R.Function);
  R.IsOff = true;
  define(abi::SwitchedOffDef{R.Def.Id, Reason, readTicks()});
}

void switchAllOff() {
  switchAll([](const abi::FunctionDescriptor &) { return false; });
}

std::atomic<bool> FunctionsArePaused, InstrHasEverPaused;

void notePause() {
  INSTR_CHECK(holdsCritical());
  if (static bool Said; !std::exchange(Said, true))
    define(abi::OmissionDef{"Functions, annotations and samples were not "
                            "recorded while recording was paused"});
}

void pauseFunctions(bool Pause) {
  const Critical Guard;
  if (!isRecording() || FunctionsArePaused.exchange(Pause) == Pause)
    return;
  InstrHasEverPaused = true;
  if (Pause)
    notePause();
  switchAll([&](const abi::FunctionDescriptor &Function) {
    return !Pause && !Function.IsExcluded &&
           !(Function.Region && regionAt(Function.Region).IsOff);
  });
}

void forgetRegionsOf(Module &M) {
  const Critical Guard;
  M.Life = Module::Stage::Finalized;
  for (uint32_t Id = std::exchange(M.LastRegion, 0); Id;
       Id = regionAt(Id).Previous) {
    Region &R = regionAt(Id);
    R.On = nullptr;
    R.Def.File = R.Def.Caller = {};
    if (R.Def.Role == abi::Role::Function)
      R.Def.Name = {};
  }
}

uint32_t regionCount() { return NextRegion - 1; }

void defineInheritedModules() {
  for (Module *M = firstModule(); M; M = M->Next)
    if (M->Id)
      defineModule(*M);
}

} // namespace instr::rt
