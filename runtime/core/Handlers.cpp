#include "runtime/core/Handlers.h"

#include "runtime/core/Losses.h"
#include "runtime/core/MappedFiles.h"
#include "runtime/core/Process.h"
#include "runtime/core/Real.h"
#include "runtime/core/SignalFrame.h"
#include "runtime/core/SignalMask.h"
#include "runtime/core/SignalStacks.h"

#include <bit>
#include <cerrno>
#include <utility>

/// In core/*/Calls.S. Jumps to `Handler` with the signal mask at `Mask`, and
/// with the other arguments and the stack as the kernel would have them.
extern "C" [[noreturn]] void
instrEnterHandler(int Signal, siginfo_t *Info, ucontext_t *Context,
                  void (*Handler)(int, siginfo_t *, void *), void *Frame,
                  const uint64_t *Mask, void *ReturnAddress);

namespace instr::rt {

bool CatchesBusErrors;

namespace {

/// What the program installed, for the signals that have `forwardSignal`.
KernelAction ProgramsActions[NSIG];
bool ForwardsOnStack;

void setAction(int Signal, const KernelAction &Action) {
  sys(SYS_rt_sigaction, Signal, &Action, 0, sizeof Action.Mask);
}

sighandler_t plainHandler(const KernelAction &Action) {
  return std::bit_cast<sighandler_t>(Action.Handler);
}

bool isCrashSignal(int Signal) {
  return Signal == SIGSEGV || Signal == SIGBUS || Signal == SIGFPE ||
         Signal == SIGILL || Signal == SIGABRT;
}

/// A handler that runs only once, as Open MPI's does, reports the crash and
/// raises the signal again.
bool endsProcess(int Signal, const KernelAction &Action) {
  return isCrashSignal(Signal) && plainHandler(Action) != SIG_IGN &&
         (!Action.Handler || Action.Flags & SA_RESETHAND);
}

/// Returns false if the error is the program's.
bool surviveBusError(const siginfo_t &Info) {
  if (Info.si_code <= 0 || !replaceMappedFile(Info.si_addr))
    return false;
  // The file in which the loss is noted may be lost too.
  const uint64_t Again = signalBit(SIGBUS);
  sys(SYS_rt_sigprocmask, SIG_UNBLOCK, &Again, 0, sizeof Again);
  stopWriting(EIO);
  return true;
}

/// A SIGBUS that was sent must wait while the program believes it blocked.
bool leavePending(const siginfo_t &Info, ucontext_t &Context) {
  if (Info.si_code > 0 || !seemsToBlockBusErrors(Context.uc_sigmask.__val[0]))
    return false;
  Context.uc_sigmask.__val[0] |= signalBit(SIGBUS);
  const long Pid = sys(SYS_getpid);
  if (Info.si_code == SI_TKILL)
    sys(SYS_rt_tgsigqueueinfo, Pid, sys(SYS_gettid), SIGBUS, &Info);
  // Only the main thread may pass on who sent it.
  else if (sys(SYS_rt_sigqueueinfo, Pid, SIGBUS, &Info))
    sys(SYS_kill, Pid, SIGBUS);
  return true;
}

void forwardSignal(int Signal, siginfo_t *Info, void *Given) {
  auto *Context = static_cast<ucontext_t *>(Given);
  if (Signal == SIGBUS &&
      (surviveBusError(*Info) || leavePending(*Info, *Context)))
    return;
  KernelAction Action = ProgramsActions[Signal];
  if (plainHandler(Action) == SIG_IGN) {
    // A fault cannot be ignored.
    if (Info->si_code <= 0)
      return;
    Action.Handler = nullptr;
  }
  if (OnCrash && endsProcess(Signal, Action))
    OnCrash(Signal, *Context);
  if (plainHandler(Action) == SIG_DFL || Action.Flags & SA_RESETHAND)
    setAction(Signal, {nullptr, Action.Flags, Action.Restorer, Action.Mask});
  if (plainHandler(Action) == SIG_DFL) {
    // It arrives when this handler has returned.
    sys(SYS_rt_tgsigqueueinfo, sys(SYS_getpid), sys(SYS_gettid), Signal, Info);
    return;
  }
  const uint64_t Mask = Context->uc_sigmask.__val[0] | Action.Mask |
                        (Action.Flags & SA_NODEFER ? 0 : signalBit(Signal));
  void *Frame = signalFrame(Info, Context);
  const uintptr_t Shift = moveToProgramsStack(Frame, *Context);
  instrEnterHandler(Signal, shifted(Info, Shift), shifted(Context, Shift),
                    Action.Handler, shifted(Frame, Shift), &Mask,
                    __builtin_return_address(0));
}

/// Puts `forwardSignal` in front if the signal is of one of the three kinds. It
/// asks the kernel, since a sanitizer hides its own handlers. Needs a
/// `Critical`.
void forwardIfNeeded(int Signal) {
  INSTR_CHECK(holdsCritical());
  KernelAction Action{};
  if (sys(SYS_rt_sigaction, Signal, 0, &Action, sizeof Action.Mask) ||
      Action.Handler == forwardSignal)
    return;
  const bool HasHandler = Action.Handler && plainHandler(Action) != SIG_IGN;
  if (!(CatchesBusErrors &&
        (Signal == SIGBUS || endsProcess(Signal, Action))) &&
      !(ForwardsOnStack && Action.Flags & SA_ONSTACK && HasHandler))
    return;
  ProgramsActions[Signal] = Action;
  // A stack that has overflowed has no room for our handler.
  const bool NeedsStack = Signal == SIGSEGV && !HasHandler;
  const unsigned long Flags = (Action.Flags & ~uint64_t{SA_RESETHAND}) |
                              (NeedsStack ? SA_ONSTACK : 0) | SA_SIGINFO |
                              KernelAction::HasRestorer;
  // No other signal may come until the frame has left our stack.
  setAction(Signal, {forwardSignal, Flags, instrSignalReturn, UINT64_MAX});
}

void afterSetting(int Signal, bool AsksForStack) {
  if (!AsksForStack && !isCrashSignal(Signal))
    return;
  const Critical Guard;
  forwardIfNeeded(Signal);
}

bool isOurs(sighandler_t Handler) {
  return Handler == plainHandler({forwardSignal});
}

sighandler_t setHandler(auto &Call, int Signal, sighandler_t New) {
  sighandler_t Old = Call.get()(Signal, New);
  if (isOurs(Old))
    Old = plainHandler(ProgramsActions[Signal]);
  afterSetting(Signal, /*AsksForStack=*/false);
  return Old;
}

} // namespace

void forwardOnStackHandlers() {
  if (std::exchange(ForwardsOnStack, true))
    return;
  // Those in between are libc's own, and the sampler's.
  for (int Signal = 1; Signal < NSIG; ++Signal)
    if (Signal < __SIGRTMIN || Signal >= SIGRTMIN)
      forwardIfNeeded(Signal);
}

void catchFaults() {
  CatchesBusErrors = true;
  for (int Signal = 1; Signal < __SIGRTMIN; ++Signal)
    if (isCrashSignal(Signal))
      forwardIfNeeded(Signal);
}

INSTR_INTERPOSE(int, sigaction, int Signal, const struct sigaction *New,
                struct sigaction *Old) {
  const bool AsksForStack = New && New->sa_flags & SA_ONSTACK;
  if (AsksForStack)
    noteOnStackHandler(reinterpret_cast<void *>(New->sa_handler));
  if (const int Result = Real_sigaction.get()(Signal, New, Old))
    return Result;
  if (Old && isOurs(Old->sa_handler)) {
    const KernelAction &Programs = ProgramsActions[Signal];
    Old->sa_sigaction = Programs.Handler;
    Old->sa_mask.__val[0] = Programs.Mask;
    Old->sa_flags = static_cast<int>(Programs.Flags);
    Old->sa_restorer = Programs.Restorer;
  }
  if (New)
    afterSetting(Signal, AsksForStack);
  return 0;
}

#define SET_HANDLER(Name)                                                      \
  INSTR_INTERPOSE(sighandler_t, Name, int Signal, sighandler_t New) {          \
    return setHandler(Real_##Name, Signal, New);                               \
  }
SET_HANDLER(signal)
SET_HANDLER(bsd_signal)
SET_HANDLER(sysv_signal)
SET_HANDLER(__sysv_signal)
SET_HANDLER(sigset)

} // namespace instr::rt
