// Writes the call stack of a thread that has crashed.
#include "runtime/core/Handlers.h"
#include "runtime/core/Process.h"
#include "runtime/sampling/Stacks.h"

namespace instr::rt {

namespace {

void recordCrash(int Signal, const ucontext_t &Context) {
  // A crash in the middle of a record, or of instr's own work, is left out.
  // The first recorder opens a thread that has had no event.
  if (!isRecording() || InstrThread.State >= Inside || !Recorder())
    return;
  // While a recorder is held, the faulting frame would count as instr's own.
  takeStack(Registers::of(Context), /*Interrupted=*/true, ownStacks().OfWait);
  if (Recorder Out; Out) {
    writeStack(Out, ownStacks().OfWait);
    Out.write(abi::EventKind::Crash, {static_cast<uint64_t>(Signal)});
  }
}

[[gnu::constructor]] void prepareForCrashes() { OnCrash = recordCrash; }

} // namespace

} // namespace instr::rt
