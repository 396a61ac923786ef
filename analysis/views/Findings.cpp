// Puts the wait states that matter into plain words.
#include "analysis/base/Format.h"
#include "analysis/model/Names.h"
#include "analysis/store/Profile.h"
#include "analysis/store/threads/LockProfile.h"
#include "analysis/views/SummaryParts.h"

#include <fmt/core.h>
#include <numeric>
#include <set>

namespace instr {

namespace {

/// Waits whose causes were delayed by one region.
struct Finding {
  const WaitGroup *Longest = nullptr, *Root = nullptr;
  std::map<Location, Time> Waiters, Causes;
  std::set<SiteRef> Sites;
  std::vector<uint32_t> Groups;
  Time Total = 0;
  /// Of a lock: where it was longest waited for, and held meanwhile.
  Caller Waiter, Holder;

  /// The groups come longest first.
  void add(const Diagnosis &D, const WaitGroup &G) {
    const WaitGroup &Own = D.rootOf(G);
    if (!Longest) {
      Longest = &G;
      Root = &Own;
    }
    Total += G.Total;
    Groups.push_back(&G - D.Groups.data());
    Sites.insert(G.Path.back());
    for (const auto &[Thread, Spent] : G.Times)
      Waiters[{G.Rank, Thread}] += Spent;
    if (Own.Cause.Rank != None)
      Causes[Own.Cause] += G.Total;
  }

