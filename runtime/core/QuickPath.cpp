// The hot path: the common case of a function's entry and exit. Everything else
// is declined, and goes to Functions.cpp. On x86-64, x86_64/PlainCalls.inc does
// the same for all but tail calls and parts, and has to change with this file.
//
// The trampoline saves only the general registers for this file. So it is
// compiled to use no others, and must call nothing.
//
// A signal may arrive at any instruction and never return. So a frame is in the
// file before it is on the shadow stack, and leaves the shadow stack first:
// the file's stack is never the shallower one, and a repair only has to cut it.
#include "abi/Events.h"
#include "runtime/core/Clock.h"
#include "runtime/core/Regions.h"
#include "runtime/core/StreamWriter.h"
#include "runtime/core/Trampoline.h"

#include <utility>

namespace instr::rt {

namespace {

/// Marks the thread as being in the middle of a record, if it is ready for one.
[[gnu::always_inline]] inline bool beginRecord(Thread &T, uintptr_t Sp) {
  if (T.State != Ready || !T.RunningStack.holds(Sp)) [[unlikely]]
    return false;
  T.State = frameAddress(Sp) - LongestChain;
  keepOrder();
  return true;
}

/// Returns false if a signal handler has left events to be written.
[[gnu::always_inline]] inline bool endRecord(Thread &T) {
  keepOrder();
  T.State = Ready;
  keepOrder();
  return !T.DeferredCount;
}

[[gnu::always_inline]] inline bool hasRoom(const Thread &T) {
  return T.Header->Window.Used < WipedOnFork.FastLimit;
}

/// The ticks since the last record. This core's counter may lag another's.
[[gnu::always_inline]] inline uint64_t advanceClock(Thread &T) {
  const uint64_t Now = arch::readCycles(), Last = T.Last;
  if (Now < Last) [[unlikely]] {
    // The slow path deals with a counter that has started again.
    if (Last - Now > CycleWatch::Span / 4)
      WipedOnFork.FastLimit = 0;
    return 0;
  }
  T.Last = Now;
  return Now - Last;
}

[[gnu::always_inline]] inline void append(Thread &T, abi::EventKind Kind,
                                          uint64_t Ticks, uint64_t Region) {
  abi::StreamHeader *Header = T.Header;
  uint8_t *Window = windowOf(Header);
  const uint8_t *End =
      abi::putEvent(Window + Header->Window.Used, Kind, Ticks, &Region, 1);
  keepOrder();
  Header->Window.Used = static_cast<uint32_t>(End - Window);
}

/// Whether the entry takes the time of the event before it. Where the
/// function's own exit will, it must not: else a loop of calls would never read
/// the clock.
[[gnu::always_inline]] inline bool sharesClock(const PatchedEntry &Entry,
                                               uintptr_t Expected) {
  return Expected == Entry.Body &&
         Entry.AfterEntry.Is != NextEvent::Kind::Exit &&
         !InstrHasEverPaused.load(std::memory_order_relaxed);
}

} // namespace

QuickEntry instrEnterQuickly(const PatchedEntry &Entry, uintptr_t ReturnAddress,
                             uintptr_t Sp) {
  Thread &T = InstrThread;
  const uintptr_t Expected = std::exchange(T.Expected, 0);
  const QuickEntry Unrecorded{Entry.Body, nullptr}, Declined{0, &Entry};
  const ReturnStub *Stub = findReturnStub(ReturnAddress, Entry);
  if (!Entry.Function->On || (Stub && Stub->IsOwnPart)) [[unlikely]]
    return Unrecorded;
  // A function that was reached by a tail call returns through its caller's
  // stub.
  if (!Stub && !returnStubAt(ReturnAddress)) [[unlikely]]
    return Declined;
  if (!beginRecord(T, Sp)) [[unlikely]]
    return T.State == Inside ? Unrecorded : Declined;

  Frame *Top = T.Top;
  const uint32_t Region = Entry.Function->Region;
  const Frame New{Stub ? frameAddress(Sp) : Top->Sp - 1, Region,
                  FrameKind::Patched};
  if (!Stub && Entry.IsPart && Top->Region == Region)
    return {Entry.Body, endRecord(T) ? nullptr : &Entry};
  const bool IsChildOfTop =
      Stub ? New.Sp < Top->Sp : isInChain(*Top, Sp) && isInChain(New, Sp);
  if (!IsChildOfTop || Region - 1 >= abi::MaxShortRegion || Top >= T.TopLimit ||
      !hasRoom(T)) [[unlikely]] {
    endRecord(T);
    return Declined;
  }
  Top[1] = New;
  uint64_t Ticks = 0;
  if (!sharesClock(Entry, Expected)) {
    T.Expected = Entry.AfterEntry.expected(Sp);
    Ticks = advanceClock(T);
  }
  append(T, abi::EventKind::Enter, Ticks, Region);
  keepOrder();
  T.Top = Top + 1;
  return {Stub ? Stub->code() : Entry.Body, endRecord(T) ? nullptr : &Entry};
}

bool instrExitQuickly(const ReturnStub &Stub, uintptr_t Sp,
                      const uint64_t *Registers) {
  Thread &T = InstrThread;
  const uintptr_t Expected = std::exchange(T.Expected, 0);
  if (!beginRecord(T, Sp)) [[unlikely]]
    return T.State == Closed;
  Frame *Top = T.Top;
  // The exits of a long chain might not fit.
  if (!isInChain(*Top, Sp) || Top->Sp == Sp - LongestChain || !hasRoom(T))
      [[unlikely]] {
    endRecord(T);
    return false;
  }
  uint64_t Ticks = 0;
  if (Expected != Sp) {
    if (const NextEvent &Next = afterReturn(Stub); Next.If.holds(Registers))
      T.Expected = Next.expected(Sp + sizeof Stub.ReturnAddress);
    Ticks = advanceClock(T);
  }
  for (;; --Top, Ticks = 0) {
    const bool IsOutermost = Top->Sp == frameAddress(Sp);
    T.Top = Top - 1;
    keepOrder();
    append(T, abi::EventKind::Exit, Ticks, 0);
    if (IsOutermost || !isInChain(Top[-1], Sp)) [[likely]]
      return endRecord(T) && IsOutermost;
  }
}

} // namespace instr::rt
