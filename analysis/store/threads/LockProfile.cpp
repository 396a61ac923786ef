#include "analysis/store/threads/LockProfile.h"

#include "analysis/replay/Callers.h"
#include "analysis/store/Profile.h"

#include <utility>

namespace instr {

namespace {

using abi::Role;

/// By host and the CPUs that a process may use: how many ranks share those.
/// Ranks that may each use a whole host share it.
using HostSharing = std::map<std::pair<std::string, uint32_t>, uint32_t>;

/// How many cores the threads are bound to, if that is fewer than the process
/// may use; else no limit.
uint32_t coresLeftByBinding(const Process &P) {
  CpuSet All;
  for (const Thread &Each : P.Threads) {
    if (!Each.Placed)
      return UINT32_MAX;
    All |= Each.Placed->Cpus;
  }
  return All.count() < P.Cpus ? All.count() : UINT32_MAX;
}

class LockProfiler final : public Collector {
public:
  LockProfiler(const Scope &Of, const HostSharing &Sharing)
      : Collector(Of),
        Cpus(std::max(
            P.Cpus / std::max(P.UsesMpi ? Sharing.at({P.Host, P.Cpus}) : 1, 1U),
            1U)),
        MostRunning(coresLeftByBinding(P)), Changed(P.Start),
        Threads(P.Threads.size()) {}

  /// Until it shows itself, a thread that has a file may be a library's, and
  /// asleep.
  void beginThread(const ThreadState &S, Time Now) override {
    setRunning(S, S.Info->IsMain, Now);
  }
  void endThread(const ThreadState &S, Time Now) override {
    setRunning(S, false, Now);
  }

  void enter(const ThreadState &S, Frame &F, bool, Time Now) override {
    OfThread &Own = Threads[S.Info->Number];
    if (F.Is == Frame::Kind::Plain) {
      // Functions are not in order of time, so the thread's first only marks
      // it.
      if (!std::exchange(Own.HasShown, true) && S.Stack.size() == 1)
        setRunning(S, true, Changed);
      return;
    }
    Own.HasShown = true;
    setRunning(S, !blocks(F), Now);
    // A task that runs in a barrier interrupts that wait.
    if (!Own.Waits.empty())
      pause(Own.Waits.back());
    if (!isWait(F))
      return;
    Wait &New = Own.Waits.emplace_back();
    New.Depth = S.Stack.size();
    New.Since = Spent;
    New.HeldSince = Now;
    New.Key = {P.Rank, S.Info->Number, 0, F.Site, {}, {}, constructOf(S)};
    New.IsRunning = true;
  }

  void leave(const ThreadState &S, const Frame &F, Time Now) override {
    if (F.Is == Frame::Kind::Plain)
      return;
    const bool IsIdle = S.IsWorker && S.Stack.size() == 1;
    setRunning(S, !IsIdle && !blocks(S.Stack.back()), Now);
    std::vector<Wait> &Waits = Threads[S.Info->Number].Waits;
    if (!Waits.empty() && Waits.back().Depth == S.Stack.size()) {
      endWait(S, F, Waits.back());
      Waits.pop_back();
    }
    if (!Waits.empty() && Waits.back().Depth + 1 == S.Stack.size()) {
      Waits.back().Since = Spent;
      Waits.back().IsRunning = true;
    }
  }

  void event(const ThreadState &S, const abi::Event &E, Time Now) override {
    OfThread &Own = Threads[S.Info->Number];
    if (E.Kind == abi::EventKind::ThreadStart) {
      Own.HasShown = true;
      setRunning(S, true, Now);
    } else if (E.Kind == abi::EventKind::Blocked && !Own.Waits.empty()) {
      Wait &In = Own.Waits.back();
      In.IsBlocked = true;
      In.Key.Object = E.as<abi::event::Blocked>().Object;
      In.Key.Path = pathOf(S);
      if (In.Key.Object)
        Waiting[P.Objects[In.Key.Object].Address].push_back(S.Info->Number);
    } else if (E.Kind == abi::EventKind::Wake) {
      wake(S, E.as<abi::event::Wake>().Address,
           P.Points[E.as<abi::event::Wake>().TakenAt], Now);
    }
  }

  void finish(const ReplayResult &Replayed) override { advance(Replayed.End); }

  LockProfile Found;

private:
  using Times = std::array<Time, UtilisationCount>;
  struct Wait {
    WaitKey Key;
    size_t Depth = 0;
    /// The process's times when it last went on waiting, and its own so far.
    Times Since{}, Own{};
    bool IsRunning = false, IsBlocked = false;
    /// When the lock last changed hands, and how long each function has held
    /// it.
    Time HeldSince = 0;
    std::map<Caller, Time> Holders;
    std::map<Caller, std::vector<Caller>> HolderPaths;
  };
  struct OfThread {
    bool IsRunning = false, HasShown = false;
    std::vector<Wait> Waits;
  };

  bool blocks(const Frame &F) const {
    if (F.Site == NoSite)
      return false;
    const Region &R = T.regionOf(F.Site);
    const Category Is = categoryOf(R);
    return Is == Category::Mpi || Is == Category::OpenMP ||
           (Is == Category::Locks && R.Role != Role::Lock) ||
           R.Role == Role::Synchronize;
  }
  bool isWait(const Frame &F) const {
    return blocks(F) && categoryOf(T.regionOf(F.Site)) != Category::Mpi &&
           T.regionOf(F.Site).Role != Role::Synchronize;
  }