  Time longestWait() const {
    return heaviestFirst(Waiters, std::identity())[0].second;
  }
  /// The mean of those that wait a tenth of the longest time, or more.
  Time typicalWait() const {
    const Time Most = longestWait();
    Time Sum = 0, Count = 0;
    for (const auto &[Where, Spent] : Waiters)
      if (Spent >= Most / 10) {
        Sum += Spent;
        ++Count;
      }
    return Sum / std::max<Time>(Count, 1);
  }
};

/// A call of libc has no site of its own, so its caller's stands for it.
const Site &placeOf(const Trace &T, const WaitGroup &G) {
  const bool HasNoSite =
      abi::comesWithStack(T.regionOf(G.Path.back()).Paradigm);
  return T.Sites[G.Path.end()[HasNoSite && G.Path.size() > 1 ? -2 : -1]];
}

/// The activity log knows only recorded functions. The call stacks that the two
/// sides of a lock took have the inlined ones too, and the lines.
void findLockSides(const LockProfile &Locks, Finding &F) {
  const WaitGroup &G = *F.Longest;
  std::map<Caller, Time> Waiters, Holders;
  for (const auto &[Key, Totals] : Locks.Waits)
    if (Key.Call == G.Path.back() && !Key.Path.empty() &&
        (G.Path.size() < 2 || Key.Path[0].Site == G.Path.end()[-2])) {
      const Time Spent =
          std::accumulate(Totals.Times.begin(), Totals.Times.end(), Time{0});
      Waiters[Key.Path[0]] += Spent;
      if (Key.Holder.Site != NoSite)
        Holders[Key.Holder] += Spent;
    }
  if (!Waiters.empty())
    F.Waiter = heaviestFirst(Waiters, std::identity())[0].first;
  if (!Holders.empty())
    F.Holder = heaviestFirst(Holders, std::identity())[0].first;
}

/// A thread that is late, in all, by no more than it waited for a core has no
/// more work than the others.
void dropExplained(const std::vector<CoreSharing> &Sharing, auto &Findings) {
  std::map<Location, Time> Ready, Late;
  for (const CoreSharing &Each : Sharing)
    Ready.insert(Each.Threads.begin(), Each.Threads.end());
  const auto IsWait = [](const Finding &F) {
    return F.Longest->Kind != WaitKind::IdleThreads;
  };
  for (const auto &[Key, F] : Findings)
    Late[F.Root->Cause] += IsWait(F) ? F.typicalWait() : 0;
  std::erase_if(Findings, [&](const auto &Each) {
    const Location Cause = Each.second.Root->Cause;
    return IsWait(Each.second) &&
           Late[Cause] <= Ready[Cause] + Ready[Cause] / 10;
  });
}

bool canBeAFinding(const Trace &T, const WaitGroup &G) {
  if (G.Path.empty())
    return false;
  const Region &In = T.regionOf(G.Path.back());
  // Joins and conditions are how threads rest; and nothing can run beside the
  // start of MPI.
  if (G.Kind == WaitKind::ForThread)
    return In.Name == "pthread_barrier_wait";
  if (G.Kind == WaitKind::IdleThreads)
    return categoryOf(In) == Category::Compute ||
           categoryOf(In) == Category::Io;
  // A thread that serves its own rank's messages rests in a receive.
  return !isBetweenRanks(G.Kind) || G.Cause.Rank != G.Rank;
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
  const WaitGroup &G = *F.Root;
  if (G.IsCircular && G.RootRegion == NoRegion)
    return "; they wait for each other in turn, and no work explains it";
  const std::string Doing = G.RootRegion == NoRegion
                                ? "code that is not recorded"
                                : nameForText(T.Regions[G.RootRegion]);
  if (G.Kind == WaitKind::ForDevice)
    return G.Doing == NoRegion
               ? ", for the device"
               : ", because the device is still running " + Doing;
  if (F.Causes.empty())
    return "";
  const auto [Who, Count] = describeAll(T, F.Causes, isBetweenRanks(G.Kind));
  if (G.Kind == WaitKind::LockContention)
    return fmt::format(
        ", because {} hold{} the lock in {}", Who, Count == 1 ? "s" : "",
        F.Holder.Point == NoPoint ? Doing : describeCaller(T, F.Holder));
  if (G.Kind == WaitKind::LateProgress)
    return fmt::format(", because {} {} in {}, and this MPI moves the data "
                       "only inside its calls. "
                       "Call MPI_Test there now and then, or turn on the "
                       "library's asynchronous progress",
                       Who, Count == 1 ? "is" : "are", Doing);
  if (G.WasEarlier || G.IsCircular)
    return fmt::format(", because {} ha{} spent longer in {}", Who,
                       Count == 1 ? "s" : "ve", Doing);
  return fmt::format(", because {} {} still in {}", Who,
                     Count == 1 ? "is" : "are", Doing);
}

std::string describe(const Trace &T, const Finding &F, const Diagnosis &D) {
  const Time Each = F.typicalWait();
  const WaitGroup &G = *F.Longest;
  const auto [Who, Count] = describeAll(T, F.Waiters, isBetweenRanks(G.Kind));
  const std::string HowLong =
      fmt::format("{} ({:.0f}% of {})", formatSeconds(seconds(Each)),
                  100 * shareOf(Each, D.Covered),
                  D.IsPartial ? "the time covered" : "the run");
  const Site &At = T.Sites[G.Path.back()];
  const Region &Call = T.Regions[At.Region];
  if (G.Kind == WaitKind::IdleThreads)
    return fmt::format(
        "{} {} idle for {}, while the main thread alone is in {}{}", Who,
        Count == 1 ? "is" : "are", HowLong, nameForText(Call),
        atPosition(placeOf(T, G).Position));
  const std::string Where =
      Call.IsConstruct ? Call.Name
      : G.CallerSite != NoSite
          ? fmt::format("{}, called for {}{}", Call.Name,
                        nameForText(T.regionOf(G.CallerSite)),
                        atPosition(T.Sites[G.CallerSite].Position))
      : Call.Paradigm != abi::Paradigm::Threads
          ? Call.Name + atPosition(At.Position)
      : F.Waiter.Site != NoSite ? fmt::format("{}, called by {}", Call.Name,
                                              describeCaller(T, F.Waiter))
      : G.Path.size() > 1
          ? fmt::format("{}, called by {}{}", Call.Name,
                        nameForText(T.regionOf(G.Path.end()[-2])),
                        atPosition(T.Sites[G.Path.end()[-2]].Position))
          : Call.Name;
  return fmt::format(
      "{} wait{} {} in {}{}{}", Who, Count == 1 ? "s" : "", HowLong, Where,
      F.Sites.size() > 1 ? " and " + counted(F.Sites.size() - 1, "other call")
                         : "",
      describeCause(T, F));
}

/// The serial work, less the main thread's part of it.
Fix parallelFix(const Trace &T, const Diagnosis &D, const Finding &F) {
  Code Serial{{}, Code::Part::SerialWork};
  std::map<Location, Time> Cuts;
  for (const uint32_t Each : F.Groups) {
    const WaitGroup &G = D.Groups[Each];
    Serial.Regions.insert(T.Sites[G.Path.back()].Region);
    Cuts[G.Cause] += G.Total / (G.Times.size() + 1);
  }
  return {"all threads shared that work", without(Serial, Cuts)};
}

Fix lockFix(const Diagnosis &D, const Finding &F) {
  Fix Freed{"nobody waited for that lock", {}};
  for (const uint32_t Each : F.Groups)
    for (const WaitGroup *G : {&D.Groups[Each], &D.rootOf(D.Groups[Each])})
      for (const uint32_t Lock : G->Locks)
        Freed.Is.FreeLocks.emplace(G->Rank, Lock);
  if (F.Longest->Kind != WaitKind::LockContention)
    Freed.AtMost = F.longestWait();
  return Freed;
}

Fix waitlessFix(const Finding &F) {
  Fix Freed{"those calls did not wait", {}};
  for (const SiteRef Each : F.Sites)
    Freed.Is.FreeCalls.emplace(F.Longest->Kind, Each);
  return Freed;
}

/// Where all run the code that was waited for, it can be balanced step by step.
/// Where the others do other things, they relieve the causes of `Shared` in
/// all.
std::vector<Fix> sharingFixes(const Finding &F, Time Shared) {
  const RegionRef Root = F.Root->RootRegion;
  const bool AmongRanks = isBetweenRanks(F.Longest->Kind);
  Change Balanced{{Root == NoRegion ? std::set<RegionRef>() : std::set{Root}}};
  Change Relieved = Balanced;
  Balanced.BalancesRanks = AmongRanks;
  Balanced.BalancesThreads = !AmongRanks;
  Relieved.CutsGoTo =
      AmongRanks ? Change::Takers::Ranks : Change::Takers::Threads;
  for (const auto &[Cause, Waited] : F.Causes)
    Relieved.Cuts[Cause] =
        static_cast<Time>(__uint128_t{Shared} * Waited / F.Total);
  const char *Premise =
      F.Longest->Kind == WaitKind::LateProgress
          ? "that work were shared evenly; progress alone would gain less"
          : "that work were shared evenly";
  return {{Premise, {{Balanced}}, F.longestWait()},
          {F.Longest->Kind == WaitKind::LateProgress
               ? Premise
               : "those who wait took over the excess",
           {{Relieved}},
           F.longestWait()}};
}

/// None if what was waited for is not in the trace.
std::vector<Fix> fixesOf(const Trace &T, const Diagnosis &D, const Finding &F,
                         Time Shared) {
  const WaitKind Kind = F.Longest->Kind;
  if (Kind == WaitKind::IdleThreads)
    return {parallelFix(T, D, F)};
  if (Kind == WaitKind::ForDevice ||
      (F.Root->IsCircular && F.Root->RootRegion == NoRegion &&
       Kind != WaitKind::LockContention))
    return {waitlessFix(F)};
  std::vector<Fix> All;
  if (!F.Causes.empty())
    All = sharingFixes(F, Shared);
  const bool IsLock = Kind == WaitKind::LockContention ||
                      F.Root->Kind == WaitKind::LockContention;
  if (!IsLock && Kind != WaitKind::LateProgress)
    return All;
  // The waiters may have no use for the time that they would win.
  for (Fix &Each : All) {
    Each.Premise =
        "that work were shared evenly; to end the wait alone would gain little";
    Each.IsSecondBest = true;
  }
  All.insert(All.begin(), IsLock ? lockFix(D, F) : waitlessFix(F));
  return All;
}

} // namespace

std::string describeCaller(const Trace &T, const Caller &Of) {
  const auto [File, Line] = positionOf(T, Of);
  const Region &R = T.regionOf(Of.Site);
  return Line && !R.IsConstruct
             ? fmt::format("{} at {}:{}", nameForText(R), baseName(File), Line)
             : nameForText(R);
}

std::string nameForText(const Region &R) {
  const std::string Name = shortenName(R.Name, 48);
  return R.Role == abi::Role::Function && !Name.ends_with(')') &&
                 !Name.starts_with('[')
             ? Name + "()"
             : Name;
}

std::vector<Advice> adviseOnWaits(Results &Found,
                                  const std::vector<CoreSharing> &Sharing) {
  const Trace &T = Found.T;
  const auto &D = Found.get<Diagnosis>();
  // Below these, a wait is as likely noise as a fault of the program's.
  constexpr double LeastShare = 0.05;
  constexpr Time ShortestWait = 20000000;
  // If the work that was waited for were shared by all who could take part.
  const auto SavingOf = [&](const Finding &F) {
    const bool AmongRanks = isBetweenRanks(F.Longest->Kind);
    return F.Total /
           std::max<size_t>({AmongRanks ? T.MpiRanks : D.Threads.size(),
                             F.Waiters.size(), 1});
  };
  const auto Matters = [&](const Finding &F) {
    const Time Each = F.typicalWait();
    // A lock's waiters need take over no work.
    return Each >= ShortestWait && shareOf(Each, D.Covered) >= LeastShare &&
           (F.Longest->Kind == WaitKind::LockContention ||
            shareOf(SavingOf(F), D.Covered) >= LeastSaving);
  };
  const auto KeyOf = [&](const WaitGroup &G) {
    // Each thread may hold a lock in another recorded function.
    const bool IsLock = G.Kind == WaitKind::LockContention;
    return std::tuple(G.Kind, G.Path.back(), G.Function,
                      IsLock ? NoRegion : G.RootRegion);
  };
  std::map<decltype(KeyOf({})), Finding> All, OfManyCalls;
  for (const WaitGroup &G : D.Groups)
    if (canBeAFinding(T, G))
      All[KeyOf(G)].add(D, G);
  std::erase_if(All, [&](const auto &Each) { return !Matters(Each.second); });
  // One cause may make many calls wait a little.
  for (const WaitGroup &G : D.Groups)
    if (canBeAFinding(T, G) && G.RootRegion != NoRegion &&
        G.Kind != WaitKind::IdleThreads && !All.contains(KeyOf(G)))
      OfManyCalls[{std::max(G.Kind, WaitKind::EarlyWait), NoSite, "",
                   G.RootRegion}]
          .add(D, G);
  std::erase_if(OfManyCalls,
                [&](const auto &Each) { return !Matters(Each.second); });
  All.merge(OfManyCalls);
  dropExplained(Sharing, All);
  std::vector<Advice> Out;
  for (auto &[Key, F] : All) {
    const WaitKind Kind = F.Longest->Kind;
    const Site &At = placeOf(T, *F.Longest);
    if (Kind == WaitKind::LockContention &&
        T.regionOf(F.Longest->Path.back()).Paradigm == abi::Paradigm::Threads)
      findLockSides(Found.get<LockProfile>(), F);
    const auto [File, Line] = F.Waiter.Site == NoSite
                                  ? std::pair(At.File, At.Line)
                                  : positionOf(T, F.Waiter);
    const char *View =
        Kind == WaitKind::LockContention ? "locks"
        : Kind == WaitKind::ForDevice    ? "cuda"
        : Kind == WaitKind::OmpTaskwait  ? "tasks"
        : Kind == WaitKind::OmpBarrier || Kind == WaitKind::IdleThreads
            ? "openmp"
            : "waitstates";
    Out.push_back({describe(T, F, D), nameOf(Kind), SavingOf(F), File, Line,
                   View, false, F.Groups, fixesOf(T, D, F, SavingOf(F))});
  }
  return Out;
}

} // namespace instr
