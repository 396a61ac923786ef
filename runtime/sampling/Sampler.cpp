// The signal is the one that glibc keeps for cancellation. So a program cannot
// block it, wait for it or replace its handler through libc, and keeps all of
// its own, SIGPROF included. The timer fires only as the thread returns to
// user mode, so it cuts no system call short: see `defersTimers`.
#include "runtime/sampling/Sampler.h"

#include "abi/Launchers.h"
#include "abi/Settings.h"
#include "runtime/core/AddressMap.h"
#include "runtime/core/Functions.h"
#include "runtime/core/Handlers.h"
#include "runtime/core/Losses.h"
#include "runtime/core/Process.h"
#include "runtime/core/Regions.h"
#include "runtime/core/SignalStacks.h"
#include "runtime/dispatch/Site.h"
#include "runtime/sampling/MissedTicks.h"
#include "runtime/sampling/Stacks.h"

#include <csignal>
#include <cstdlib>
#include <pthread.h>
#include <sys/resource.h>
#include <sys/utsname.h>
#include <utility>

namespace instr::rt {

bool IsObserved;

namespace {

constexpr int SampleSignal = 32;
uint64_t PeriodMicroseconds;
int64_t TickMicroseconds;
bool CountsUserTimeOnly;
pthread_key_t TimerKey;
std::atomic<uint64_t> LiveTimers;

KernelAction LibcAction;

/// The kernel looks at a timer only on its ticks, so it misses most threads
/// that live for less than a tick. What a thread's samples lack of its CPU time
/// when it ends goes to the next sample of a thread with the same start
/// routine.
struct Backlog {
  /// The CPU time that no sample stands for yet; negative if the samples have
  /// stood for too much.
  std::atomic<int64_t> Microseconds;
};
AddressMap<Backlog> BacklogByRoutine;

constinit thread_local struct {
  Backlog *OfRoutine;
  /// The thread's CPU time when sampling began, and what samples have added.
  int64_t Microseconds;
  MissedTicks Ticks;
} Covered{};

int64_t cpuMicroseconds() {
  return static_cast<int64_t>(readNanoseconds(CLOCK_THREAD_CPUTIME_ID) / 1000);
}

Backlog *backlogOf(const void *Routine) {
  const auto Key = reinterpret_cast<uintptr_t>(Routine);
  if (Backlog *Known = BacklogByRoutine.find(Key))
    return Known;
  const Critical Guard;
  if (!BacklogByRoutine.find(Key))
    BacklogByRoutine.insert(
        Key, static_cast<Backlog *>(allocateForever(sizeof(Backlog))));
  return BacklogByRoutine.find(Key);
}

bool hasBacklog() {
  return Covered.OfRoutine &&
         std::cmp_greater_equal(Covered.OfRoutine->Microseconds.load(),
                                PeriodMicroseconds);
}

/// Microseconds of CPU time since the sample before: what this sample stands
/// for, and the rest.
struct Weight {
  uint64_t Sampled, Unobserved;
};

Weight weighSample(const siginfo_t &Info) {
  // The calling thread's clock of the kind that the kernel calls CPUCLOCK_PROF.
  constexpr clockid_t CountedAtTicks = -4;
  // Ticks may be longer than the period.
  const auto Own =
      static_cast<int64_t>(PeriodMicroseconds * (1 + Info.si_overrun));
  Covered.Microseconds += Own;
  const int64_t InKernel =
      CountsUserTimeOnly
          ? std::max<int64_t>(cpuMicroseconds() - Covered.Microseconds, 0)
          : 0;
  Covered.Microseconds += InKernel;
  const auto AtTicks =
      CountsUserTimeOnly
          ? 0
          : static_cast<int64_t>(readNanoseconds(CountedAtTicks) / 1000);
  // A sample of no weight would read as none that waits to be written.
  const int64_t Unobserved = std::min(
      AtTicks ? Covered.Ticks.unobserved(Own, AtTicks, TickMicroseconds) : 0,
      Own - 1);
  const int64_t Inherited =
      hasBacklog()
          ? std::max<int64_t>(Covered.OfRoutine->Microseconds.exchange(0), 0)
          : 0;
  return {static_cast<uint64_t>(Own - Unobserved + Inherited),
          static_cast<uint64_t>(Unobserved + InKernel)};
}

/// Writes the sample that waits in `ownStacks`. Its record has the time of the
/// record before it, before it, which the rest of an API call's records must
/// share.
void writeSample(Recorder &Out) {
  ThreadStacks &Own = ownStacks();
  writeStack(Out, Own.OfSample);
  const uint64_t After =
      Own.SampleTicks - std::min(Own.SampleTicks, InstrThread.Last);
  const bool InInstr = Own.SampleIsInInstr;
  const uint64_t InFaults = Own.SampleInFaults;
  keepOrder();
  Out.write(
      abi::EventKind::Sample,
      {After, __atomic_exchange_n(&Own.SampleMicroseconds, 0, __ATOMIC_RELAXED),
       InInstr, std::exchange(InstrThread.FreeLocks, 0),
       __atomic_exchange_n(&Own.Unobserved, 0, __ATOMIC_RELAXED), InFaults});
}

/// The helper threads of libraries mostly sleep. If a chance sample gave one a
/// file, the count and the numbers of threads would differ from run to run. So
/// their samples are saved up until they show real work, and then taken as one.
bool provesBusy(uint64_t &Microseconds) {
  constexpr uint64_t BusyMicroseconds = 100000;
  static constinit thread_local uint64_t Saved;
  // The first may stand for less than a period, so it proves nothing.
  Microseconds = Saved += Microseconds;
  return Saved >= BusyMicroseconds + PeriodMicroseconds;
}

/// A loop of polls would wait just as long without instr.
bool isPolling(const Thread &T) {
  return T.State == Polling ||
         (T.Top->Region == InstrCalls.PollRegion && InstrCalls.PollStreak > 1);
}

void takeSample(const ucontext_t &Context, Weight Cpu) {
  Thread &T = InstrThread;
  if (!isRecording() || FunctionsArePaused || T.State == Inside)
    return;
  if (T.State == Unopened) {
    if (T.BelongsToLibrary && !provesBusy(Cpu.Sampled))
      return;
    openThread(T);
  }
  if (T.State == Unopened || T.State == Closed)
    return;
  ThreadStacks &Own = ownStacks();
  Own.Unobserved += Cpu.Unobserved;
  if (std::exchange(Own.SampleMicroseconds,
                    Own.SampleMicroseconds + Cpu.Sampled))
    return;
  Own.SampleTicks = readTicks();
  Own.SampleIsInInstr =
      takeStack(Registers::of(Context), /*Interrupted=*/true, Own.OfSample) &&
      !isPolling(T);
  noteThreadName();
  noteSampledPlacement();
  Own.SampleInFaults = sampleMemory(Context, Cpu.Sampled);
  if (T.State > Inside)
    deferWriting(writeSample);
  else if (Recorder Out(Recorder::When::WithLast); Out)
    writeSample(Out);
}

void onSignal(int Signal, siginfo_t *Info, void *Context) {
  if (Info->si_code == SI_TIMER && Info->si_value.sival_ptr == &TimerKey) {
    takeSample(*static_cast<ucontext_t *>(Context), weighSample(*Info));
  } else if (LibcAction.Flags & SA_SIGINFO) {
    // It may unwind the thread, which must not be left with our mask.
    sys(SYS_rt_sigprocmask, SIG_SETMASK,
        &static_cast<ucontext_t *>(Context)->uc_sigmask, 0,
        sizeof LibcAction.Mask);
    LibcAction.Handler(Signal, Info, Context);
  }
}

/// Whether the kernel holds back a CPU timer's signal until the thread leaves
/// it. An older one sends the signal from the tick, even into a `poll` that is
/// about to sleep. There the timer counts user time alone, which only a tick in
/// user mode adds to.
bool defersTimers() {
  utsname System{};
  sys(SYS_uname, &System);
  char *Rest = nullptr;
  const long Major = strtol(System.release, &Rest, 10);
  return std::pair(Major, strtol(Rest + 1, nullptr, 10)) >=
         arch::FirstLinuxToDeferTimers;
}

/// Each timer counts against the user's limit on pending signals. Half of that
/// is left to the program's own timers and queued signals.
bool mayHaveTimers(uint64_t Count) {
  rlimit Limit{};
  return sys(SYS_prlimit64, 0, RLIMIT_SIGPENDING, 0, &Limit) ||
         Count <= Limit.rlim_cur / 2;
}

void startTimer(uint64_t FirstMicroseconds) {
  sigevent Target{.sigev_value = {.sival_ptr = &TimerKey},
                  .sigev_signo = SampleSignal,
                  .sigev_notify = SIGEV_THREAD_ID};
  Target._sigev_un._tid = static_cast<pid_t>(sys(SYS_gettid));
  int Timer = 0;
  if (!installSignalStack())
    return stopRecording(ENOMEM);
  // The calling thread's clock of the kind that the kernel calls CPUCLOCK_VIRT.
  constexpr clockid_t UserTime = -3;
  if (!mayHaveTimers(++LiveTimers) ||
      sys(SYS_timer_create,
          CountsUserTimeOnly ? UserTime : CLOCK_THREAD_CPUTIME_ID, &Target,
          &Timer)) {
    --LiveTimers;
    removeSignalStack();
    if (static std::atomic<bool> Said; !Said.exchange(true))
      reportOmission("Some threads are not sampled, because no timer could be "
                     "made for them; see `ulimit -i`");
    return;
  }
  const auto AsTime = [](uint64_t Microseconds) {
    return timespec{static_cast<time_t>(Microseconds / 1000000),
                    static_cast<long>(Microseconds % 1000000 * 1000)};
  };
  const itimerspec Times{AsTime(PeriodMicroseconds), AsTime(FirstMicroseconds)};
  sys(SYS_timer_settime, Timer, 0, &Times, 0);
  pthread_setspecific(TimerKey, reinterpret_cast<void *>(intptr_t{Timer} + 1));
}

void stopTimer(void *Value) {
  sys(SYS_timer_delete, reinterpret_cast<intptr_t>(Value) - 1);
  --LiveTimers;
  if (Covered.OfRoutine)
    Covered.OfRoutine->Microseconds += cpuMicroseconds() - Covered.Microseconds;
  removeSignalStack();
}

/// Whether this process is a shell, a launcher or the like, and not a user's
/// program of the same name.
bool isLaunchTool() {
  const abi::LaunchTool *Tool = abi::findLaunchTool(programPath());
  const Module *Program = Tool ? findModule(_r_debug.r_map->l_ld) : nullptr;
  return Program && Program->mentions(Tool->Import);
}

} // namespace

[[gnu::constructor]] void prepareSampling() {
  static bool IsPrepared;
  if (IsPrepared || !isRecording())
    return;
  IsPrepared = true;
  IsObserved = !isLaunchTool();
  const uint64_t Period = abi::readSettings().SampleMicroseconds;
  if (!IsObserved || !Period || pthread_key_create(&TimerKey, stopTimer))
    return;
  PeriodMicroseconds = Period;
  timespec Tick{};
  sys(SYS_clock_getres, CLOCK_MONOTONIC_COARSE, &Tick);
  TickMicroseconds = Tick.tv_nsec / 1000;
  CountsUserTimeOnly = !defersTimers();
  Covered.Microseconds = cpuMicroseconds();
  reclaimSignal();
  // A whole period first, so that a short process leaves nothing.
  startTimer(PeriodMicroseconds);
  onFork([] {
    const Critical Guard;
    Covered = {};
    LiveTimers = 0;
    BacklogByRoutine.eraseIf([](const Backlog &) { return true; });
    startTimer(PeriodMicroseconds);
  });
}

void startSampling(const void *Routine) {
  if (!PeriodMicroseconds)
    return;
  // A library's threads have samples only once each has proved busy.
  if (!InstrThread.BelongsToLibrary)
    Covered = {backlogOf(Routine), cpuMicroseconds(), {}};
  // With a random phase, threads that live less than a period get their share
  // too.
  const uint64_t Phase =
      (readTicks() * 0x9e3779b97f4a7c15 >> 32) % PeriodMicroseconds;
  // One that has a backlog is sampled at the first tick that finds it running.
  constexpr uint64_t AfterOurOwnCode = 20;
  startTimer(hasBacklog() ? AfterOurOwnCode : 1 + Phase);
}

void reclaimSignal() {
  const KernelAction Own{onSignal,
                         SA_SIGINFO | SA_RESTART | SA_ONSTACK |
                             KernelAction::HasRestorer,
                         instrSignalReturn, ~signalBit(SIGBUS)};
  if (!PeriodMicroseconds)
    return;
  // In this order, since a cancellation may be on its way.
  KernelAction Old{};
  sys(SYS_rt_sigaction, SampleSignal, 0, &Old, sizeof Own.Mask);
  if (Old.Handler == onSignal)
    return;
  LibcAction = Old;
  sys(SYS_rt_sigaction, SampleSignal, &Own, 0, sizeof Own.Mask);
}

} // namespace instr::rt
