// The frame of an API call in the trace, and the records inside it.
#ifndef INSTR_RUNTIME_DISPATCH_CALLFRAME_H
#define INSTR_RUNTIME_DISPATCH_CALLFRAME_H

#include "runtime/core/Recorder.h"
#include "runtime/dispatch/Site.h"

namespace instr::rt {

/// The frame lasts from construction to destruction. A call reads the clock
/// twice, however many records describe it.
class CallFrame {
public:
  [[gnu::always_inline]] CallFrame(Site &From, uintptr_t Sp, abi::Role Role)
      : Own{Sp, 0, frameKind(From.Api->Paradigm)} {
    if (InstrCalls.JoinsFortranFrame) [[unlikely]] {
      InstrCalls.JoinsFortranFrame = false;
      Shown = InstrCalls.FortranFrame;
      return;
    }
    Own.Region = regionOf(From, Role);
    if (InstrThread.State != Polling || !continuePolls())
      open(Own.Sp, Own.Region, Own.Kind);
  }
  template <class AnyCall>
  [[gnu::always_inline]] explicit CallFrame(AnyCall &C)
      : CallFrame(C.From, C.Sp, C.From.Api->Role) {}
  CallFrame(const CallFrame &) = delete;
  CallFrame &operator=(const CallFrame &) = delete;

  ~CallFrame() {
    if (!IsOpen ||
        (FoundNothing && Streak >= PollsBeforeRun && awaitMorePolls()))
      return;
    if (Recorder Out(endTime()); Out) {
      if (Run.More) [[unlikely]]
        Out.write(abi::EventKind::Polls, {Run.More, Run.Between});
      Out.close(
          [&](const Frame &F) { return F.Sp == Own.Sp && F.Kind == Own.Kind; });
    }
    if (FoundNothing) {
      InstrCalls.PollRegion = Own.Region;
      InstrCalls.PollEnd = InstrThread.Last;
      InstrCalls.PollStreak = Streak + 1;
    }
  }

  /// Whether it is recorded, and not as the rest of a run of polls.
  bool isOneCall() const { return Shown->IsOpen && !Shown->Run.More; }

  /// A record with the time of the entry, even if written after the real call.
  [[gnu::always_inline]] void noteAtEntry(abi::EventKind What,
                                          Fields Values) const {
    Shown->note(Recorder::When::WithLast, What, Values);
  }
  /// A record with the time of the exit.
  [[gnu::always_inline]] void noteAtExit(abi::EventKind What, Fields Values) {
    Shown->note(Shown->endTime(), What, Values);
  }
  /// Records a result other than 0, and returns whether it was 0.
  [[gnu::always_inline]] bool succeeded(int Result) {
    if (Result) [[unlikely]]
      noteFailure(Result);
    return !Result;
  }
  /// For a record at the exit: only the first of them reads the clock.
  Recorder::When endTime() {
    const bool First = !HasEnded;
    HasEnded = true;
    return First ? Recorder::When::Now : Recorder::When::WithLast;
  }

  /// The call was a poll, and an unsuccessful one.
  void foundNothing() { Shown->FoundNothing = true; }

private:
  /// A run begins only after a few polls, so that a program that is killed is
  /// not shown in a lone poll that it made long before. The gap is some
  /// microseconds.
  static constexpr uint32_t PollsBeforeRun = 3, LongestPollGap = 20000;

  /// It is given `Own` in parts: to read at once what was just stored in parts
  /// would stall the processor.
  [[gnu::noinline]] void open(uintptr_t Sp, uint32_t Region, FrameKind Kind) {
    if (!Region)
      return;
    const uint64_t Previous = InstrThread.Last;
    if (Recorder Out; Out) {
      Out.dropFramesBelow(Sp + 1);
      Out.push({Sp, Region, Kind});
      IsOpen = true;
    }
    if (InstrCalls.PollRegion == Region && InstrCalls.PollEnd == Previous &&
        InstrThread.Last - Previous < LongestPollGap)
      Streak = InstrCalls.PollStreak;
  }

  bool continuePolls() {
    Thread &T = InstrThread;
    const uint64_t Gap = readTicks() - T.Polls.End;
    if (T.Top->Region != Own.Region || T.Top->Sp != Own.Sp ||
        Gap >= LongestPollGap || !changeState(Polling, Ready))
      return false;
    Run = {T.Polls.More + 1, T.Polls.Between + Gap};
    Streak = PollsBeforeRun;
    return IsOpen = true;
  }
  bool awaitMorePolls() {
    Thread &T = InstrThread;
    if (T.State != Ready || T.Top->Sp != Own.Sp)
      return false;
    T.Polls = {Run.More, Run.Between, readTicks()};
    keepOrder();
    T.State = Polling;
    return true;
  }

  [[gnu::noinline]] void noteFailure(int Result) {
    noteAtExit(abi::EventKind::Failed, {static_cast<uint32_t>(Result)});
  }
  [[gnu::always_inline]] void note(Recorder::When Time, abi::EventKind What,
                                   Fields Values) const {
    if (!IsOpen)
      return;
    if (Recorder Out(Time); Out)
      Out.write(What, Values);
  }
  Frame Own;
  /// The frame in the trace: this one, or that of the Fortran call that this
  /// serves.
  CallFrame *Shown = this;
  PollRun Run;
  uint32_t Streak = 0;
  bool IsOpen = false, HasEnded = false, FoundNothing = false;
};

} // namespace instr::rt

#endif
