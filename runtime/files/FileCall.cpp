#include "runtime/files/FileCall.h"

#include "runtime/annotations/Annotations.h"
#include "runtime/core/Exit.h"
#include "runtime/core/Losses.h"
#include "runtime/core/ProcessFolder.h"
#include "runtime/core/Regions.h"
#include "runtime/pthread/Waits.h"
#include "runtime/sampling/Sampler.h"
#include "runtime/sampling/StackPrint.h"

#include <cstdio>
#include <pthread.h>
#include <unistd.h>

namespace instr::rt {

/// The calls of one function with one call stack.
struct CallSource {
  const FileFunction *Function;
  uintptr_t Sp;
  /// The sum that its last call went to.
  struct CallSum *LastSum;
  /// Of its last timed call: the end and the length. The next `Untimed` calls
  /// count as that long.
  uint64_t LastEnd, Length;
  uint32_t Untimed;
  StackPrint Print;
  /// Empty if the thread was not open, and the print has to do.
  CallStack Stack;
};

struct CallSum {
  CallSource *Source;
  FileName *File;
  unsigned SizeClass;
  uint64_t Calls, Bytes, Ticks;
};

/// It is mapped at a thread's first call. Most of its pages are never touched.
struct ThreadFiles {
  /// The time up to which the thread has used its allowance of frames.
  uint64_t FramesUsedUntil;
  /// Until then, every call is timed.
  uint64_t AllTimedUntil;
  /// The call that is under way, if it is held back: its address on the stack,
  /// and what it needs to get a frame after all.
  struct {
    uintptr_t Sp;
    CallSource *Source;
    uint64_t Start;
  } Current;
  /// Counts every call that has begun.
  uint64_t Begun;
  uint64_t Calls, Ticks;
  uint32_t SourceCount, SumCount;
  CallSource *LastSource;
  /// A signal handler must leave `Buffer` alone.
  bool IsNaming;
  PathBuffer Buffer;
  CallSum Sums[256];
  CallSource Sources[64];
};

namespace {

constexpr FrameKind FileFrame = frameKind(abi::Paradigm::Files);
constexpr uint64_t Untimed = 1;

/// A thread may have a burst of this many frames, and one more each
/// millisecond.
constexpr uint64_t FrameBurst = 256;
/// Two readings of the clock are a twentieth of a small write to the page
/// cache. So in a loop of such calls, only one in 13 is timed.
constexpr uint32_t UntimedInARow = 12;
constexpr size_t LargestUntimed = 511;
/// A program from a `bin` folder may be a script's `cat` or `sed`. Short of
/// this many calls, those leave nothing in the trace.
constexpr uint64_t MostCallsOfUtility = 1000;

uint64_t Millisecond;
bool MayBeUtility;
pthread_key_t FilesKey;
constinit thread_local ThreadFiles *OwnFiles;

uint64_t microseconds(uint64_t Count) { return Count * Millisecond / 1000; }

uint32_t regionOf(const FileFunction &Function) {
  return namedRegion(abi::Paradigm::Files,
                     Function.Operation <= abi::FileOperation::Write
                         ? abi::Role::Io
                         : abi::Role::FileMetadata,
                     Function.Name);
}

bool isInMpi(const Thread &T) {
  return T.depth() && T.State != Polling && !T.BelongsToLibrary &&
         apiCallsOf(T.Top->Kind) == abi::ApiCalls::RunCallbacks;
}

bool isInMpiIo(const Thread &T) {
  return isInMpi(T) && regionAt(T.Top->Region).Def.Role == abi::Role::Io;
}

/// Inside MPI only MPI-IO's calls are the program's doing. `File` may be null.
bool isWanted(const void *Caller, const FileName *File) {
  return isProgramsCall(Caller) || isInMpiIo(InstrThread) ||
         (File && File->IsOfMpiIo && isInMpi(InstrThread));
}

ThreadFiles *mapOwnFiles() {
  const Internal Guard;
  if (!Millisecond) {
    const abi::ClockPair Now = readClockPair();
    Millisecond = static_cast<__uint128_t>(Now.Ticks - startClock().Ticks) *
                      1000000 /
                      (Now.Nanoseconds - startClock().Nanoseconds + 1) +
                  1;
  }
  if (!OwnFiles) {
    OwnFiles = static_cast<ThreadFiles *>(mapMemory(sizeof(ThreadFiles)));
    pthread_setspecific(FilesKey, OwnFiles);
  }
  return OwnFiles;
}

/// Null if the thread cannot record now.
[[gnu::always_inline]] inline ThreadFiles *ownFiles() {
  const Thread &T = InstrThread;
  if (!IsObserved || T.State == Inside || T.State == Closed ||
      T.BelongsToLibrary || !isRecording() ||
      FunctionsArePaused.load(std::memory_order_relaxed))
    return nullptr;
  ThreadFiles *Own = OwnFiles ? OwnFiles : mapOwnFiles();
  return Own && !Own->IsNaming ? Own : nullptr;
}

FileName *nameWith(ThreadFiles &Own, auto Find) {
  Own.IsNaming = true;
  keepOrder();
  FileName &Found = Find(Own.Buffer);
  keepOrder();
  Own.IsNaming = false;
  return &Found;
}

void clearSums(ThreadFiles &Own) {
  Own.Current = {};
  Own.Calls = Own.Ticks = Own.SourceCount = Own.SumCount = 0;
  Own.LastSource = nullptr;
}

/// Returns false if recording has stopped.
bool openFrame(Recorder &Out, CallSource &Source, uintptr_t Sp, uint64_t At) {
  const uint32_t Region = regionOf(*Source.Function);
  if (!Source.Stack.Size)
    Source.Stack.Size = Source.Print.locate(Source.Stack.Locations);
  if (!Region)
    return false;
  Out.setTicks(At);
  writeStack(Out, Source.Stack);
  Out.push({Sp, Region, FileFrame});
  return InstrThread.State != Closed;
}

void writeCalls(Recorder &Out, const FileFunction &Function, FileName &File,
                uint64_t Calls, uint64_t Bytes) {
  if (const uint32_t Path = File.id())
    Out.write(abi::EventKind::FileCalls,
              {Path, static_cast<uint64_t>(Function.Operation), Calls, Bytes});
}

/// The frames are spread evenly over the time in which their calls were made.
void writeSums(Recorder &Out) {
  ThreadFiles &Own = *OwnFiles;
  const auto Current = Own.Current;
  const uint64_t Now = readTicks();
  uint64_t At = std::max(InstrThread.HeldBack.Since, InstrThread.Last);
  const uint64_t End =
      std::max(At, !Current.Sp                ? Now
                   : Current.Start == Untimed ? Now - Current.Source->Length
                                              : Current.Start);
  // The last call may be long past, if nothing else was recorded since.
  const uint64_t Span = std::min(End - At, 10 * Millisecond),
                 Gap = (Span - std::min(Span, Own.Ticks)) /
                       std::max<uint64_t>(Own.SumCount, 1);
  for (const CallSum &Sum : std::span(Own.Sums, Own.SumCount)) {
    if (!Sum.Calls || !openFrame(Out, *Sum.Source, Sum.Source->Sp, At))
      continue;
    Out.setTicks(std::min(At + Sum.Ticks, End));
    writeCalls(Out, *Sum.Source->Function, *Sum.File, Sum.Calls, Sum.Bytes);
    Out.pop();
    At = std::min(At + Sum.Ticks + Gap, End);
  }
  if (Current.Sp)
    openFrame(Out, *Current.Source, Current.Sp, End);
  clearSums(Own);
  Out.setTicks(0);
}

void writeHeldBackNow() { const Recorder Out(Recorder::When::WithLast); }

/// Runs `Change` on the sums while no signal handler can write them, and
/// returns its result; or false if the thread is in no state to hold back.
[[gnu::always_inline]] inline bool changeSums(auto Change) {
  Thread &T = InstrThread;
  if (T.State == Unopened) [[unlikely]] {
    const Internal Guard;
    return Guard.stateBefore() == Unopened && Change();
  }
  if (T.State != HoldingBack && T.State != Ready)
    return false;
  T.State = reinterpret_cast<uintptr_t>(&Change);
  keepOrder();
  const bool Result = Change();
  keepOrder();
  if (T.State == Closed)
    return false;
  // Only a record made in this state replays what a handler has deferred.
  T.State = HoldingBack;
  keepOrder();
  if (T.DeferredCount) [[unlikely]]
    writeHeldBackNow();
  return Result;
}

/// Null if there is none yet.
[[gnu::noinline]] CallSource *
findSource(ThreadFiles &Own, const FileFunction &Function, uintptr_t Sp) {
  for (CallSource &Each : std::span(Own.Sources, Own.SourceCount))
    if (Each.Function == &Function && Each.Sp == Sp && Each.Print.matches(Sp))
      return &Each;
  return nullptr;
}

/// Null if there is no room.
[[gnu::noinline]] CallSource *
addSource(ThreadFiles &Own, const FileFunction &Function, uintptr_t Sp) {
  if (Own.SourceCount == std::size(Own.Sources))
    return nullptr;
  CallSource &New = Own.Sources[Own.SourceCount];
  New.Function = &Function;
  New.Sp = Sp;
  New.LastSum = nullptr;
  New.LastEnd = New.Untimed = New.Stack.Size = 0;
  New.Print.take(Sp, /*TrustsPython=*/true);
  if (InstrThread.Storage)
    takeStack(Registers::here(), /*Interrupted=*/false, New.Stack);
  ++Own.SourceCount;
  return &New;
}

/// There is room for one more.
[[gnu::noinline]] CallSum *findSum(ThreadFiles &Own, const CallSum &Empty) {
  for (CallSum &Each : std::span(Own.Sums, Own.SumCount))
    if (Each.Source == Empty.Source && Each.File == Empty.File &&
        Each.SizeClass == Empty.SizeClass)
      return &Each;
  return &(Own.Sums[Own.SumCount++] = Empty);
}

/// A call that was not timed may have stalled. If there was time for that, all
/// calls are timed for twenty times as long, so that few stalls are missed.
void planTiming(ThreadFiles &Own, CallSource &Source, uint64_t Start,
                uint64_t End) {
  const uint64_t Gap = Source.LastEnd ? Start - Source.LastEnd : 0;
  const bool IsInLoop = Source.LastEnd && Gap < microseconds(32);
  if (!IsInLoop)
    Own.AllTimedUntil = std::max(Own.AllTimedUntil, End + 20 * Gap);
  Source.LastEnd = End;
  Source.Length = End - Start;
  if (IsInLoop && End > Own.AllTimedUntil && Source.Length < microseconds(2))
    Source.Untimed = UntimedInARow;
}

/// At the end of the thread or the process.
void settleSums() {
  if (InstrThread.HeldBack.Write && definitionsHeader())
    writeHeldBackNow();
}

[[gnu::constructor]] void prepareFiles() {
  prepareSampling();
  if (!IsObserved)
    return;
  MayBeUtility = programPath().find("bin/") != std::string_view::npos;
  pthread_key_create(&FilesKey, [](void *Own) {
    settleSums();
    const Internal Guard;
    InstrThread.HeldBack = {};
    OwnFiles = nullptr;
    unmapMemory(Own, sizeof(ThreadFiles));
  });
  onFork([] {
    // Most children only go on to start another program.
    MayBeUtility = true;
    if (OwnFiles)
      clearSums(*OwnFiles);
  });
  onEnd([](bool FlushesStreams) {
    // This is the very flush that `exit` would make next, too late to be seen.
    if (FlushesStreams)
      fcloseall();
    settleSums();
  });
  watchStreams();
}

} // namespace

FileCall::FileCall(const FileFunction &Function, int Descriptor, size_t Asked,
                   const void *Caller)
    : Function(Function) {
  ThreadFiles *Own = ownFiles();
  if (!Own)
    return;
  File = knownFileOf(Descriptor);
  if (!File) [[unlikely]]
    File = nameWith(*Own, [&](PathBuffer &Buffer) -> FileName & {
      return findFileOf(Descriptor, Buffer);
    });
  if (File != &NoFile)
    begin(*Own,
          Asked <= LargestUntimed &&
              Function.Operation != abi::FileOperation::Sync,
          Descriptor <= STDERR_FILENO, Caller);
}

FileCall::FileCall(const FileFunction &Function, PathInFolder At,
                   const void *Caller)
    : Function(Function) {
  ThreadFiles *Own = ownFiles();
  if (!Own || !isWanted(Caller, nullptr))
    return;
  File = nameWith(*Own, [&](PathBuffer &Buffer) -> FileName & {
    return fileAtPath(At.Folder, At.Path, Buffer);
  });
  if (isInMpiIo(InstrThread))
    File->IsOfMpiIo = true;
  if (File != &NoFile)
    begin(*Own, /*IsSmall=*/false, /*IsStandardStream=*/false, Caller);
}

[[gnu::always_inline]] inline bool
FileCall::holdBack(ThreadFiles &Own, bool IsSmall, const void *Caller) {
  Thread &T = InstrThread;
  CallSource *Found = Own.LastSource;
  const auto Find = [&]() __attribute__((always_inline)) {
    if (!Found || Found->Function != &Function || Found->Sp != sp() ||
        !Found->Print.matches(sp())) [[unlikely]]
      Found = findSource(Own, Function, sp());
  };
  const auto Claim = [&]() __attribute__((always_inline)) {
    if (!Found || Own.Current.Sp || Own.SumCount == std::size(Own.Sums))
      return false;
    Source = Own.LastSource = Found;
    Start = IsSmall && Found->Untimed ? Untimed : readTicks();
    if (!T.HeldBack.Write)
      T.HeldBack = {writeSums, Start};
    Own.Current = {sp(), Found, Start};
    return true;
  };
  // A source that is known is the program's, since no frame has opened since.
  if (T.HeldBack.Write && changeSums([&]() __attribute__((always_inline)) {
        Found = Own.LastSource;
        Find();
        return Claim();
      })) [[likely]]
    return true;
  if (T.Top && (T.Top->Sp <= sp() || !T.RunningStack.holds(sp())))
    return false;
  return isWanted(Caller, File) && changeSums([&] {
           if (Own.Current.Sp)
             return false;
           Found = addSource(Own, Function, sp());
           return Claim();
         });
}

[[gnu::always_inline]] inline void FileCall::begin(ThreadFiles &Own,
                                                   bool IsSmall,
                                                   bool IsStandardStream,
                                                   const void *Caller) {
  Thread &T = InstrThread;
  Number = ++Own.Begun;
  bool MayHaveFrame = false;
  if (T.State == Unopened) {
    MayHaveFrame = definitionsHeader() || !(MayBeUtility || IsStandardStream);
  } else if (!T.HeldBack.Write) {
    const uint64_t Now = readTicks();
    MayHaveFrame = Own.FramesUsedUntil < Now + FrameBurst * Millisecond;
    if (MayHaveFrame)
      Own.FramesUsedUntil = std::max(Own.FramesUsedUntil, Now) + Millisecond;
  }
  if (!MayHaveFrame && holdBack(Own, IsSmall, Caller))
    return;
  if (T.State > Inside)
    return countDropped(1);
  const uint32_t Region = isWanted(Caller, File) ? regionOf(Function) : 0;
  if (!Region)
    return;
  if (Recorder Out; Out) {
    Out.dropFramesBelow(sp() + 1);
    noteCallers(Out);
    Out.setTicks(Start = readTicks());
    Out.push({sp(), Region, FileFrame});
  }
}

/// Returns false if the call has a frame by now, or deserves one.
[[gnu::always_inline]] inline bool FileCall::addToSums(ThreadFiles &Own,
                                                       uint64_t Bytes) {
  const uint64_t End = Start == Untimed ? 0 : readTicks();
  const bool IsOpen = InstrThread.State != Unopened;
  if (End && End - Start > (IsOpen ? 1 : 10) * Millisecond)
    return false;
  bool IsDue = false;
  const bool IsAdded = changeSums([&]() __attribute__((always_inline)) {
    if (Own.Current.Sp != sp())
      return false;
    Own.Current.Sp = 0;
    if (End)
      planTiming(Own, *Source, Start, End);
    else
      --Source->Untimed;
    CallSum *Sum = Source->LastSum;
    if (const unsigned Class = abi::sizeClassOf(Bytes);
        !Sum || Sum->File != File || Sum->SizeClass != Class) [[unlikely]]
      Sum = Source->LastSum = findSum(Own, {Source, File, Class, 0, 0, 0});
    ++Sum->Calls;
    Sum->Bytes += Bytes;
    Sum->Ticks += Source->Length;
    ++Own.Calls;
    Own.Ticks += Source->Length;
    IsDue =
        IsOpen ? End > InstrThread.HeldBack.Since + 10 * Millisecond
               : Own.Calls > MostCallsOfUtility || Own.Ticks > 10 * Millisecond;
    return true;
  });
  if (IsDue) [[unlikely]]
    writeHeldBackNow();
  return IsAdded;
}

void FileCall::record(uint64_t Bytes) {
  if (Source && OwnFiles && addToSums(*OwnFiles, Bytes)) [[likely]]
    return;
  const uint64_t End = readTicks();
  const auto IsOwn = [&](const Frame &F) {
    return F.Sp == sp() && F.Kind == FileFrame;
  };
  if (Recorder Out(Recorder::When::WithLast); Out) {
    Out.setTicks(End);
    // A signal handler's call has put its stack in the place of this one's.
    if (IsOwn(Out.top()) && OwnFiles && OwnFiles->Begun != Number)
      noteCallers(Out);
    if (IsOwn(Out.top()))
      writeCalls(Out, Function, *File, 1, Bytes);
    Out.close(IsOwn);
  }
}

void afterClose() {
  if (OwnFiles && InstrThread.State == HoldingBack &&
      OwnFiles->Calls > FrameBurst)
    writeHeldBackNow();
}

} // namespace instr::rt
