// What the summary says of the cost of recording.
#include "analysis/base/Format.h"
#include "analysis/store/Folding.h"
#include "analysis/views/SummaryParts.h"

#include <fmt/core.h>

namespace instr {

namespace {

/// `Busiest` is the function with the most recorded calls.
std::string remedyFor(Overhead::Cause Cause, const Profile &P,
                      const std::string &Busiest) {
  const bool RecordsAll = std::ranges::count(
      P.Run.Processes, abi::FunctionMode::All, &Process::Functions);
  switch (Cause) {
  case Overhead::Functions:
    return fmt::format(
        "Most of it is for function calls: {}exclude {} and other short "
        "functions with --filter",
        RecordsAll ? "leave out `--functions all`, or " : "", Busiest);
  case Overhead::ApiCalls:
    return "Most of it is for very short MPI, OpenMP or CUDA calls, which are "
           "always recorded: give each message, task or region more work";
  case Overhead::Waits:
    return "Most of it is for very short waits, which are always recorded: "
           "`instr report locks` shows where to have fewer";
  case Overhead::Counters:
    return fmt::format("Most of it is for reading counters: leave out "
                       "--counters, or exclude {} and other short functions "
                       "with --filter",
                       Busiest);
  case Overhead::Folding:
    return "Most of it is for folding events into totals: raise --max-size, or "
           "exclude short functions with --filter";
  case Overhead::Sampling:
    return "Most of it is for samples: give --sample a longer period";
  case Overhead::StartUp:
    return "Most of it is for starting processes and threads: record a run in "
           "which they live longer";
  case Overhead::FreeLocks:
    return "Most of it is for locks that were free, which instr must try "
           "first: take them less often";
  default:
    return "Most of it is for calls that leave no event: `instr report "
           "calltree --bottom-up` shows who makes them, below [instr]";
  }
}

Time timeIn(const Profile &P, Category Of) {
  return P.Categories[static_cast<size_t>(Of)].sum();
}

/// The time of all threads, less that in which they are known to be blocked.
Time unblockedTime(const Profile &P) {
  return P.total() - std::min(P.total(), timeIn(P, Category::Locks) +
                                             P.Asleep.sum() + P.Joining.sum());
}

/// Ranks and OpenMP's threads spin while they wait for one that is late, and so
/// pay for its recording once more. This is the share of their time in that.
double spinningShare(const Trace &T, const Profile &P, const Diagnosis &D,
                     const Selection &Only) {
  Time Waiting = 0;
  for (const WaitGroup &G : D.Groups)
    if (G.Kind != WaitKind::IdleThreads && !G.Path.empty() &&
        T.regionOf(G.Path.back()).Paradigm != abi::Paradigm::Threads)
      Waiting += G.Total;
  // Of a folded run, the waits cover only the events that are kept.
  const double Share =
      shareOf(Waiting, unblockedTime(P)) *
      (usesTotals(T, Only) ? shareOf(P.Run.End, D.Covered) : 1);
  return std::min(Share, 1 - shareOf(1, std::max<size_t>(D.Threads.size(), 1)));
}

std::string busiestFunction(const Trace &T, const Profile &P) {
  std::pair<uint64_t, std::string> Busiest{0, "the busiest"};
  for (RegionRef Id{}; Id < T.Regions.size(); ++Id)
    if (T.Regions[Id].Paradigm == abi::Paradigm::User &&
        P.Regions[Id].Calls > Busiest.first)
      Busiest = {P.Regions[Id].Calls, T.Regions[Id].Name};
  constexpr size_t NameWidth = 60;
  return shortenName(Busiest.second, NameWidth);
}

} // namespace

void addOverhead(Report &R, const Trace &T, const Profile &P,
                 const Diagnosis &D, const Selection &Only) {
  // What another tool has cost is not known.
  if (!T.Run.Creator.empty())
    return;
  // With few samples or none, a thread is taken to run unless it is blocked.
  constexpr double EnoughCpu = 0.2;
  double Cpu = 0;
  for (const auto &[Of, Sampled] : P.CpuByThread)
    Cpu += seconds(Sampled);
  if (Cpu < EnoughCpu)
    Cpu = seconds(unblockedTime(P));
  const double Own = seconds(P.Cost.whileRunning()),
               Running = std::max(
                   Own,
                   std::min(Own / (1 - spinningShare(T, P, D, Only)), Cpu)),
               Cost = Running + seconds(P.Cost.ofStartUp());
  // Past this, what is left of the CPU time is within the error of the cost.
  constexpr double MostSlowdown = 5;
  const double Slowdown = Running < Cpu
                              ? std::min(Cost / (Cpu - Running), MostSlowdown)
                              : MostSlowdown;
  // In a very short run the start-up is most of the time, and misleads no one.
  constexpr double MostHarmless = 0.05;
  const bool IsShort = Cpu < EnoughCpu && Cost < MostHarmless * EnoughCpu;
  const std::string Percent =
      fmt::format("{}{:.{}f}%", Slowdown < MostSlowdown ? "" : "over ",
                  100 * Slowdown, Slowdown < 0.1 ? 1 : 0);
  R.Facts.insert(R.Facts.end(),
                 {{{"overhead_s", ""}, Cost},
                  {{"slowdown", ""}, IsShort ? Cell() : Cell(Slowdown)},
                  {{"", "Recorded"},
                   fmt::format("{} events in {}, at an estimated cost of {}",
                               formatCount(P.Run.Events), formatBytes(T.Bytes),
                               IsShort ? formatSeconds(Cost) : Percent)}});
  if (!IsShort && Slowdown > MostHarmless)
    R.Warning = fmt::format(
        "Recording added {} to the program's CPU time, so times read too high. "
        "{}.",
        Percent, remedyFor(P.Cost.mainCause(), P, busiestFunction(T, P)));
}

} // namespace instr
