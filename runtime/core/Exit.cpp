#include "runtime/core/Exit.h"

#include "runtime/core/Clone.h"
#include "runtime/core/Losses.h"
#include "runtime/core/ProcessFolder.h"
#include "runtime/core/Recorder.h"
#include "runtime/core/Retention.h"

#include <cstdlib>

namespace instr::rt {

namespace {

/// The pid of this process, if it was forked and has not called exec.
long ForkedPid;

void (*EndHandlers[4])(bool);
size_t EndHandlerCount;

void runEndHandlers(bool FlushesStreams) {
  for (const auto Handler : std::span(EndHandlers, EndHandlerCount))
    if (isRecording())
      Handler(FlushesStreams);
}

void endProcess(int Status, bool FlushesStreams) {
  noticeFork();
  abandonInterruptedRecord(InstrThread);
  runEndHandlers(FlushesStreams);
  if (!definitionsHeader()) {
    // A sample in what remains of `exit` would begin a trace that never ends.
    CurrentPhase = Phase::Stopped;
    return;
  }
  abandonInterruptedRecord(InstrThread);
  const Critical Guard;
  const abi::ClockPair Now = readClockPair();
  if (const int Error = isRecording() ? completeTotals(Now.Ticks) : 0)
    stopRecording(Error);
  // Threads that still run must not take the sealing for a failure.
  const bool WasRecording =
      CurrentPhase.exchange(Phase::Stopped) == Phase::Recording;
  if (WasRecording)
    writeAllPlacements();
  const int Error =
      sealAllThreads(/*DropsWindows=*/WasRecording && !sizeLimit());
  if (WasRecording && Error)
    noteStop(Error);
  else if (WasRecording)
    abi::putDefinition(abi::ExitDef{Now, static_cast<uint32_t>(Status & 0xff)},
                       appendDefinition);
  if (const int OfDefinitions = sealDefinitions();
      OfDefinitions && WasRecording)
    warn("the trace may be incomplete: ", describeErrno(OfDefinitions));
}

} // namespace

/// The handler is registered before the loader's own, so it runs after every
/// destructor.
void watchForExit() {
  on_exit(
      [](int Status, void *) { endProcess(Status, /*FlushesStreams=*/true); },
      nullptr);
}
void onEnd(void (*Handler)(bool)) {
  INSTR_CHECK(EndHandlerCount < std::size(EndHandlers));
  EndHandlers[EndHandlerCount++] = Handler;
}
void noteForkedChild() { ForkedPid = sys(SYS_getpid); }

void beforeQuickExit(int Status) {
  if (leaveSharedThread())
    return;
  // The child of a vfork shares our memory, but has another pid.
  if (ForkedPid && ForkedPid == sys(SYS_getpid))
    endProcess(Status, /*FlushesStreams=*/false);
  else
    abandonInterruptedRecord(InstrThread);
}

void noteExec(abi::ExitKind What) {
  if (!isRecording() || !ownsProcessFolder())
    return;
  if (What == abi::ExitKind::Exec)
    runEndHandlers(/*FlushesStreams=*/false);
  define(abi::ExitDef{readClockPair(), 0, What});
}

} // namespace instr::rt
