// What the runtime keeps for each thread.
#ifndef INSTR_RUNTIME_CORE_THREAD_H
#define INSTR_RUNTIME_CORE_THREAD_H

#include "abi/Stream.h"
#include "runtime/core/Forks.h"
#include "runtime/core/System.h"

#include <csignal>

namespace instr::rt {

enum class FrameKind : uint32_t {
  /// A function whose entry is patched.
  Patched = 0,
  /// A function that calls hooks.
  Hooked = 1,
  /// Adapters number their own kinds from here.
  FirstOfAdapters = 2,
};

/// An entry of the shadow stack, which mirrors the frames open in the trace. It
/// lets an exit that was missed (longjmp, an exception) be made up for.
struct Frame {
  /// An address in the frame; those of its callees are lower.
  uintptr_t Sp;
  uint32_t Region;
  FrameKind Kind;
};

/// The values of `Thread::State`. Any other is the stack pointer of a writer
/// that is in the middle of a record.
enum ThreadState : uintptr_t {
  Ready = 0,
  Unopened = 1,
  Closed = 2,
  /// The innermost frame is a run of polls that may go on; see `Thread::Polls`.
  Polling = 3,
  /// It holds records back, which must come before any other; see
  /// `Thread::HeldBack`.
  HoldingBack = 4,
  /// In the runtime's own code: what it calls is not the program's doing.
  Inside = 5,
};

class Recorder;
class StreamWriter;
struct ThreadStorage;
struct FunctionEvent;

/// Unsuccessful polls in quick succession share one frame. It stays open after
/// each, and any other event closes it at the time that the last one ended.
struct PollRun {
  /// Calls after the first, the ticks between calls, and the end of the last.
  uint64_t More = 0, Between = 0, End = 0;
};

/// The addresses of a stack, both ends included. By default, all addresses.
struct StackRange {
  uintptr_t Lowest = 0, Size = UINTPTR_MAX;

  [[gnu::always_inline]] bool holds(uintptr_t Address) const {
    return Address - Lowest <= Size;
  }
  uintptr_t top() const { return Lowest + Size; }
};

inline constexpr size_t ScratchSize = 4096;

struct Thread {
  uintptr_t State = Unopened;
  abi::StreamHeader *Header = nullptr;
  /// The time of the last record.
  uint64_t Last = 0;
  Frame *Top = nullptr, *TopLimit = nullptr;
  /// The event that may take the time `Last`: an entry by its function's
  /// `Body`, an exit by its stack pointer; or 0. See core/NextEvent.h.
  uintptr_t Expected = 0;
  /// Function events of signal handlers that interrupted a record.
  uint32_t DeferredCount = 0;
  /// A record from outside it means that the thread has switched stacks.
  StackRange RunningStack;
  FunctionEvent *Deferred = nullptr;

  /// A sentinel above every real frame.
  Frame *Bottom = nullptr;
  StackRange OwnStack;
  /// While another stack runs: the depth at which its frames begin.
  uint32_t ContextDepth = 0;
  bool InContext = false;
  ThreadStorage *Storage = nullptr;
  PollRun Polls;
  /// While records are held back: what writes them, and the time of the first.
  /// A thread that is not open yet may hold some back too.
  struct {
    void (*Write)(Recorder &) = nullptr;
    uint64_t Since = 0;
  } HeldBack;
  /// The number in the name of the thread's file.
  uint32_t Index = 0;
  /// The last task that its file names, which the next one is counted from.
  uint64_t LastTask = 0;
  /// Locks taken without a wait since its last sample.
  uint64_t FreeLocks = 0;
  /// Whether a `Counts` record precedes each change of its stack.
  bool HasCounters = false;
  /// A library such as MPI has made the thread, so its waits are not the
  /// program's.
  bool BelongsToLibrary = false;
  /// `ScratchSize` zero bytes, for the stacks of samples and waits.
  void *Scratch = nullptr;
  /// The program's signal stack, while the kernel has the sampler's instead.
  stack_t SignalStack{};
  /// If the program believes SIGBUS blocked: the set that it blocked it with.
  /// See core/SignalMask.h.
  uint64_t BlockedWithBus = 0;

  uint32_t depth() const { return static_cast<uint32_t>(Top - Bottom); }
  /// The frames above it are those of the running stack.
  const Frame *floor() const { return Bottom + (InContext ? ContextDepth : 0); }
};

extern "C" INSTR_EXPORT constinit thread_local Thread InstrThread
    __attribute__((tls_model("initial-exec")));

/// Changes the calling thread's state, unless a signal handler has done so.
[[gnu::always_inline]] inline bool changeState(uintptr_t From, uintptr_t To) {
  return arch::replaceInOneStep(InstrThread.State, From, To);
}

inline uintptr_t topOf(const stack_t &Stack) {
  return reinterpret_cast<uintptr_t>(Stack.ss_sp) + Stack.ss_size;
}
inline bool isOnStack(const stack_t &Stack, uintptr_t Address) {
  return Address - reinterpret_cast<uintptr_t>(Stack.ss_sp) < Stack.ss_size;
}

/// Gives the thread its file, marks it closed, or leaves it to try again.
/// Frames that a forked child inherits are written again as resumed.
void openThread(Thread &T);
/// These make room in the window and on the shadow stack. Each returns false if
/// it cannot, and has then closed the thread.
INSTR_EXPORT bool flushWindow(Thread &T);
INSTR_EXPORT bool growStack(Thread &T);

/// To be called once per process, before any thread is opened.
void prepareThreads();
/// Opens the files of this thread and the next ones ahead of need. It is called
/// before a thread is made or privileges are given up, which may be the last
/// chance to get descriptors to keep; see core/FileAccess.h.
void keepFilesForThreads();
/// See Placement.h. The first is for the calling thread, which must be open;
/// the second needs a `Critical`.
void noteSampledPlacement();
void writeAllPlacements();
/// Returns 0 or an errno.
int sealAllThreads(bool DropsWindows);
void forgetThreadsInChild();

/// These need a `Critical`. `threadCount` is of every thread that has had a
/// file, and `streamOfThread` is null for one that has ended.
uint32_t threadCount();
uint32_t mainThreadIndex();
StreamWriter *streamOfThread(uint32_t Index);
uint32_t liveThreadCount();

} // namespace instr::rt

#endif
