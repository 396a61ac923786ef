// The life of a thread's file and memory.
#include "runtime/core/Thread.h"

#include "runtime/core/Counters.h"
#include "runtime/core/Critical.h"
#include "runtime/core/Functions.h"
#include "runtime/core/Keeping.h"
#include "runtime/core/Overhead.h"
#include "runtime/core/Process.h"
#include "runtime/core/Recorder.h"
#include "runtime/core/Regions.h"

#include <cerrno>
#include <climits>
#include <new>
#include <pthread.h>

namespace instr::rt {

constinit thread_local Thread InstrThread;
static const CounterSource *Counters;

/// What other threads may reach, and so cannot be thread-local.
struct ThreadStorage {
  ThreadStorage *Previous = nullptr, *Next = nullptr;
  StreamWriter Stream;
  OverheadControl Overhead;
  void *CounterState = nullptr;
  alignas(16) char Scratch[ScratchSize];
  FunctionEvent Deferred[MaxDeferred];
};

namespace {

constexpr size_t FirstStackSize = 4096;

ThreadStorage *AllThreads;
uint32_t NextIndex, MainIndex = UINT32_MAX;
pthread_key_t EndKey;

size_t stackBytes(const Thread &T) {
  return T.Bottom ? (T.TopLimit + 1 - T.Bottom) * sizeof(Frame) : 0;
}

bool resizeStack(Thread &T, size_t Bytes) {
  auto *Frames =
      static_cast<Frame *>(growMemory(T.Bottom, stackBytes(T), Bytes));
  if (!Frames)
    return false;
  T.Top = Frames + T.depth();
  T.Bottom = Frames;
  T.TopLimit = Frames + Bytes / sizeof(Frame) - 1;
  *T.Bottom = {UINTPTR_MAX, 0, FrameKind::Hooked};
  return true;
}

int createStream(Thread &T) {
  if (!T.Bottom && !resizeStack(T, FirstStackSize))
    return ENOMEM;
  void *Memory = mapMemory(sizeof(ThreadStorage));
  if (!Memory)
    return ENOMEM;
  ThreadStorage &Storage = *new (Memory) ThreadStorage;
  char Name[32];
  TextBuilder(Name, sizeof Name) << abi::ThreadPrefix << NextIndex;
  T.Last = readTicks();
  if (const int Error = Storage.Stream.create(processFolder(), Name, T.Last))
    return Error;
  T.Index = Storage.Stream.header()->Thread = NextIndex++;
  const auto Tid = static_cast<uint32_t>(sys(SYS_gettid));
  if (Tid == sys(SYS_getpid))
    MainIndex = T.Index;
  T.LastTask = 0;
  define(abi::ThreadDef{T.Index, Tid, T.Last});
  Storage.Next = AllThreads;
  if (AllThreads)
    AllThreads->Previous = &Storage;
  AllThreads = T.Storage = &Storage;
  T.Header = Storage.Stream.header();
  T.Deferred = Storage.Deferred;
  T.Scratch = Storage.Scratch;
  T.HasCounters = Counters;
  T.FastLimit = CountsCycles && !Counters ? WindowLimit : 0;
  return noteNewThread();
}

/// The destructor of `EndKey`, whose value counts the rounds. It waits for the
/// last round, because other keys' destructors may be instrumented.
void endThread(void *Value) {
  const auto Round = reinterpret_cast<uintptr_t>(Value);
  if (Round < PTHREAD_DESTRUCTOR_ITERATIONS) {
    pthread_setspecific(EndKey, reinterpret_cast<void *>(Round + 1));
    return;
  }
  Thread &T = InstrThread;
  if (!T.Storage)
    return;
  abandonInterruptedRecord(T);
  if (Recorder Out; Out)
    Out.unwindTo(T.Bottom);
  if (const Internal Outer; T.Storage->CounterState)
    Counters->Stop(T.Storage->CounterState);
  Critical Guard;
  Guard.leaveAs(Closed);
  ThreadStorage &Storage = *T.Storage;
  T.Header->ClosedTicks = std::max(readTicks(), T.Last);
  if (const int Error = isRecording() ? noteEndedThread(Storage.Stream) : 0)
    stopRecording(Error);
  (Storage.Previous ? Storage.Previous->Next : AllThreads) = Storage.Next;
  if (Storage.Next)
    Storage.Next->Previous = Storage.Previous;

  Storage.Stream.seal();
  Storage.Stream.release();
  Storage.Overhead.release();
  unmapMemory(&Storage, sizeof Storage);
  unmapMemory(T.Bottom, stackBytes(T));
  T = {.State = Inside};
}

} // namespace

size_t readCounters(Thread &T, uint64_t *Changes) {
  return Counters->Read(T.Storage->CounterState, Changes);
}

void prepareThreads() { pthread_key_create(&EndKey, endThread); }

void openThread(Thread &T) {
  {
    Critical Guard;
    // A signal handler may have done it since the caller looked.
    if (Guard.stateBefore() != Unopened)
      return;
    Guard.leaveAs(Closed);
    if (!openProcess())
      return;
    if (const int Error = createStream(T)) {
      stopRecording(Error);
      return;
    }
    Guard.leaveAs(Ready);
  }
  {
    const Internal Guard;
    pthread_setspecific(EndKey, reinterpret_cast<void *>(1));
  }
  if (Recorder Out; Out)
    for (const Frame *F = T.Bottom + 1; F <= T.Top; ++F)
      Out.write(abi::EventKind::Resume, {F->Region});
}

void useCounters(const CounterSource *Source) {
  Counters = Source;
  // A library's constructor may have opened this thread already.
  InstrThread.HasCounters = InstrThread.Storage;
  InstrThread.FastLimit = 0;
}

bool flushWindow(Thread &T) {
  Internal Guard;
  if (isRecording()) {
    if (functionMode() != abi::FunctionMode::All)
      T.Storage->Overhead.review(*T.Header);
    const int Error = keepWindow(T.Storage->Stream, T.Last);
    if (!Error)
      return true;
    stopRecording(Error);
  }
  Guard.leaveAs(Closed);
  return false;
}

bool growStack(Thread &T) {
  Internal Guard;
  // Recorded calls take stack, which a deep recursion may not have to spare;
  // and overhead control sees none of them end.
  constexpr uint32_t DeepRecursion = 4000;
  if (T.depth() > DeepRecursion && functionMode() == abi::FunctionMode::Auto)
    for (const Frame *F = T.Top - T.depth() / 2; F <= T.Top; ++F)
      switchOff(regionAt(F->Region), abi::OffReason::Overhead);
  if (resizeStack(T, 2 * stackBytes(T)))
    return true;
  stopRecording(ENOMEM);
  Guard.leaveAs(Closed);
  return false;
}

void sealAllThreads(bool DropsWindows) {
  for (ThreadStorage *Storage = AllThreads; Storage; Storage = Storage->Next)
    Storage->Stream.seal(DropsWindows);
}

uint32_t threadCount() { return NextIndex; }
uint32_t mainThreadIndex() { return MainIndex; }

StreamWriter *streamOfThread(uint32_t Index) {
  for (ThreadStorage *Storage = AllThreads; Storage; Storage = Storage->Next)
    if (Storage->Stream.header()->Thread == Index)
      return &Storage->Stream;
  return nullptr;
}

void forgetThreadsInChild() {
  Thread &T = InstrThread;
  if (T.Storage)
    T.Storage->Stream.detach();
  T.Storage = AllThreads = nullptr;
  T.DeferredCount = T.FastLimit = 0;
  NextIndex = 0;
  MainIndex = UINT32_MAX;
  // A fork from a signal handler may return into the middle of a record.
  T.State = T.State > Inside ? Closed : Unopened;
}

} // namespace instr::rt
