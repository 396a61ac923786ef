// Takes a thread's call stack and writes it, for samples and waits. All of this
// may run in a signal handler.
#ifndef INSTR_RUNTIME_SAMPLING_STACKS_H
#define INSTR_RUNTIME_SAMPLING_STACKS_H

#include "abi/Definitions.h"
#include "runtime/core/Modules.h"
#include "runtime/core/Recorder.h"
#include "runtime/sampling/FrameRule.h"

namespace instr::rt {

/// Locations, innermost first.
struct CallStack {
  uint32_t Size, Locations[abi::DeepestStack];
};

/// What lies in a thread's `Scratch`.
struct ThreadStacks {
  /// `Written` is the last stack in the thread's file. The other two are those
  /// that a wait and a sample are about to write.
  CallStack Written, OfWait, OfSample;
  /// The weight and time of the sample in `OfSample`. The weight is 0 once it
  /// is written.
  uint64_t SampleMicroseconds, SampleTicks;
  /// CPU time in microseconds that no sample stands for: see MissedTicks.h.
  uint64_t Unobserved;
  /// The part of the sample's weight that went to page faults.
  uint64_t SampleInFaults;
  bool SampleIsInInstr;
  char Name[16];
};
static_assert(sizeof(ThreadStacks) <= ScratchSize);
/// The calling thread's stacks. The thread must be open.
inline ThreadStacks &ownStacks() {
  return *static_cast<ThreadStacks *>(InstrThread.Scratch);
}

/// Leaves out the runtime's own frames, unless it is `Interrupted` in one, and
/// has Python's frames in the place of the interpreter's. Returns whether it
/// was interrupted in instr's work.
bool takeStack(Registers From, bool Interrupted, CallStack &Into);
/// The locations of as many native callers as `Room` holds, innermost first.
std::span<const uint32_t> takeCallers(std::span<uint32_t> Room);
/// Unwinds from here until the stack pointer is in `Known` or the stack ends,
/// and returns that pointer.
uintptr_t unwindInto(const StackRange &Known);
/// Writes a stack as its difference from the last one written.
void writeStack(Recorder &Out, const CallStack &Stack);
/// Tells the trace if the thread's name has changed.
void noteThreadName();

/// Whether the code there is the runtime's call of a construct's body.
bool callsRecordedBody(uintptr_t Address);
/// `moduleOfCode`, `frameRuleOf` and `locationOf` are quick after their first
/// call for an address.
Module *moduleOfCode(uintptr_t Address);
const FrameRule &frameRuleOf(uintptr_t Address);
/// The id of the location at that address; 0 if recording has stopped.
uint32_t locationOf(uintptr_t Address);

/// The module has been unloaded. Needs a `Critical`.
void forgetPlacesOf(const Module &M);

} // namespace instr::rt

#endif
