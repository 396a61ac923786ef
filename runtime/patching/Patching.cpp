#include "runtime/patching/Patching.h"

#include "runtime/contexts/Contexts.h"
#include "runtime/core/Entries.h"
#include "runtime/core/Functions.h"
#include "runtime/core/Losses.h"
#include "runtime/core/MachineCode.h"
#include "runtime/core/Process.h"
#include "runtime/core/Regions.h"
#include "runtime/core/ReturnStubs.h"
#include "runtime/core/ScratchArray.h"
#include "runtime/sampling/FrameIndex.h"

#include <algorithm>

namespace instr::rt {

namespace {

bool recordsFunctions() {
  return isRecording() && functionMode() != abi::FunctionMode::None;
}

/// Runs `Patch`, and adds what it took to the module's account.
void setUp(Module &M, auto &&Patch) {
  const uint64_t Start = readNanoseconds(CLOCK_THREAD_CPUTIME_ID);
  Patch();
  if (!M.PluginEntries.empty() || !M.NopEntries.empty())
    redirectImports(M);
  M.SetupNanoseconds += readNanoseconds(CLOCK_THREAD_CPUTIME_ID) - Start;
}

void patchPluginEntries(Module &M) {
  const FrameIndex Index(M.Begin);
  ScratchArray<PatchedEntry> Entries(Index.size());
  const auto First = reinterpret_cast<uintptr_t>(M.Functions.data());
  for (size_t I = 0; I < Index.size(); ++I) {
    const uint8_t *Symbol = Index.startOf(I);
    if (!M.hasEntryAt(Symbol))
      continue;
    const uint8_t *Code = arch::entryOf(Symbol);
    const uintptr_t Offset = reinterpret_cast<uintptr_t>(Symbol) +
                             arch::descriptorDistance(Code) - First;
    if (Offset >= M.Functions.size_bytes() ||
        Offset % sizeof(abi::FunctionDescriptor))
      continue;
    auto &Function = M.Functions[Offset / sizeof(abi::FunctionDescriptor)];
    Entries.add({.Function = &Function,
                 .Body = reinterpret_cast<uintptr_t>(Code + arch::EntrySize)});
  }
  M.PluginEntries = patchEntries(M, Entries.items());
  if (!Index.size())
    reportModule(M, "is linked without an index of its unwind tables, so its "
                    "functions are not recorded; link with -Wl,--eh-frame-hdr");
}

} // namespace

void reportModule(const Module &M, std::string_view Text) {
  char Buffer[400];
  TextBuilder Line(Buffer, sizeof Buffer);
  const std::string_view Name(M.Path.data() + M.Path.rfind('/') + 1);
  reportOmission((Line << "'" << Name << "' " << Text).text());
}

void examineModule(Module &M) {
  const Internal Outer;
  {
    const Critical Guard;
    // It has been loaded again.
    if (M.Life == Module::Stage::Finalized)
      releaseFunctions(M);
    if (M.Life == Module::Stage::Examined)
      return;
    M.Life = Module::Stage::Examined;
  }
  if (!recordsFunctions())
    return;
  setUp(M, [&] { patchNopEntries(M); });
  redirectBoostSwitches(M);
}

void registerFunctions(Module &M,
                       std::span<abi::FunctionDescriptor> Functions) {
  examineModule(M);
  if (!recordsFunctions() || Functions.empty())
    return;
  const Internal Outer;
  bool HasEntries = false, HasOlderFunctions = false;
  {
    const Critical Guard;
    M.Functions = Functions;
    for (abi::FunctionDescriptor &Function : Functions) {
      HasEntries |= (Function.Flags & abi::IsPatchable) != 0;
      HasOlderFunctions |=
          !(Function.Flags & (abi::CallsHooks | abi::IsPatchable));
      if (!(Function.Flags & abi::CallsHooks))
        continue;
      Function.Hook = reinterpret_cast<void *>(functionHook);
      __atomic_store_n(&Function.On, !FunctionsArePaused, __ATOMIC_RELEASE);
    }
  }
  if (HasEntries)
    setUp(M, [&] { patchPluginEntries(M); });
  if (HasOlderFunctions)
    reportModule(M, "has functions from another release's plugin, which are "
                    "known only from samples; rebuild it");
}

void releaseFunctions(Module &M) {
  INSTR_CHECK(holdsCritical());
  if (!M.PluginEntries.empty() || !M.NopEntries.empty())
    forgetReturnsTo(M);
  releaseEntries(M.PluginEntries);
  releaseEntries(M.NopEntries);
  unmapMemory(M.NamedFunctions.data(), M.NamedFunctions.size_bytes());
  unmapMemory(const_cast<char *>(M.Image.data()), M.Image.size());
  M.Functions = {};
  M.NamedFunctions = {};
  M.Image = {};
  M.Life = Module::Stage::Found;
}

} // namespace instr::rt
