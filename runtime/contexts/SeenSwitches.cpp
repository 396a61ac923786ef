// Switches that pass through the runtime. A suspended context keeps its frames
// on its own stack, so it may be copied, or resumed by another thread.
#include "runtime/contexts/Contexts.h"
#include "runtime/core/Real.h"
#include "runtime/core/Recorder.h"
#include "runtime/dispatch/Site.h"

#include <alloca.h>
#include <ucontext.h>

namespace instr::rt {

namespace {

// The next three are not inlined, because a context may resume on another
// thread, with other thread-local storage.

/// How many frames belong to the running context; -1 on the thread's own stack.
[[gnu::noinline]] long countContextFrames() {
  const Thread &T = InstrThread;
  return T.InContext && T.depth() >= T.ContextDepth ? T.depth() - T.ContextDepth
                                                    : -1L;
}

[[gnu::noinline]] void leaveContext(Frame *Saved, long Count) {
  Thread &T = InstrThread;
  T.RunningStack = {};
  T.Expected = 0;
  if (Count < 0) {
    T.ContextDepth = T.depth();
    T.InContext = true;
  } else if (Count > 0) {
    std::copy_n(T.Top + 1 - Count, Count, Saved);
    if (Recorder Out; Out)
      Out.unwindTo(T.Top - Count);
  }
}

[[gnu::noinline]] void resumeContext(const Frame *Saved, long Count) {
  Thread &T = InstrThread;
  T.InContext = Count >= 0;
  if (!T.InContext && T.OwnStack.holds(INSTR_CALLERS_SP()))
    T.RunningStack = T.OwnStack;
  if (Count <= 0 && T.depth() <= T.ContextDepth)
    return;
  Recorder Out;
  if (!Out)
    return;
  Out.unwindTo(T.Bottom + T.ContextDepth);
  for (long I = 0; I < Count; ++I)
    Out.push(Saved[I], abi::EventKind::Resume, {Saved[I].Region});
}

/// `Switch` returns when the running context is resumed.
auto suspendDuring(auto Switch) {
  const long Count = countContextFrames();
  auto *Saved =
      static_cast<Frame *>(alloca(std::max(Count, 1L) * sizeof(Frame)));
  leaveContext(Saved, Count);
  const auto Result = Switch();
  resumeContext(Saved, Count);
  return Result;
}

/// Boost's `transfer_t`, and a type that fits both of its ways to switch.
struct Transfer {
  void *Context, *Data;
};
using BoostSwitch = Transfer(void *To, void *Data, void *OnTop);

/// Newer releases have the C++ names.
constexpr const char *BoostSymbols[] = {
    "jump_fcontext", "ontop_fcontext",
    "_ZN5boost7context6detail13jump_fcontextEPvS2_",
    "_ZN5boost7context6detail14ontop_fcontextEPvS2_PFNS1_10transfer_tES3_E"};
void *RealBoostSwitches[std::size(BoostSymbols)];

template <size_t Row> Transfer boostSwitch(void *To, void *Data, void *OnTop) {
  auto *Next = reinterpret_cast<BoostSwitch *>(RealBoostSwitches[Row]);
  return suspendDuring([&] { return Next(To, Data, OnTop); });
}
constexpr BoostSwitch *OurBoostSwitches[] = {boostSwitch<0>, boostSwitch<1>,
                                             boostSwitch<2>, boostSwitch<3>};

} // namespace

INSTR_INTERPOSE(int, swapcontext, ucontext_t *From, const ucontext_t *To) {
  return suspendDuring([&] { return Real_swapcontext.get()(From, To); });
}

void redirectBoostSwitches(const Module &M) {
  for (size_t Row = 0; Row < std::size(BoostSymbols); ++Row) {
    if (!M.mentions(BoostSymbols[Row]))
      continue;
    void *Its = resolveFor(&M, BoostSymbols[Row]);
    // A second copy of Boost is left alone, unless the first has been unloaded.
    void *&First = RealBoostSwitches[Row];
    if (!findModule(First))
      First = Its;
    if (Its && Its == First)
      M.redirect(BoostSymbols[Row],
                 reinterpret_cast<void *>(OurBoostSwitches[Row]));
  }
}

} // namespace instr::rt
