// Turns a row of an API table into a hook. An adapter has one struct per
// family, with a function `run(Call)`; the row's signature decides what `Call`
// offers.
#ifndef INSTR_RUNTIME_DISPATCH_HOOK_H
#define INSTR_RUNTIME_DISPATCH_HOOK_H

#include "runtime/core/Recorder.h"
#include "runtime/dispatch/Site.h"

#include <tuple>

namespace instr::rt {

/// Keeps the call before it from being a tail call. The return address is how a
/// call that comes back to an interposer is known to be an adapter's.
struct NoTailCall {
  ~NoTailCall() { asm volatile(""); }
};

/// A call that has reached its hook. Its arguments may be changed.
template <class Result, class... Args> struct Call {
  Site &From;
  /// An address in the hook's frame, for the shadow stack.
  uintptr_t Sp;
  std::tuple<typename Args::Native...> Values;

  template <class Tag> static constexpr bool has() {
    return abi::positionOf<Tag, Args...>() >= 0;
  }
  template <class Tag> typename Tag::Native &get() {
    return std::get<abi::positionOf<Tag, Args...>()>(Values);
  }
  template <class Tag> typename Tag::Native getOr(typename Tag::Native Absent) {
    if constexpr (has<Tag>())
      return get<Tag>();
    else
      return Absent;
  }

  /// Calls the real function.
  typename Result::Native forward() {
    using Function = typename Result::Native(typename Args::Native...);
    const NoTailCall Guard;
    return std::apply(reinterpret_cast<Function *>(From.Real), Values);
  }
};

/// The frame of an API call, from construction to destruction. A call reads the
/// clock twice, however many records describe it.
class CallFrame {
public:
  CallFrame(Site &From, uintptr_t Sp, abi::Role Purpose)
      : Sp(Sp), Kind(frameKind(From.Api->Model)) {
    const uint32_t Region = regionOf(From, Purpose);
    if (!Region)
      return;
    if (Recorder Out; Out) {
      Out.dropFramesBelow(Sp + 1);
      Out.push({Sp, Region, Kind});
      Open = true;
    }
  }
  template <class AnyCall>
  explicit CallFrame(AnyCall &C)
      : CallFrame(C.From, C.Sp, C.From.Api->Purpose) {}
  CallFrame(const CallFrame &) = delete;
  CallFrame &operator=(const CallFrame &) = delete;

  ~CallFrame() {
    if (!Open)
      return;
    if (Recorder Out(endTime()); Out)
      Out.close([&](const Frame &F) { return F.Sp == Sp && F.Kind == Kind; });
  }

  /// A record with the time of the entry, though written after the real call.
  void noteAtEntry(abi::EventKind What, Fields Values) const {
    note(Recorder::When::WithLast, What, Values);
  }
  /// A record with the time of the exit.
  void noteAtExit(abi::EventKind What, Fields Values) {
    note(endTime(), What, Values);
  }
  /// Records a result other than 0, and returns whether it was 0.
  bool succeeded(int Result) {
    if (Result)
      noteAtExit(abi::EventKind::Failed, {static_cast<uint32_t>(Result)});
    return !Result;
  }

private:
  void note(Recorder::When Time, abi::EventKind What, Fields Values) const {
    if (!Open)
      return;
    if (Recorder Out(Time); Out)
      Out.write(What, Values);
  }
  Recorder::When endTime() {
    const bool First = !Ended;
    Ended = true;
    return First ? Recorder::When::Now : Recorder::When::WithLast;
  }

  uintptr_t Sp;
  FrameKind Kind;
  bool Open = false, Ended = false;
};

template <class Family, class Signature> struct Hook;
template <class Family, class Result, class... Args>
struct Hook<Family, Result(Args...)> {
  static typename Result::Native entry(typename Args::Native... Values) {
    Call<Result, Args...> C{
        takeSite(),
        reinterpret_cast<uintptr_t>(__builtin_frame_address(0)),
        {Values...}};
    return Family::run(C);
  }
};

struct HookRow {
  const char *Symbol;
  void *Entry;
};

/// The body of an adapter's `instrFindHook`.
inline void *findHookIn(std::span<const HookRow> Rows,
                        std::string_view Symbol) {
  for (const HookRow &Row : Rows)
    if (Symbol == Row.Symbol)
      return Row.Entry;
  return nullptr;
}

} // namespace instr::rt

/// Expands a table's rows to `HookRow`s; the families must be in scope, and so
/// must `abi::arg`.
#define INSTR_HOOK_ROW(Symbol, Role, Family, Signature)                        \
  {#Symbol, reinterpret_cast<void *>(&Hook<family::Family, Signature>::entry)},

extern "C" INSTR_EXPORT void *instrFindHook(const char *Symbol);

#endif
