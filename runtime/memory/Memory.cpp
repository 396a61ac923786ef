// The process's resident size, and its time in page faults.
#include "runtime/core/Clock.h"
#include "runtime/core/Exit.h"
#include "runtime/core/ProcessFolder.h"
#include "runtime/memory/Heap.h"
#include "runtime/sampling/FrameRule.h"
#include "runtime/sampling/Sampler.h"

#include <charconv>
#include <fcntl.h>
#include <sys/resource.h>
#include <utility>

namespace instr::rt {

namespace {

/// When the size is next read, in nanoseconds; and the kernel's peak, in KiB,
/// past which it is read sooner.
std::atomic<uint64_t> NextReading, NextPeak;

uint64_t bytesAfter(std::string_view Status, std::string_view Key) {
  const size_t At = Status.find_first_of("0123456789", Status.find(Key));
  uint64_t Kibibytes = 0;
  if (At != Status.npos)
    std::from_chars(Status.data() + At, Status.data() + Status.size(),
                    Kibibytes);
  return Kibibytes << 10;
}

/// getrusage has no present size, and its peak may be that of the program
/// before an exec.
void writeResident() {
  // It is long only for a user who is in many groups.
  static char Text[16384];
  static std::atomic<bool> IsInUse;
  const Internal Guard;
  if (IsInUse.exchange(true))
    return;
  const std::string_view Status =
      File("/proc/self/status", O_RDONLY).read(Text, sizeof Text);
  const abi::ResidentDef Def{readTicks(), bytesAfter(Status, "\nVmRSS:"),
                             bytesAfter(Status, "\nVmHWM:")};
  IsInUse = false;
  if (Def.Bytes)
    define(Def);
}

/// A run that is killed for its memory must have been read shortly before.
void writeIfDue(uint64_t PeakKibibytes) {
  constexpr uint64_t LeastInterval = 100000000, ReadingsOfARun = 100;
  const uint64_t Now = readNanoseconds(CLOCK_MONOTONIC);
  uint64_t Due = NextReading;
  if ((Now < Due && PeakKibibytes <= NextPeak) ||
      !NextReading.compare_exchange_strong(
          Due, Now + std::max(LeastInterval, (Now - startClock().Nanoseconds) /
                                                 ReadingsOfARun)))
    return;
  NextPeak = PeakKibibytes + PeakKibibytes / 50;
  writeResident();
  writeHeapSites(/*IsFinal=*/false);
}

uint64_t microsecondsOf(const timeval &Time) {
  return Time.tv_sec * uint64_t{1000000} + Time.tv_usec;
}

enum class InFault : uint8_t { No, Yes, Perhaps };

/// A tick that comes during a page fault is signalled as the kernel returns to
/// the instruction that faulted.
InFault wasInFault(const ucontext_t &Context) {
#ifdef __x86_64__
  // The processor sets this flag when it is to run an instruction again: after
  // a fault, and between the steps of one with a repeat prefix.
  constexpr greg_t ResumeFlag = 1 << 16;
  constexpr uint8_t RepeatPrefix = 0xf3;
  const greg_t *Saved = Context.uc_mcontext.gregs;
  if (!(Saved[REG_EFL] & ResumeFlag))
    return InFault::No;
  uintptr_t Word = 0;
  const uintptr_t Ip = Saved[REG_RIP];
  return StackReader(0).read(Ip & -sizeof Word, Word) &&
                 static_cast<uint8_t>(Word >> Ip % 8 * 8) == RepeatPrefix
             ? InFault::Perhaps
             : InFault::Yes;
#else
  // Any time in the kernel counts, but for that of a system call.
  constexpr uint32_t SupervisorCall = 0xd4000001;
  const uintptr_t Before = Context.uc_mcontext.pc - 4;
  uintptr_t Word = 0;
  return StackReader(0).read(Before & -sizeof Word, Word) &&
                 static_cast<uint32_t>(Word >> Before % 8 * 8) == SupervisorCall
             ? InFault::No
             : InFault::Perhaps;
#endif
}

[[gnu::constructor]] void prepareMemory() {
  prepareSampling();
  if (!IsObserved)
    return;
  prepareHeap();
  onFork([] { NextReading = NextPeak = 0; });
  onEnd([](bool) {
    if (!definitionsHeader())
      return;
    writeResident();
    writeHeapSites(/*IsFinal=*/true);
  });
}

} // namespace

uint64_t sampleMemory(const ucontext_t &Context, uint64_t Microseconds) {
  static constinit thread_local struct {
    uint64_t Faults, User, System;
  } Last{};
  rusage Usage{};
  sys(SYS_getrusage, RUSAGE_THREAD, &Usage);
  const auto Before = std::exchange(
      Last, {static_cast<uint64_t>(Usage.ru_minflt + Usage.ru_majflt),
             microsecondsOf(Usage.ru_utime), microsecondsOf(Usage.ru_stime)});
  writeIfDue(Usage.ru_maxrss);
  const InFault Was =
      Last.Faults > Before.Faults ? wasInFault(Context) : InFault::No;
  if (Was != InFault::Perhaps)
    return Was == InFault::Yes ? Microseconds : 0;
  const uint64_t System = Last.System - Before.System,
                 All = System + Last.User - Before.User;
  return System <= All && All ? Microseconds * System / All : 0;
}

} // namespace instr::rt
