#include "runtime/core/Overhead.h"

#include "abi/Events.h"
#include "runtime/core/Clock.h"
#include "runtime/core/Process.h"
#include "runtime/core/Regions.h"
#include "runtime/core/StreamWriter.h"

namespace instr::rt {

namespace {

// Integers only: floating point would raise the program's exception flags.

/// A window whose events cost more than `BudgetPercent` of the time it spans
/// loses the functions that have had `FrequentCalls` calls of under
/// `ShortNanoseconds` on average.
constexpr uint64_t BudgetPercent = 1, FrequentCalls = 1000,
                   ShortNanoseconds = 10000;

/// What a call costs, and its bytes. It differs by machine, but not enough to
/// change what is frequent.
constexpr uint64_t CallNanoseconds = 30, CallNanosecondsWithoutCounter = 200,
                   CallBytes = 6;

} // namespace

void OverheadControl::push(OpenCall Call) {
  if (Depth == Capacity) {
    const size_t More = Capacity ? 2 * Capacity : 256;
    if (void *Grown =
            growMemory(Stack, Capacity * sizeof Call, More * sizeof Call)) {
      Stack = static_cast<OpenCall *>(Grown);
      Capacity = More;
    }
  }
  if (Depth < Capacity)
    Stack[Depth] = Call;
  ++Depth;
}

void OverheadControl::pop(uint64_t Ticks, uint64_t ShortTicks) {
  if (!Depth)
    return;
  if (--Depth >= Capacity)
    return;
  Region &R = regionAt(static_cast<uint32_t>(Stack[Depth].Region));
  if (!R.On || R.IsOff)
    return;
  ++Candidates;
  constexpr auto Relaxed = std::memory_order_relaxed;
  const uint64_t Calls = R.Calls.load(Relaxed) + 1;
  const uint64_t Total = R.Ticks.load(Relaxed) + Ticks - Stack[Depth].Ticks;
  R.Calls.store(Calls, Relaxed);
  R.Ticks.store(Total, Relaxed);
  if (Calls >= FrequentCalls && Total < Calls * ShortTicks)
    switchOff(R, abi::OffReason::Overhead);
}

void OverheadControl::review(abi::StreamHeader &Header) {
  if (ToSkip) {
    --ToSkip;
    Depth = 0;
    KnowsDepth = false;
    return;
  }
  const abi::ChunkHeader &Window = Header.Window;
  Candidates = 0;
  const abi::ClockPair Now = readClockPair();
  const uint64_t Span = Now.Nanoseconds - Window.Clock.Nanoseconds;
  const uint64_t Cost =
      Window.Used / CallBytes *
      (CountsCycles ? CallNanoseconds : CallNanosecondsWithoutCounter);
  const uint64_t ShortTicks =
      100 * Cost > BudgetPercent * Span
          ? ShortNanoseconds * (Now.Ticks - Window.Clock.Ticks) / (Span + 1)
          : 0;

  const uint8_t *Next = windowOf(&Header) + Header.Preamble,
                *End = windowOf(&Header) + Window.Used;
  uint64_t Ticks = Window.BaseTicks;
  for (abi::Event E; (Next = abi::getEvent(Next, End, Ticks, E));)
    switch (abi::eventInfo(E.Kind).Effect) {
    case abi::StackEffect::Push:
      push({E[0], Ticks});
      break;
    case abi::StackEffect::Pop:
      pop(Ticks, ShortTicks);
      break;
    case abi::StackEffect::Cut:
      if (!KnowsDepth)
        Depth = 0;
      while (Depth > E[0])
        pop(Ticks, ShortTicks);
      break;
    case abi::StackEffect::None:
      break;
    }
  constexpr unsigned FewCandidates = 100, SkippedWindows = 15;
  if (Candidates < FewCandidates)
    ToSkip = SkippedWindows;
}

void OverheadControl::release() {
  unmapMemory(Stack, Capacity * sizeof(OpenCall));
}

} // namespace instr::rt
