#include "runtime/core/Functions.h"

#include "runtime/core/Losses.h"
#include "runtime/core/Process.h"
#include "runtime/core/Regions.h"
#include "runtime/core/Trampoline.h"

#include <unwind.h>
#include <utility>

namespace instr::rt {

using Action = FunctionEvent::Action;

namespace {

/// A `Ticks` of 0 asks for the clock to be read after any slow work.
void enter(Thread &T, Recorder &Out, const FunctionEvent &E) {
  const uint32_t Region = regionOf(*E.Function);
  if (!Region)
    return;
  Out.setTicks(E.Ticks ? E.Ticks : readTicks());
  if (E.What == Action::EnterHooked) {
    // A function that was inlined has its caller's stack pointer.
    Out.dropFramesBelow(E.Sp);
    return Out.push({E.Sp, Region, FrameKind::Hooked});
  }
  Frame New{frameAddress(E.Sp), Region, FrameKind::Patched};
  if (E.What != Action::EnterPatched) {
    Out.dropFramesBelow(E.Sp - LongestChain);
    if (E.What == Action::TailCallOfPart && T.Top->Region == Region)
      return;
    if (isInChain(*T.Top, E.Sp)) {
      New.Sp = std::max(T.Top->Sp - 1, E.Sp - LongestChain);
      const Frame *Earlier = T.Top;
      while (Earlier->Sp == New.Sp && Earlier->Region != Region)
        --Earlier;
      if (Earlier->Sp == New.Sp)
        Out.unwindTo(Earlier - 1);
      return Out.push(New);
    }
  }
  Out.dropFramesBelow(New.Sp + 1);
  Out.push(New);
}

/// Closes the innermost patched call, with the tail calls that it has made.
void unwindPatched(Thread &T, Recorder &Out) {
  const Frame *F = T.Top;
  while (F > T.floor() && (F->Kind != FrameKind::Patched ||
                           F->Sp != frameAddress((F->Sp + 1) & -LongestChain)))
    --F;
  if (F > T.floor())
    Out.unwindTo(F - 1);
}

void jump(Thread &T, Recorder &Out, uintptr_t Target) {
  // A jump to another context ends no frame.
  if (!T.RunningStack.holds(Target) && !isOnSignalStack(Target))
    return;
  // A signal stack may lie above the target.
  if (T.depth() && T.Top->Sp > Target && isOnSignalStack(T.Top->Sp) &&
      !isOnSignalStack(Target)) {
    const Frame *Keep = T.Top;
    while (Keep != T.Bottom && isOnSignalStack(Keep->Sp))
      --Keep;
    Out.unwindTo(Keep);
  }
  Out.dropFramesBelow(Target);
  // Those that LTO inlined into the function that called setjmp.
  while (T.depth() && T.Top->Kind == FrameKind::Hooked && T.Top->Sp == Target &&
         T.Top[-1].Sp == Target)
    Out.pop();
}

[[gnu::always_inline]] inline void apply(Thread &T, Recorder &Out,
                                         const FunctionEvent &E) {
  if (E.What == Action::Write) {
    Out.setTicks(0);
    return E.Writer(Out);
  }
  if (E.Function && E.What != Action::ExitHooked)
    return enter(T, Out, E);

  Out.setTicks(E.Ticks ? E.Ticks : readTicks());
  switch (E.What) {
  case Action::ExitPatched:
    return Out.close([&](const Frame &F) {
      return F.Sp == frameAddress(E.Sp) && F.Kind == FrameKind::Patched;
    });
  case Action::UnwindPatched:
    return unwindPatched(T, Out);
  case Action::ExitHooked:
    // Not by address: alloca moves the stack pointer, and so does a tail call
    // of the hook.
    return Out.close(
        [&](const Frame &F) { return F.Region == E.Function->Region; });
  case Action::Jump:
    return jump(T, Out, E.Sp);
  default:
    return;
  }
}

/// Whether code at `Sp` runs in a handler that interrupted the writer at
/// `Writer`, rather than after one that jumped out of it.
bool isAboveWriter(uintptr_t Sp, uintptr_t Writer) {
  const bool InHandler = isOnSignalStack(Sp);
  return InHandler == isOnSignalStack(Writer) ? Sp < Writer : InHandler;
}

void defer(Thread &T, FunctionEvent E) {
  const uint32_t Slot =
      __atomic_fetch_add(&T.DeferredCount, 1, __ATOMIC_RELAXED);
  // Until it is replayed it counts as lost, since the handler may end the
  // process.
  countDropped(1);
  if (Slot >= MaxDeferred) {
    T.DeferredCount = MaxDeferred;
    return;
  }
  const Action What = std::exchange(E.What, Action::None);
  E.Ticks = readTicks();
  T.Deferred[Slot] = E;
  keepOrder();
  T.Deferred[Slot].What = What;
}

void giveUpOn(const abi::FunctionDescriptor &Function) {
  if (static std::atomic<bool> Said; !Said.exchange(true))
    reportOmission("Some functions were switched off because the program has "
                   "more pairs of call site and callee than instr can hold");
  switchOff(regionAt(Function.Region), abi::OffReason::Overhead);
}

} // namespace

void submit(Action What, abi::FunctionDescriptor *Function, uintptr_t Sp) {
  arch::probeStack();
  Thread &T = InstrThread;
  const FunctionEvent E{Function, {Sp}, 0, What};
  if (T.State > Inside) {
    if (isAboveWriter(Sp, T.State))
      return defer(T, E);
    abandonInterruptedRecord(T);
  }
  if (Recorder Out(Recorder::When::WithLast); Out)
    apply(T, Out, E);
}

void deferWriting(DeferredWriter *Writer) {
  defer(InstrThread, {nullptr, {.Writer = Writer}, 0, Action::Write});
}

void replayDeferred(Thread &T, Recorder &Out) {
  uint32_t Done = 0;
  // Handlers may add more meanwhile.
  for (uint32_t Seen = 0;
       !__atomic_compare_exchange_n(&T.DeferredCount, &Seen, 0, false,
                                    __ATOMIC_RELAXED, __ATOMIC_RELAXED);)
    for (; Done < std::min(Seen, MaxDeferred); ++Done) {
      const FunctionEvent E = T.Deferred[Done];
      T.Deferred[Done].What = Action::None;
      keepOrder();
      if (E.What == Action::None)
        continue;
      countDropped(-1);
      apply(T, Out, E);
    }
}

void functionHook(abi::FunctionDescriptor *Function, uint32_t Edge) {
  submit(Edge == abi::HookEnter ? Action::EnterHooked : Action::ExitHooked,
         Function, INSTR_CALLERS_SP());
}

extern "C" {

uintptr_t instrEnter(const PatchedEntry &Entry, uintptr_t ReturnAddress,
                     uintptr_t Sp, uintptr_t Target) {
  if (Target) {
    // A recorder replays what is deferred when it ends.
    const Recorder Out(Recorder::When::WithLast);
    return Target;
  }
  if (InstrThread.State == Closed) {
    countDropped(2);
    return Entry.Body;
  }
  if (InstrThread.State == Inside || !regionOf(*Entry.Function))
    return Entry.Body;
  if (returnStubAt(ReturnAddress)) {
    submit(Entry.IsPart ? Action::TailCallOfPart : Action::TailCall,
           Entry.Function, Sp);
    return Entry.Body;
  }
  const ReturnStub *Stub = makeReturnStub(ReturnAddress, Entry);
  if (!Stub)
    giveUpOn(*Entry.Function);
  if (!Stub || Stub->IsOwnPart)
    return Entry.Body;
  submit(Action::EnterPatched, Entry.Function, Sp);
  return Stub->code();
}

void instrExit(uintptr_t Sp) { submit(Action::ExitPatched, nullptr, Sp); }

/// A return stub's personality routine. It needs nothing of the unwinder, so
/// it serves every language and links no library.
_Unwind_Reason_Code instrPersonality(int, _Unwind_Action Actions, uint64_t,
                                     _Unwind_Exception *, _Unwind_Context *) {
  if (Actions & _UA_CLEANUP_PHASE)
    submit(Action::UnwindPatched, nullptr, INSTR_CALLERS_SP());
  return _URC_CONTINUE_UNWIND;
}
}

} // namespace instr::rt
