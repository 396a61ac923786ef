// Puts the wait states that matter into plain words.
#include "analysis/model/Profile.h"
#include "analysis/render/Format.h"
#include "analysis/views/Diagnosis.h"

#include <fmt/core.h>
#include <set>

namespace instr {

namespace {

/// The waits in one call, for causes that were in one region.
struct Finding {
  const WaitGroup *Longest = nullptr;
  std::map<Location, Time> Waiters;
  std::map<Location, Time> Causes;
  Time Total = 0;
};

std::string nameForText(const Region &R) {
  const std::string Name = shortenName(R.Name, 48);
  return R.Purpose == abi::Role::Function && !Name.ends_with(')') &&
                 !Name.starts_with('[')
             ? Name + "()"
             : Name;
}

/// "ranks 1-3", "thread 2" or "threads 1-3 of rank 0"; of those with a tenth or
/// more of the longest time. Returns how many too.
std::pair<std::string, size_t>
describeAll(const Trace &T, const std::map<Location, Time> &Times,
            bool AsRanks) {
  const Time Least = heaviestFirst(Times, std::identity())[0].second / 10;
  std::set<uint32_t> Ranks, Threads;
  for (const auto &[Where, Spent] : Times)
    if (Spent >= Least) {
      Ranks.insert(Where.Rank);
      Threads.insert(Where.Thread);
    }
  const std::string OfRanks = describeRanks({Ranks.begin(), Ranks.end()});
  if (AsRanks)
    return {OfRanks, Ranks.size()};
  return {fmt::format("thread{} {}{}", Threads.size() == 1 ? "" : "s",
                      NumberSet::of({Threads.begin(), Threads.end()}).text(),
                      T.Processes.size() > 1 ? " of " + OfRanks : ""),
          Threads.size()};
}

std::string describeCause(const Trace &T, const Finding &F) {
  const WaitGroup &G = *F.Longest;
  const std::string Doing = G.Doing == None ? "code that is not recorded"
                                            : nameForText(T.Regions[G.Doing]);
  if (G.Kind == WaitKind::ForDevice)
    return G.Doing == None ? ", for the device"
                           : ", because the device is still running " + Doing;
  if (F.Causes.empty())
    return "";
  const auto [Who, Count] =
      describeAll(T, F.Causes, G.Kind < WaitKind::OmpBarrier);
  if (G.Kind == WaitKind::LockContention)
    return fmt::format(", because {} hold{} the lock in {}", Who,
                       Count == 1 ? "s" : "", Doing);
  return fmt::format(", because {} {} still in {}", Who,
                     Count == 1 ? "is" : "are", Doing);
}

std::string describe(const Trace &T, const Finding &F, Time Each,
                     const Diagnosis &D) {
  const WaitGroup &G = *F.Longest;
  const auto [Who, Count] =
      describeAll(T, F.Waiters, G.Kind < WaitKind::OmpBarrier);
  const std::string HowLong =
      fmt::format("{} ({:.0f}% of {})", formatSeconds(seconds(Each)),
                  100 * shareOf(Each, D.Covered),
                  D.IsPartial ? "the time covered" : "the run");
  const Site &At = T.Sites[G.Path.back()];
  const Region &Call = T.Regions[At.Region];
  if (G.Kind == WaitKind::IdleThreads)
    return fmt::format(
        "{} {} idle for {}, while the main thread alone is in {} at {}", Who,
        Count == 1 ? "is" : "are", HowLong, nameForText(Call), At.Position);
  // A pthread call has no site of its own.
  const std::string Where =
      Call.Name.starts_with("!$omp") ? Call.Name
      : Call.Model != abi::Paradigm::Threads
          ? fmt::format("{} at {}", Call.Name, At.Position)
      : G.Path.size() > 1
          ? fmt::format("{}, called by {} at {}", Call.Name,
                        nameForText(T.regionOf(G.Path.end()[-2])),
                        T.Sites[G.Path.end()[-2]].Position)
          : Call.Name;
  return fmt::format("{} wait{} {} in {}{}", Who, Count == 1 ? "s" : "",
                     HowLong, Where, describeCause(T, F));
}

} // namespace

Table findingsOf(const Trace &T, const Diagnosis &D) {
  // Below these, a wait is as likely noise as a fault of the program's.
  constexpr double LeastShare = 0.05, LeastSaving = 0.02;
  constexpr Time ShortestWait = 20000000;
  constexpr size_t MostFindings = 5;
  std::map<std::tuple<WaitKind, uint32_t, std::string, uint32_t>, Finding> All;
  for (const WaitGroup &G : D.Groups) {
    // Joins and conditions are how threads rest; and nothing can run beside the
    // start of MPI.
    if (G.Path.empty() || G.Kind == WaitKind::ForThread ||
        (G.Kind == WaitKind::IdleThreads &&
         categoryOf(T.regionOf(G.Path.back())) != Category::Compute))
      continue;
    Finding &Into = All[{G.Kind, G.Path.back(), G.Function, G.Doing}];
    Into.Longest = Into.Longest ? Into.Longest : &G;
    Into.Total += G.Total;
    for (const auto &[Thread, Spent] : G.Times)
      Into.Waiters[{G.Rank, Thread}] += Spent;
    if (G.Cause.Rank != None)
      Into.Causes[G.Cause] += G.Total;
  }
  // If the work that was waited for were shared by all who could take part.
  const auto SavingOf = [&](const Finding &F) {
    const bool AmongRanks = F.Longest->Kind < WaitKind::OmpBarrier;
    return F.Total /
           std::max<size_t>({AmongRanks ? T.MpiRanks : D.Threads.size(),
                             F.Waiters.size(), 1});
  };
  Table Out{"findings",
            "Findings, by the time that fixing each could save",
            {{"text", ""},
             {"kind", ""},
             {"saving_s", "", Unit::Seconds},
             {"file", ""},
             {"line", "", Unit::Number},
             {"command", ""}},
            {},
            false};
  for (const auto &[Key, F] : heaviestFirst(All, SavingOf)) {
    const Time Longest = heaviestFirst(F.Waiters, std::identity())[0].second;
    Time Sum = 0, Count = 0;
    for (const auto &[Where, Spent] : F.Waiters)
      if (Spent >= Longest / 10) {
        Sum += Spent;
        ++Count;
      }
    const Time Each = Sum / std::max<Time>(Count, 1);
    if (Out.Rows.size() == MostFindings || Each < ShortestWait ||
        shareOf(Each, D.Covered) < LeastShare ||
        shareOf(SavingOf(F), D.Covered) < LeastSaving)
      continue;
    const WaitKind Kind = F.Longest->Kind;
    const Site &At = T.Sites[F.Longest->Path.back()];
    const char *View =
        Kind == WaitKind::LockContention ? "locks"
        : Kind == WaitKind::ForDevice    ? "cuda"
        : Kind == WaitKind::OmpTaskwait  ? "tasks"
        : Kind == WaitKind::OmpBarrier || Kind == WaitKind::IdleThreads
            ? "openmp"
            : "waitstates";
    Out.Rows.push_back(
        {{describe(T, F, Each, D), nameOf(Kind), seconds(SavingOf(F)), At.File,
          lineCell(At.Line), fmt::format("instr report {}", View)}});
  }
  return Out;
}

} // namespace instr
