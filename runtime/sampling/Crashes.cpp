// Writes the call stack of a thread that has crashed.
#include "runtime/core/Handlers.h"
#include "runtime/core/Process.h"
#include "runtime/sampling/Stacks.h"

namespace instr::rt {

namespace {

void recordCrash(int Signal, const ucontext_t &Context) {
  // A crash in the middle of a record, or of instr's own work, is left out.
  if (!isRecording() || InstrThread.State >= Inside)
    return;
  if (Recorder Out; Out) {
    takeStack(Registers::of(Context), /*Interrupted=*/true, ownStacks().OfWait);
    writeStack(Out, ownStacks().OfWait);
    Out.write(abi::EventKind::Crash, {static_cast<uint64_t>(Signal)});
  }
}

[[gnu::constructor]] void prepareForCrashes() { OnCrash = recordCrash; }

} // namespace

} // namespace instr::rt
