// Switches that the program makes by itself, in assembly or with setcontext or
// longjmp. A context is known by the top of its stack, which unwinding finds.
#include "runtime/contexts/Contexts.h"
#include "runtime/core/ProcessFolder.h"
#include "runtime/core/fold/Containers.h"
#include "runtime/sampling/Stacks.h"

#include <sys/resource.h>
#include <utility>

// NOLINTNEXTLINE(readability-identifier-naming): the loader's name.
extern "C" void *__libc_stack_end;

namespace instr::rt {

namespace {

/// The frames of suspended contexts, outermost first under the keys `Top`,
/// `Top - 1` and so on. Those are addresses in the context's own stack, so no
/// other has them. Needs a `Critical`.
fold::IdMap<Frame> Suspended;

/// A stack is taken to reach this far below the deepest address seen on it.
constexpr uintptr_t Margin = 2048;

void suspend(Thread &T, Recorder &Out) {
  const Frame *Keep = T.Bottom + std::min(T.ContextDepth, T.depth());
  if (Keep == T.Top)
    return;
  {
    const Critical Guard;
    uintptr_t Key = T.RunningStack.top();
    for (const Frame *F = Keep + 1; F <= T.Top && Suspended.reserve(); ++F)
      Suspended[Key--] = *F;
  }
  Out.unwindTo(Keep);
}

/// Opens the frames that lie above `Sp`. Any others are those of an earlier
/// context with the same stack, which never ended.
void resume(Thread &T, Recorder &Out, uintptr_t Sp) {
  Frame Taken[16];
  size_t Count = 0;
  uintptr_t Key = T.RunningStack.top();
  do {
    {
      const Critical Guard;
      for (Count = 0; Count < std::size(Taken) && Suspended.find(Key);) {
        Taken[Count++] = Suspended[Key];
        Suspended.erase(Key--);
      }
    }
    for (const Frame &F : std::span(Taken, Count))
      if (F.Sp > Sp)
        Out.push(F, abi::EventKind::Resume, {F.Region});
  } while (Count == std::size(Taken));
}

void noteUnseenSwitch() {
  if (static std::atomic<uint32_t> SaidIn;
      SaidIn.exchange(Generation) != Generation)
    define(abi::OmissionDef{
        "The program switches stacks by itself. Each switch counts from the "
        "next recorded call or return, and the time until then goes to what "
        "ran before it"});
}

} // namespace

void noteOwnStack(uintptr_t Top, size_t Size) {
  Size = std::min(Size, Top);
  InstrThread.RunningStack = InstrThread.OwnStack = {Top - Size, Size};
}

void noteMainStack() {
  constexpr rlim_t ForUnlimited = rlim_t{64} << 30;
  rlimit Limit{};
  if (sys(SYS_gettid) == sys(SYS_getpid) &&
      sys(SYS_prlimit64, 0, RLIMIT_STACK, 0, &Limit) == 0)
    noteOwnStack(reinterpret_cast<uintptr_t>(__libc_stack_end),
                 std::min(Limit.rlim_cur, ForUnlimited));
}

void Recorder::followStack(uintptr_t Sp) {
  Thread &T = InstrThread;
  if (isOnSignalStack(Sp))
    return;
  const bool IsOwn = T.OwnStack.holds(Sp);
  const uintptr_t Top = IsOwn ? Sp : unwindInto(T.RunningStack);
  if (T.RunningStack.holds(Top) && Sp < Top) {
    // It is the same stack, and deeper than was known.
    T.RunningStack = {Sp - Margin, T.RunningStack.top() - Sp + Margin};
    if (!T.InContext)
      T.OwnStack = T.RunningStack;
    return;
  }
  noteUnseenSwitch();
  Recorder Out(readTicks());
  if (T.InContext)
    suspend(T, Out);
  T.ContextDepth = T.depth();
  T.InContext = !IsOwn;
  T.RunningStack =
      IsOwn ? T.OwnStack : StackRange{Sp - Margin, Top - Sp + Margin};
  if (!IsOwn)
    resume(T, Out, Sp);
}

} // namespace instr::rt
