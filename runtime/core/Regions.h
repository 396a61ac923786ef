// Gives functions and call sites their ids, and switches functions on and off.
#ifndef INSTR_RUNTIME_CORE_REGIONS_H
#define INSTR_RUNTIME_CORE_REGIONS_H

#include "abi/Definitions.h"
#include "runtime/core/Modules.h"

namespace instr::rt {

struct Region {
  abi::RegionDef Def;
  Module *Owner;
  /// The byte that switches it off. Null if nothing may, and once that byte may
  /// be gone.
  uint8_t *On;
  /// Totals of the calls that overhead control has seen, from every thread. An
  /// update that is lost to a race does no harm.
  std::atomic<uint64_t> Calls, Ticks;
  bool IsOff;
  /// It is a construct in a kernel of Kokkos's.
  bool IsOfKernel;
  /// What `On` points to where the adapter looks at `IsOff` itself.
  uint8_t OwnSwitch;
  /// The function's descriptor; null for a region that is no function.
  abi::FunctionDescriptor *Function;
  /// The region of `Owner` that was defined before it, or 0.
  uint32_t Previous;
};

/// The descriptor of a function that the plugin did not see.
struct NamedFunction : abi::FunctionDescriptor {
  /// The bit in a descriptor's `Flags` that marks it as a `NamedFunction`.
  static constexpr uint8_t Flag = 0x80;
  Module *Owner;
  /// Its symbol, less the suffixes of a clone; empty if it has none.
  std::string_view Symbol;
  /// The function's source file, zero-terminated; or null.
  const char *Source;
  uintptr_t Address;
};

/// An id that is in a trace is always valid here.
INSTR_EXPORT Region &regionAt(uint32_t Id);

/// Defines the module if need be; 0 for null. Needs a `Critical`.
uint32_t moduleId(Module *M);

/// Returns the new region's id, or 0 if recording has stopped. The texts must
/// last as long as `Owner` is loaded.
INSTR_EXPORT uint32_t defineRegion(abi::RegionDef Def, Module *Owner);

/// Defines a function and applies the filter.
void defineFunction(abi::FunctionDescriptor &Function);

/// The function's id, or 0 if this call is not to be recorded.
inline uint32_t regionOf(abi::FunctionDescriptor &Function) {
  if (!__atomic_load_n(&Function.Region, __ATOMIC_ACQUIRE))
    defineFunction(Function);
  return Function.Region;
}

INSTR_EXPORT void switchOff(Region &R, abi::OffReason Reason);
void switchAllOff();
/// Pauses or resumes the recording of functions, in every thread.
INSTR_EXPORT void pauseFunctions(bool Pause);
extern std::atomic<bool> FunctionsArePaused;
/// Whether a function that is on now may have had calls that went unseen.
extern "C" [[gnu::visibility("hidden")]] std::atomic<bool> InstrHasEverPaused;
/// Tells the trace that recording has been paused. Needs a `Critical`.
void notePause();

/// The module's memory is about to go, or has gone.
void forgetRegionsOf(Module &M);
/// A forked child refers to its ancestors' regions, but defines the modules
/// again. Both need a `Critical`.
uint32_t regionCount();
void defineInheritedModules();

} // namespace instr::rt

#endif
