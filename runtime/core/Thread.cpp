// The life of a thread's file and memory.
#include "runtime/core/Thread.h"

#include "runtime/core/BlockPool.h"
#include "runtime/core/Counters.h"
#include "runtime/core/Critical.h"
#include "runtime/core/Functions.h"
#include "runtime/core/Losses.h"
#include "runtime/core/Overhead.h"
#include "runtime/core/Placement.h"
#include "runtime/core/ProcessFolder.h"
#include "runtime/core/Recorder.h"
#include "runtime/core/Regions.h"
#include "runtime/core/Retention.h"
#include "runtime/core/SignalMask.h"
#include "runtime/core/Thinning.h"

#include <cerrno>
#include <climits>
#include <cstdlib>
#include <cstring>
#include <new>
#include <pthread.h>
#include <utility>

namespace instr::rt {

constinit thread_local Thread InstrThread;
static const CounterSource *Counters;

/// What other threads may reach, and so cannot be thread-local.
struct ThreadStorage {
  ThreadStorage *Previous = nullptr, *Next = nullptr;
  uint32_t Index = 0;
  StreamWriter Stream;
  OverheadControl Overhead;
  Placement Place;
  bool HasFilledWindow = false;
  void *CounterState = nullptr;
  alignas(16) char Scratch[ScratchSize];
  FunctionEvent Deferred[MaxDeferred];
};

namespace {

/// A shadow stack begins as a block of a pool, and gets a mapping if it
/// outgrows that.
constexpr size_t FirstStackSize = 4096;
constinit BlockPool FirstStacks(FirstStackSize),
    Storages(sizeof(ThreadStorage));

/// Newest first; and where the last search by index ended, or null.
ThreadStorage *AllThreads, *LastSought;
uint32_t LiveThreads, NextIndex, MainIndex = UINT32_MAX;
bool HasMainEnded;
pthread_key_t EndKey;

/// Descriptors for the files of the next threads, by their indices modulo the
/// size. Those could not be opened as cheaply once the threads run.
KeptFile *SpareFiles[MostKeptThreadFiles];
KeptFile *&spareFile(uint32_t Index) {
  return SpareFiles[Index % std::size(SpareFiles)];
}

/// Needs a `Critical`.
const char *threadPath(uint32_t Index) {
  INSTR_CHECK(holdsCritical());
  static char Path[PATH_MAX];
  TextBuilder(Path, sizeof Path)
      << processFolder() << "/" << abi::ThreadPrefix << Index;
  return Path;
}

/// Whether a file that failed so may be written later: when the program has its
/// privileges again, or the system has descriptors or threads to spare.
bool mayPass(int Errno) {
  return Errno == EACCES || Errno == EPERM || Errno == EMFILE ||
         Errno == ENFILE || Errno == EAGAIN;
}

void noteFailedWrite(int Errno) {
  static uint32_t SaidIn;
  if (std::exchange(SaidIn, Generation) == Generation)
    return;
  char Buffer[160];
  TextBuilder Text(Buffer, sizeof Buffer);
  Text << "Events were lost while the trace could not be written ("
       << describeErrno(Errno) << ")";
  reportOmission(Text.text());
}

size_t stackBytes(const Thread &T) {
  return T.Bottom ? (T.TopLimit + 1 - T.Bottom) * sizeof(Frame) : 0;
}

void releaseStack(Thread &T) {
  if (stackBytes(T) == FirstStackSize)
    FirstStacks.giveBack(T.Bottom);
  else
    unmapMemory(T.Bottom, stackBytes(T));
}

/// Needs a `Critical`.
bool resizeStack(Thread &T, size_t Bytes) {
  INSTR_CHECK(holdsCritical());
  auto *Frames = static_cast<Frame *>(
      Bytes == FirstStackSize ? FirstStacks.take() : mapMemory(Bytes));
  if (!Frames)
    return false;
  std::copy_n(T.Bottom, stackBytes(T) / sizeof(Frame), Frames);
  releaseStack(T);
  T.Top = Frames + T.depth();
  T.Bottom = Frames;
  T.TopLimit = &Frames[Bytes / sizeof(Frame) - 1];
  *T.Bottom = {UINTPTR_MAX, 0, FrameKind::Hooked};
  return true;
}

int createStream(Thread &T) {
  if (!T.Bottom && !resizeStack(T, FirstStackSize))
    return ENOMEM;
  void *Memory = Storages.take();
  if (!Memory)
    return ENOMEM;
  ThreadStorage &Storage = *new (Memory) ThreadStorage;
  char Name[32];
  TextBuilder(Name, sizeof Name) << abi::ThreadPrefix << NextIndex;
  T.Last = T.HeldBack.Write ? T.HeldBack.Since : readTicks();
  if (const int Error =
          Storage.Stream.create(processFolder(), Name, T.Last,
                                std::exchange(spareFile(NextIndex), nullptr))) {
    Storages.giveBack(&Storage);
    return Error;
  }
  T.Index = Storage.Index = Storage.Stream.header()->Thread = NextIndex++;
  const auto Tid = static_cast<uint32_t>(sys(SYS_gettid));
  if (Tid == sys(SYS_getpid))
    MainIndex = T.Index;
  T.LastTask = 0;
  define(abi::ThreadDef{T.Index, Tid, T.Last});
  Storage.Place.begin(T.Index);
  Storage.Next = AllThreads;
  if (AllThreads)
    AllThreads->Previous = &Storage;
  AllThreads = T.Storage = &Storage;
  ++LiveThreads;
  T.Header = Storage.Stream.header();
  T.Deferred = Storage.Deferred;
  T.Scratch = Storage.Scratch;
  T.HasCounters = Counters;
  WipedOnFork.FastLimit =
      CountsCycles && !Cycles.Offset && !Counters ? WindowLimit : 0;
  return noteNewThread(Storage.Stream);
}

/// Returns false if it is too late for that, or too early.
bool keepOwnFiles() {
  const Critical Guard;
  if (!InstrThread.Storage || !isRecording() || !isOnlyThread())
    return false;
  keepDefinitionsOpen();
  InstrThread.Storage->Stream.keepDescriptor();
  return true;
}

/// Returns whether the window has room again.
bool thinAfterFailure(Thread &T, int Errno) {
  const Critical Guard;
  if (!mayPass(Errno) || !isRecording() || isReadingWindows())
    return false;
  const int Dropped = thinWindow(*T.Header, T.Last);
  if (!Dropped)
    return false;
  countDropped(Dropped);
  noteFailedWrite(Errno);
  return true;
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
  const uint64_t Ended = readTicks();
  if (isRecording())
    T.Storage->Place.update();
  if (const Internal Outer; T.Storage->CounterState)
    Counters->Stop(T.Storage->CounterState);
  Critical Guard;
  Guard.leaveAs(Closed);
  // A handler's calls could no longer be recorded here, so signals are left to
  // the other threads, as libc is about to do. That is not for a thread that
  // may be the last, and then runs the exit handlers.
  if (T.Index != MainIndex && MainIndex != UINT32_MAX && !HasMainEnded)
    Guard.leaveSignalsBlocked();
  HasMainEnded |= T.Index == MainIndex;
  ThreadStorage &Storage = *T.Storage;
  T.Header->ClosedTicks = std::max(Ended, T.Last);
  if (const int Error = isRecording() ? noteEndedThread(Storage.Stream) : 0)
    stopRecording(Error);
  (Storage.Previous ? Storage.Previous->Next : AllThreads) = Storage.Next;
  if (Storage.Next)
    Storage.Next->Previous = Storage.Previous;
  if (LastSought == &Storage)
    LastSought = Storage.Next ? Storage.Next : Storage.Previous;
  --LiveThreads;

  if (const int Error = Storage.Stream.close())
    stopRecording(Error);
  Storage.Overhead.release();
  Storages.giveBack(&Storage);
  releaseStack(T);
  T = {.State = Inside, .BlockedWithBus = T.BlockedWithBus};
}

} // namespace

size_t readCounters(Thread &T, uint64_t *Changes) {
  return Counters->Read(T.Storage->CounterState, Changes);
}

void prepareThreads() { pthread_key_create(&EndKey, endThread); }

void keepFilesForThreads() {
  const Critical Guard;
  if (!keepOwnFiles())
    return;
  // A guess is kept small, since each costs a parallel file system two
  // requests.
  constexpr uint32_t LargestGuess = 16;
  const char *Asked = getenv("OMP_NUM_THREADS");
  const uint32_t Count =
      std::min<uint64_t>(Asked ? strtoull(Asked, nullptr, 10)
                               : std::min(cpusAtStart(), LargestGuess),
                         std::size(SpareFiles));
  for (uint32_t Index = NextIndex; Index < NextIndex + Count; ++Index) {
    keepFile(spareFile(Index), threadPath(Index));
    if (!spareFile(Index)) {
      sys(SYS_unlinkat, AT_FDCWD, threadPath(Index), 0);
      return;
    }
  }
}

void openThread(Thread &T) {
  // After a failure, a try at each event would cost too much.
  constexpr uint32_t EventsBetweenTries = 4096;
  static constinit thread_local uint32_t EventsToSkip;
  if (EventsToSkip && isRecording()) {
    --EventsToSkip;
    return;
  }
  {
    Critical Guard;
    // A signal handler may have done it since the caller looked.
    if (Guard.stateBefore() != Unopened)
      return;
    Guard.leaveAs(Closed);
    if (!openProcess())
      return;
    if (const int Error = createStream(T)) {
      if (T.Storage || !mayPass(Error))
        return stopRecording(Error);
      noteFailedWrite(Error);
      EventsToSkip = EventsBetweenTries;
      return Guard.leaveAs(Unopened);
    }
    Guard.leaveAs(Ready);
  }
  unblockBusErrors();
  {
    const Internal Guard;
    pthread_setspecific(EndKey, reinterpret_cast<void *>(1));
  }
  using When = Recorder::When;
  if (Recorder Out(T.HeldBack.Write ? When::WithLast : When::Now); Out) {
    for (const Frame *F = T.Bottom + 1; F <= T.Top; ++F)
      Out.write(abi::EventKind::Resume, {F->Region});
    Out.writeHeldBack();
  }
}

void useCounters(const CounterSource *Source) {
  Counters = Source;
  // A library's constructor may have opened this thread already.
  InstrThread.HasCounters = InstrThread.Storage;
  WipedOnFork.FastLimit = 0;
}

bool flushWindow(Thread &T) {
  Internal Guard;
  int Error = ESHUTDOWN;
  if (isRecording()) {
    if (!std::exchange(T.Storage->HasFilledWindow, true))
      keepOwnFiles();
    if (functionMode() != abi::FunctionMode::All)
      T.Storage->Overhead.review(*T.Header);
    Error = keepWindow(T.Storage->Stream, T.Last);
    if (!Error || thinAfterFailure(T, Error))
      return true;
  }
  stopRecording(Error);
  Guard.leaveAs(Closed);
  return false;
}

bool growStack(Thread &T) {
  Critical Guard;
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

void noteSampledPlacement() { InstrThread.Storage->Place.noteSample(); }

void writeAllPlacements() {
  INSTR_CHECK(holdsCritical());
  const auto ForEach = [](auto Do) {
    for (ThreadStorage *Storage = AllThreads; Storage; Storage = Storage->Next)
      if (Storage->Place.isWorthReading())
        Do(Storage->Place);
  };
  bool HasAny = false;
  ForEach([&](Placement &) { HasAny = true; });
  if (HasAny)
    withRootFolder([&](OpenFile Root) {
      ForEach([&](Placement &Each) { Each.read(Root); });
    });
  ForEach([](Placement &Each) { Each.write(); });
}

int sealAllThreads(bool DropsWindows) {
  INSTR_CHECK(holdsCritical());
  int Error = 0;
  for (ThreadStorage *Storage = AllThreads; Storage; Storage = Storage->Next)
    Error = std::max(Error, Storage->Stream.seal(DropsWindows));
  for (uint32_t Index = NextIndex; Index < NextIndex + std::size(SpareFiles);
       ++Index)
    if (spareFile(Index)) {
      closeKeptFile(spareFile(Index));
      sys(SYS_unlinkat, AT_FDCWD, threadPath(Index), 0);
    }
  return Error;
}

uint32_t threadCount() {
  INSTR_CHECK(holdsCritical());
  return NextIndex;
}
uint32_t liveThreadCount() {
  INSTR_CHECK(holdsCritical());
  return LiveThreads;
}
uint32_t mainThreadIndex() {
  INSTR_CHECK(holdsCritical());
  return MainIndex;
}

StreamWriter *streamOfThread(uint32_t Index) {
  INSTR_CHECK(holdsCritical());
  // The fold asks for one index after the other.
  ThreadStorage *&At = LastSought;
  At = At ? At : AllThreads;
  if (!At)
    return nullptr;
  while (At->Index > Index && At->Next)
    At = At->Next;
  while (At->Index < Index && At->Previous)
    At = At->Previous;
  return At->Index == Index ? &At->Stream : nullptr;
}

void forgetThreadsInChild() {
  Thread &T = InstrThread;
  if (T.Storage)
    T.Storage->Stream.detach();
  T.Storage = AllThreads = LastSought = nullptr;
  T.DeferredCount = 0;
  T.HeldBack = {};
  LiveThreads = NextIndex = 0;
  std::ranges::fill(SpareFiles, nullptr);
  MainIndex = UINT32_MAX;
  HasMainEnded = false;
  // A fork from a signal handler may return into the middle of a record.
  T.State = T.State > Inside ? Closed : Unopened;
}

} // namespace instr::rt
