#include "runtime/core/Recorder.h"

#include "runtime/core/Counters.h"
#include "runtime/core/Functions.h"
#include "runtime/core/Losses.h"
#include "runtime/core/Process.h"
#include "runtime/core/Trampoline.h"

#include <csignal>

namespace instr::rt {

using abi::EventKind;

bool Recorder::acquire(uintptr_t Sp) {
  Thread &T = InstrThread;
  if (!isKnownProcess())
    noticeFork();
  if (T.State == Unopened)
    openThread(T);
  if (T.State == Polling && changeState(Polling, Sp)) {
    Recorder Out(T.Polls.End);
    if (T.Polls.More)
      Out.write(EventKind::Polls, {T.Polls.More, T.Polls.Between});
    Out.pop();
    Out.release();
  }
  if (T.State == HoldingBack && changeState(HoldingBack, Sp)) {
    Recorder Out(uint64_t{0});
    Out.writeHeldBack();
    Out.release();
  }
  if (T.State != Ready) {
    if (T.State != Inside)
      countDropped(1);
    return false;
  }
  T.State = Sp;
  keepOrder();
  if (!T.RunningStack.holds(Sp))
    followStack(Sp);
  return true;
}

uint64_t Recorder::readTicksSlowly() { return readTicks(); }

void Recorder::writeDeferred() {
  Recorder Out(uint64_t{0});
  InstrThread.State = reinterpret_cast<uintptr_t>(&Out);
  keepOrder();
  Out.release();
}

void Recorder::release() {
  Thread &T = InstrThread;
  while (T.State != Closed) {
    if (T.DeferredCount)
      replayDeferred(T, *this);
    if (T.State == Closed)
      return;
    keepOrder();
    T.State = Ready;
    keepOrder();
    if (!T.DeferredCount)
      return;
    T.State = reinterpret_cast<uintptr_t>(this);
    keepOrder();
  }
}

void Recorder::writeCounts(uint64_t At) {
  Thread &T = InstrThread;
  uint64_t Changes[abi::MostCounters];
  if (const size_t Count = readCounters(T, Changes))
    Recorder(At).write(EventKind::Counts, Fields(Changes, Count));
  else
    T.HasCounters = false;
}

void Recorder::cutStack(const Frame *Keep, uint64_t At) {
  Thread &T = InstrThread;
  INSTR_CHECK(Keep >= T.Bottom);
  const Recorder Out(At);
  Out.noteCounts();
  T.Top -= T.Top - Keep;
  keepOrder();
  Out.write(EventKind::Unwind, {T.depth()});
}

void Recorder::dropDeadFrames(uintptr_t Sp, uint64_t At) {
  const Thread &T = InstrThread;
  // Addresses on different stacks say nothing about each other.
  const Frame *Floor = T.floor();
  if (T.Top <= Floor)
    return;
  const bool InHandler = isOnSignalStack(Sp);
  const Frame *Keep = T.Top;
  while (Keep > Floor && Keep->Sp < Sp &&
         (!InHandler || isOnSignalStack(Keep->Sp)))
    --Keep;
  Recorder(At).unwindTo(Keep);
}

bool isOnSignalStack(uintptr_t Address) {
  // No handler has a frame in the top bytes. A function whose local array is
  // the stack may have its own address there, where a call pushes nothing.
  const auto IsOn = [&](const stack_t &Stack) {
    return isOnStack(Stack, Address) && Address < topOf(Stack) - LongestChain;
  };
  stack_t Stack{};
  return IsOn(InstrThread.SignalStack) ||
         (sys(SYS_sigaltstack, 0, &Stack) == 0 && IsOn(Stack));
}

void abandonInterruptedRecord(Thread &T) {
  if (T.State == Polling || T.State == HoldingBack) {
    const Recorder EndsTheRun(Recorder::When::WithLast);
  }
  if (T.State <= Inside)
    return;
  T.State = Ready;
  if (Recorder Out(Recorder::When::WithLast); Out) {
    // `Last` may be ahead of the file, and the shadow stack short of it.
    Out.write(EventKind::SetClock, {T.Last});
    Out.write(EventKind::Unwind, {T.depth()});
    Out.writeHeldBack();
  }
}

} // namespace instr::rt