  void advance(Time Now) {
    const Time Passed = std::clamp(std::max(Now, Changed), Only.From, Only.To) -
                        std::clamp(Changed, Only.From, Only.To);
    Changed = std::max(Now, Changed);
    if (!Passed)
      return;
    const uint32_t OnCores = std::min(Running, MostRunning);
    Spent[utilisationOf(OnCores, Cpus)] += Passed;
    Found.Concurrency[{OnCores, Cpus}] += Passed;
  }
  void setRunning(const ThreadState &S, bool Runs, Time Now) {
    advance(Now);
    Running += Runs - std::exchange(Threads[S.Info->Number].IsRunning, Runs);
  }

  void pause(Wait &Of) const {
    for (size_t I = 0; Of.IsRunning && I < Spent.size(); ++I)
      Of.Own[I] += Spent[I] - Of.Since[I];
    Of.IsRunning = false;
  }

  static SiteRef constructOf(const ThreadState &S) { return S.task().Site; }

  /// By its call stack; or by its recorded frames, where that has none of the
  /// user's functions.
  std::vector<Caller> pathOf(const ThreadState &S) const {
    std::vector<Caller> Path = userCallers(T, S);
    std::erase_if(Path, [&](const Caller &Each) {
      return T.regionOf(Each.Site).Symbol.empty();
    });
    return Path.empty() ? recordedPath(S) : Path;
  }
  std::vector<Caller> recordedPath(const ThreadState &S) const {
    std::vector<Caller> Path;
    for (size_t I = S.Stack.size(); I-- > 1 && Path.size() < abi::DeepestStack;)
      if (const Frame &F = S.Stack[I];
          F.Is == Frame::Kind::Plain
              ? !T.Sites[F.Site].IsSystem
              : F.Site == constructOf(S) && F.Is != Frame::Kind::PrimaryPart)
        Path.push_back({F.Site});
    return Path;
  }

  void wake(const ThreadState &S, uint64_t Address, PointRef TakenAt,
            Time Now) {
    const auto Waiters = Waiting.find(Address);
    if (Waiters == Waiting.end())
      return;
    const Caller Taker = userCallerAt(T, TakenAt);
    std::vector<Caller> Path = pathOf(S);
    if (const auto Own = std::ranges::find(Path, Taker.Site, &Caller::Site);
        Taker.Site != NoSite && (Own != Path.end() || Path.empty())) {
      Path.erase(Path.begin(), Own + !Path.empty());
      Path.insert(Path.begin(), Taker);
    }
    const Caller Holder =
        Taker.Site != NoSite || Path.empty() ? Taker : Path[0];
    for (const uint32_t Number : Waiters->second)
      if (std::vector<Wait> &Waits = Threads[Number].Waits;
          !Path.empty() && Number != S.Info->Number && !Waits.empty()) {
        Wait &In = Waits.back();
        In.HolderPaths[Holder] = Path;
        In.Holders[Holder] +=
            1 + Now - std::min(Now, std::exchange(In.HeldSince, Now));
        Found.FirstSeen.try_emplace({P.Rank, In.Key.Object}, Holder);
      }
  }

  void endWait(const ThreadState &S, const Frame &F, Wait &Own) {
    pause(Own);
    if (const auto Waiters = Waiting.find(P.Objects[Own.Key.Object].Address);
        Waiters != Waiting.end()) {
      std::erase(Waiters->second, S.Info->Number);
      if (Waiters->second.empty())
        Waiting.erase(Waiters);
    }
    // OpenMP's locks have a frame even when they are free.
    const Region &R = T.regionOf(F.Site);
    if (R.Role == Role::LockWait && !Own.IsBlocked && !R.waitsForOrdered())
      return;
    const auto Longest = std::ranges::max_element(Own.Own);
    if (!*Longest || !Only.Threads.contains(S.Info->Number))
      return;
    if (!Own.IsBlocked)
      Own.Key.Path = recordedPath(S);
    if (!Own.Holders.empty())
      Own.Key.Holder =
          std::ranges::max_element(Own.Holders, {}, [](const auto &Entry) {
            return Entry.second;
          })->first;
    Own.Key.HolderPath = std::move(Own.HolderPaths[Own.Key.Holder]);
    if (!Own.Key.Path.empty())
      Found.FirstSeen.try_emplace({P.Rank, Own.Key.Object}, Own.Key.Path[0]);
    WaitTotals One{Own.Own, {}};
    One.Counts[Longest - Own.Own.begin()] = 1;
    Found.Waits[Own.Key].add(One);
  }

  const uint32_t Cpus, MostRunning;
  uint32_t Running = 0;
  Time Changed;
  Times Spent{};
  std::vector<OfThread> Threads;
  /// Thread numbers, by address.
  std::unordered_map<uint64_t, std::vector<uint32_t>> Waiting;
};

} // namespace

Utilisation utilisationOf(uint32_t Running, uint32_t Cpus) {
  const uint64_t Percent = uint64_t{100} * Running / Cpus;
  return !Running         ? Idle
         : Percent <= 50  ? Poor
         : Percent <= 85  ? Ok
         : Percent <= 115 ? Ideal
                          : Over;
}

void WaitTotals::add(const WaitTotals &More) {
  for (size_t I = 0; I < UtilisationCount; ++I) {
    Times[I] += More.Times[I];
    Counts[I] += More.Counts[I];
  }
}

Results::Finisher LockProfile::plan(Results &Found, LockProfile &Into) {
  HostSharing Sharing;
  for (const Process &P : Found.T.Processes)
    Sharing[{P.Host, P.Cpus}] += P.UsesMpi && P.Cpus == P.HostCpus;
  Found.gather<LockProfiler>(
      Into.Run, Covers::KeptEvents,
      [&Into](const Process &, LockProfile &Own) {
        Into.Waits.merge(Own.Waits);
        Into.FirstSeen.merge(Own.FirstSeen);
        for (const auto &[Key, Spent] : Own.Concurrency)
          Into.Concurrency[Key] += Spent;
      },
      Sharing);
  return nullptr;
}

} // namespace instr
