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
class INSTR_EXPORT Recorder {
public:
  /// Whether the records get the time now, or that of the thread's last record.
  enum class When : uint8_t { Now, WithLast };

  explicit Recorder(When Time = When::Now) : T(InstrThread) {
    if ((T.State != Ready || !isKnownProcess()) && !prepare())
      return;
    T.State = reinterpret_cast<uintptr_t>(this);
    keepOrder();
    Held = true;
    Ticks = Time == When::Now ? readTicks() : 0;
    if (!T.RunningStack.holds(reinterpret_cast<uintptr_t>(this))) [[unlikely]]
      followStack();
  }
  Recorder(const Recorder &) = delete;
  Recorder &operator=(const Recorder &) = delete;
  ~Recorder() {
    if (!Held || T.State == Closed)
      return;
    keepOrder();
    T.State = Ready;
    keepOrder();
    if (T.DeferredCount) {
      T.State = reinterpret_cast<uintptr_t>(this);
      release();
    }
  }
  explicit operator bool() const { return Held; }

  void setTicks(uint64_t Value) { Ticks = Value; }
  const Frame &top() const { return *T.Top; }

  void write(abi::EventKind Kind, Fields Values);
  /// Writes the counters' values, if there are any. That must precede a record
  /// that changes the thread's innermost region; `push` and `pop` see to it
  /// themselves.
  void noteCounts() {
    if (T.HasCounters) [[unlikely]]
      writeCounts();
  }

  /// See `Thread::HeldBack`.
  void writeHeldBack() {
    if (const auto Write = std::exchange(T.HeldBack.Write, nullptr))
      Write(*this);
  }

  /// Opens a frame with an event whose first field is the frame's region.
  void push(Frame F, abi::EventKind Kind, Fields Values);
  void push(Frame F) { push(F, abi::EventKind::Enter, {F.Region}); }
  void pop(abi::EventKind Kind = abi::EventKind::Exit);
  /// Closes the frames above `Keep`.
  void unwindTo(const Frame *Keep);
  /// Closes frames that were left without an exit, as shown by the stack having
  /// shrunk past them: those at addresses below `Sp`.
  void dropFramesBelow(uintptr_t Sp) {
    if (T.Top->Sp < Sp)
      dropDeadFrames(Sp);
  }
  /// Closes the innermost frame that `Matches`, after those above it.
  [[gnu::always_inline]] void
  close(auto &&Matches, abi::EventKind Kind = abi::EventKind::Exit) {
    for (const Frame *F = T.Top; F != T.Bottom; --F)
      if (Matches(*F)) {
        if (F != T.Top)
          unwindTo(F);
        pop(Kind);
        return;
      }
  }

private:
  bool prepare();
  void release();
  /// See contexts/Contexts.h.
  void followStack();
  void dropDeadFrames(uintptr_t Sp);

  void writeCounts();

  Thread &T;
  uint64_t Ticks = 0;
  bool Held = false;
};

[[gnu::always_inline]] inline void Recorder::write(abi::EventKind Kind,
                                                   Fields Values) {
  INSTR_CHECK(Held || T.State == reinterpret_cast<uintptr_t>(this));
  INSTR_CHECK(Values.size() <= abi::MaxFields);
  if (T.State == Closed ||
      (T.Header->Window.Used >= WindowLimit && !flushWindow(T)))
    return;
  const uint64_t Time = std::max(Ticks, T.Last);
  uint8_t *Window = windowOf(T.Header);
  const uint8_t *End =
      abi::putEvent(Window + T.Header->Window.Used, Kind, Time - T.Last,
                    Values.data(), Values.size());
  T.Last = Time;
  keepOrder();
  T.Header->Window.Used = static_cast<uint32_t>(End - Window);
  keepOrder();
}

// The order of the file and the shadow stack in these is the trampoline's.
[[gnu::always_inline]] inline void Recorder::push(Frame F, abi::EventKind Kind,
                                                  Fields Values) {
  if (T.Top == T.TopLimit && !growStack(T))
    return;
  noteCounts();
  T.Top[1] = F;
  write(Kind, Values);
  ++T.Top;
}

[[gnu::always_inline]] inline void Recorder::pop(abi::EventKind Kind) {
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
