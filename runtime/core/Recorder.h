// Writes events to the calling thread's file and keeps its shadow stack.
#ifndef INSTR_RUNTIME_CORE_RECORDER_H
#define INSTR_RUNTIME_CORE_RECORDER_H

#include "abi/Events.h"
#include "runtime/core/Clock.h"
#include "runtime/core/StreamWriter.h"
#include "runtime/core/Thread.h"

#include <algorithm>
#include <initializer_list>
#include <span>
#include <utility>

namespace instr::rt {

/// Any record fits while less than this is used.
inline constexpr uint32_t WindowLimit = WindowSize - abi::MaxRecordSize;

/// A record's fields, as a list in braces or as an array.
struct Fields : std::span<const uint64_t> {
  using span::span;
  Fields(std::initializer_list<uint64_t> Values)
      : span(Values.begin(), Values.size()) {}
};

/// The right to write, held for a few records and never across a call out of
/// the runtime. Test it before use: the thread may be closed or interrupted.
///
/// What is rare is done by static functions, with a recorder of their own. So
/// this one's address is not taken, and the compiler keeps it in registers.
class INSTR_EXPORT Recorder {
public:
  /// Whether the records get the time now, or that of the thread's last record.
  enum class When : uint8_t { Now, WithLast };

  [[gnu::always_inline]] explicit Recorder(When Time = When::Now) {
    Thread &T = InstrThread;
    const uintptr_t Sp = arch::stackPointer();
    // Something has come in between, and may never go back.
    T.Expected = 0;
    if (T.State == Ready && InstrWipedPage.FastLimit &&
        T.RunningStack.holds(Sp)) [[likely]] {
      T.State = Sp;
      keepOrder();
      if (Time == When::WithLast)
        return;
      Ticks = arch::readCycles();
      if (Ticks >= T.Last) [[likely]]
        return;
    } else {
      Held = acquire(Sp);
    }
    if (Held && Time == When::Now)
      Ticks = readTicksSlowly();
  }
  Recorder(const Recorder &) = delete;
  Recorder &operator=(const Recorder &) = delete;
  [[gnu::always_inline]] ~Recorder() {
    Thread &T = InstrThread;
    if (!Held || T.State == Closed) [[unlikely]]
      return;
    keepOrder();
    T.State = Ready;
    keepOrder();
    if (T.DeferredCount) [[unlikely]]
      writeDeferred();
  }
  explicit operator bool() const { return Held; }

  void setTicks(uint64_t Value) { Ticks = Value; }
  const Frame &top() const { return *InstrThread.Top; }

  void write(abi::EventKind Kind, Fields Values) const;
  /// Writes the counters' values, if there are any. That must precede a record
  /// that changes the thread's innermost region; `push` and `pop` see to it
  /// themselves.
  [[gnu::always_inline]] void noteCounts() const {
    if (InstrThread.HasCounters) [[unlikely]]
      writeCounts(Ticks);
  }

  /// See `Thread::HeldBack`.
  void writeHeldBack() {
    if (const auto Write = std::exchange(InstrThread.HeldBack.Write, nullptr))
      Write(*this);
  }

  /// Opens a frame with an event whose first field is the frame's region.
  void push(Frame F, abi::EventKind Kind, Fields Values) const;
  [[gnu::always_inline]] void push(Frame F) const {
    push(F, abi::EventKind::Enter, {F.Region});
  }
  void pop(abi::EventKind Kind = abi::EventKind::Exit) const;
  /// Closes the frames above `Keep`.
  [[gnu::always_inline]] void unwindTo(const Frame *Keep) const {
    if (Keep < InstrThread.Top) [[unlikely]]
      cutStack(Keep, Ticks);
  }
  /// Closes frames that were left without an exit, as shown by the stack having
  /// shrunk past them: those at addresses below `Sp`.
  [[gnu::always_inline]] void dropFramesBelow(uintptr_t Sp) const {
    if (InstrThread.Top->Sp < Sp) [[unlikely]]
      dropDeadFrames(Sp, Ticks);
  }
  /// Closes the innermost frame that `Matches`, after those above it.
  [[gnu::always_inline]] void
  close(auto &&Matches, abi::EventKind Kind = abi::EventKind::Exit) const {
    for (const Frame *F = InstrThread.Top; F != InstrThread.Bottom; --F)
      if (Matches(*F)) [[likely]] {
        unwindTo(F);
        pop(Kind);
        return;
      }
  }

private:
  /// Writes for a recorder that holds the right already.
  explicit Recorder(uint64_t At) : Ticks(At), Held(false) {}

  static bool acquire(uintptr_t Sp);
  /// For any clock, and for a counter that has started again.
  static uint64_t readTicksSlowly();
  static void writeDeferred();
  void release();
  /// See contexts/Contexts.h.
  static void followStack(uintptr_t Sp);
  static void cutStack(const Frame *Keep, uint64_t At);
  static void dropDeadFrames(uintptr_t Sp, uint64_t At);
  static void writeCounts(uint64_t At);

  uint64_t Ticks = 0;
  bool Held = true;
};

[[gnu::always_inline]] inline void Recorder::write(abi::EventKind Kind,
                                                   Fields Values) const {
  Thread &T = InstrThread;
  INSTR_CHECK(Held || T.State > Inside || T.State == Closed);
  INSTR_CHECK(Values.size() <= abi::MaxFields);
  if (T.State == Closed) [[unlikely]]
    return;
  if (T.Header->Window.Used >= WindowLimit) [[unlikely]]
    if (!flushWindow(T))
      return;
  abi::StreamHeader *Header = T.Header;
  uint8_t *Window = windowOf(Header);
  const uint64_t Last = T.Last, Time = std::max(Ticks, Last);
  const uint8_t *End = abi::putEvent(Window + Header->Window.Used, Kind,
                                     Time - Last, Values.data(), Values.size());
  T.Last = Time;
  keepOrder();
  Header->Window.Used = static_cast<uint32_t>(End - Window);
  keepOrder();
}

// The order of the file and the shadow stack in these is the trampoline's.
[[gnu::always_inline]] inline void Recorder::push(Frame F, abi::EventKind Kind,
                                                  Fields Values) const {
  Thread &T = InstrThread;
  if (T.Top == T.TopLimit) [[unlikely]]
    if (!growStack(T))
      return;
  noteCounts();
  T.Top[1] = F;
  write(Kind, Values);
  ++T.Top;
}

[[gnu::always_inline]] inline void Recorder::pop(abi::EventKind Kind) const {
  Thread &T = InstrThread;
  INSTR_CHECK(T.Top > T.Bottom);
  noteCounts();
  --T.Top;
  keepOrder();
  write(Kind, {});
}

/// Whether `Address` lies on the thread's signal stack. This is a system call.
bool isOnSignalStack(uintptr_t Address);

/// If a signal handler interrupted a record and will not return to it, makes
/// the thread consistent and ready again.
void abandonInterruptedRecord(Thread &T);

} // namespace instr::rt

#endif
