#include "analysis/store/Overhead.h"

#include "analysis/store/ProcessProfile.h"

#include <algorithm>
#include <numeric>

namespace instr {

namespace {

/// Nanoseconds, as measured on the machine of docs/performance.md. A call also
/// reads the clock twice, and each process measures what that takes.
namespace cost {
constexpr Time Wait = 1500, FreeLock = 7, FileCall = 25, Counters = 3000,
               Sample = 12000;
/// With the system's clock, a function's call saves every register.
constexpr Time SlowFunction = 320;
constexpr Time Thread = 300000, Process = 1000000, Command = 4000000;
/// For traces whose processes do not give their own.
constexpr Time ClockPicoseconds = 13000;
constexpr abi::CallCosts Calls{.Function = 13, .Api = 70, .Folding = 30};
} // namespace cost

} // namespace

void Overhead::add(const Trace &T, const Process &P, const Selection &Only,
                   const ProcessProfile &Of) {
  std::array<uint64_t, CauseCount> Calls{};
  uint64_t FileCalls = 0;
  for (const CallTree::Node &N : std::span(Of.Nodes).subspan(1))
    if (const Region &R = T.regionOf(N.Site);
        R.Paradigm == abi::Paradigm::Files)
      FileCalls += N.Calls;
    else if (R.Role != abi::Role::ImplicitBarrier)
      Calls[R.Paradigm == abi::Paradigm::User      ? Functions
            : R.Paradigm == abi::Paradigm::Threads ? Waits
                                                   : ApiCalls] += N.Calls;
  // A loop of polls would have waited just as long without instr.
  Calls[ApiCalls] -= std::min(Calls[ApiCalls], Of.RepeatedPolls);
  const uint64_t AllCalls = Calls[Functions] + Calls[ApiCalls] + Calls[Waits];
  const Time Clock =
      (P.ClockPicoseconds ? P.ClockPicoseconds : cost::ClockPicoseconds) / 500;

  const abi::CallCosts &PerCall = P.Costs.Function ? P.Costs : cost::Calls;

  std::array<Time, CauseCount> Own{};
  Own[Functions] =
      Calls[Functions] *
      (Clock + (P.CountsCycles ? PerCall.Function : cost::SlowFunction));
  Own[ApiCalls] =
      Calls[ApiCalls] * (Clock + PerCall.Api) + FileCalls * cost::FileCall;
  Own[Waits] = Calls[Waits] * (Clock + cost::Wait);
  Own[Counters] = P.Counters.empty() ? 0 : AllCalls * cost::Counters;
  Own[Folding] = P.Folded ? AllCalls * PerCall.Folding : 0;
  const Time OfCalls = std::reduce(Own.begin(), Own.end());
  Own[FreeLocks] = Of.FreeLocks * cost::FreeLock;
  Own[Sampling] = Of.Samples * cost::Sample;
  if (Only.containsTime(P.Start) && Only.Threads.contains(0))
    Own[StartUp] = cost::Process + P.Setup + (P.Rank ? 0 : cost::Command);
  for (const Thread &Each : P.allThreads())
    if (!Each.IsMain && Only.Threads.contains(Each.Number) &&
        Only.containsTime(P.ToTime(Each.StartTicks)))
      Own[StartUp] += cost::Thread;
  std::ranges::transform(Estimates, Own, Estimates.begin(), std::plus());

  if (!P.ClockPicoseconds || !Of.Samples)
    return;
  Checked.Calls += OfCalls;
  Checked.FreeLocks += Own[FreeLocks];
  Checked.StartUp += Own[StartUp];
  Checked.Samples += Of.Samples;
  Checked.Cpu += std::reduce(Of.CpuByThread.begin(), Of.CpuByThread.end());
  Checked.InInstr += Of.CpuInInstr;
}

Time Overhead::whileRunning() const {
  const Time Modelled =
      std::reduce(Estimates.begin(), Estimates.end()) - ofStartUp();
  if (!Checked.Samples)
    return Modelled;
  // Part of a call's cost falls on the program's next instructions, so samples
  // see between a third of it and all; of a free lock they see next to nothing.
  // One sample more or fewer is chance.
  constexpr Time MostPerSeen = 3;
  const Time Weight = Checked.Cpu / Checked.Samples,
             Least = Checked.InInstr -
                     std::min(Checked.InInstr, Weight + Checked.StartUp),
             Most = MostPerSeen * (Checked.InInstr + 2 * Weight);
  return Modelled - Checked.Calls - Checked.FreeLocks +
         std::max(std::min(Checked.Calls, Most) + Checked.FreeLocks, Least);
}

Overhead::Cause Overhead::mainCause() const {
  // A known cause may well cost a few times what the model says.
  constexpr Time MostError = 4;
  const auto *Largest = std::ranges::max_element(Estimates);
  return whileRunning() / MostError >
                 std::reduce(Estimates.begin(), Estimates.end())
             ? Other
             : Cause(Largest - Estimates.begin());
}

} // namespace instr
