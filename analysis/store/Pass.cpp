#include "analysis/store/Pass.h"

#include "analysis/replay/Callers.h"
#include "analysis/replay/Replay.h"
#include "analysis/store/ActivityLog.h"

namespace instr {

namespace {

/// What every call needs to know of its site, where the cache can hold it.
struct SiteFacts {
  RegionRef Region;
  Category Is;
  bool ComesWithStack;
  bool OwnsItsTime;
};

PerSite<SiteFacts> factsOfSites(const Trace &T) {
  PerSite<SiteFacts> Facts;
  Facts.reserve(T.Sites.size());
  for (const Site &Each : T.Sites) {
    const Region &R = T.Regions[Each.Region];
    Facts.push_back({Each.Region, categoryOf(R),
                     abi::comesWithStack(R.Paradigm), ownsItsTime(T, Each)});
  }
  return Facts;
}

/// Does for all collectors what must be done for every call, and passes the
/// rest on to them.
class Dispatcher final : public Visitor {
public:
  static constexpr Interleaving Orders = Interleaving::Calls;

  /// The tree gets the calls and the time that `Of.Only` selects.
  Dispatcher(const Scope &Of, const PerSite<SiteFacts> &Sites,
             std::vector<Collector *> All)
      : T(Of.T), Tree(Of.Paths.Tree), Log(Of.Paths.Log),
        Watcher(Of.Paths.Watcher), Sites(Sites.data()), From(Of.Only.From),
        To(Of.Only.To), Inlined(Of.Only.Inlined), All(std::move(All)) {
    for (const Thread &Each : Of.P.Threads)
      WantedThreads.push_back(Of.Only.Threads.contains(Each.Number));
    for (Collector *Each : this->All)
      for (const bool IsPlain : {false, true}) {
        const bool Sees = !IsPlain || Each->SeesEveryFunction;
        if (Sees && Each->HasEnter)
          OnEnter[IsPlain].push_back(Each);
        if (Sees && Each->HasLeave)
          OnLeave[IsPlain].push_back(Each);
      }
  }

  [[gnu::always_inline]] void enter(const ThreadState &S, Frame &F, bool IsCall,
                                    Time Now) override {
    const Frame &Parent = S.Stack.back();
    const bool IsWanted = WantedThreads[S.Info->Number],
               IsPlain = arePlain(F, Parent);
    // Between parallel regions a worker is idle.
    if (IsWanted && (IsPlain || !S.IsWorker || S.Stack.size() > 1))
      charge(S, Parent, Now);
    if (Log)
      Log->spend(S, Parent, Now, IsPlain, /*Leaves=*/false);
    const SiteFacts &Own = Sites[F.Site];
    if (Own.ComesWithStack) [[unlikely]]
      placeByStack(S, F);
    Tree.descend(F);
    Tree.Nodes[F.Node].Calls += IsCall && IsWanted && Now >= From && Now <= To;
    F.CountsAs = Parent.CountsAs == Category::Mpi ? Category::Mpi : Own.Is;
    if (Own.OwnsItsTime || F.Owner == NoRegion)
      F.Owner = Own.Region;
    if (Watcher && Tree.Nodes[F.Node].IsWatched) [[unlikely]]
      Watcher->entered(S, F, Now);
    for (Collector *Each : OnEnter[IsPlain])
      Each->enter(S, F, IsCall, Now);
  }
  [[gnu::always_inline]] void leave(const ThreadState &S, const Frame &F,
                                    Time Now) override {
    const bool IsPlain = arePlain(F, S.Stack.back());
    if (WantedThreads[S.Info->Number])
      charge(S, F, Now);
    if (Log)
      Log->spend(S, F, Now, IsPlain, /*Leaves=*/true);
    if (Watcher && Tree.Nodes[F.Node].IsWatched) [[unlikely]]
      Watcher->left(S, F, Now);
    for (Collector *Each : OnLeave[IsPlain])
      Each->leave(S, F, Now);
  }
  void endThread(const ThreadState &S, Time Now) override {
    if (WantedThreads[S.Info->Number] && S.workedToTheEnd())
      charge(S, S.Stack.back(), Now);
    tell(&Visitor::endThread, S, Now);
  }

  void beginThread(const ThreadState &S, Time Now) override {
    tell(&Visitor::beginThread, S, Now);
  }
  void event(const ThreadState &S, const abi::Event &E, Time Now) override {
    tell(&Visitor::event, S, E, Now);
  }
  void unfinished(const MpiOperation &Of) override {
    tell(&Visitor::unfinished, Of);
  }
  void fork(const ThreadState &S, const Team &Of, Time Now) override {
    tell(&Visitor::fork, S, Of, Now);
  }
  void teamBegin(const ThreadState &S, const Team &Of, Time Now) override {
    tell(&Visitor::teamBegin, S, Of, Now);
  }
  void teamEnd(const ThreadState &S, const Team &Of, Time Now) override {
    tell(&Visitor::teamEnd, S, Of, Now);
  }
  void join(const ThreadState &S, const Team &Of, Time Now) override {
    tell(&Visitor::join, S, Of, Now);
  }
  void task(const ThreadState &S, const Task &Of, TaskStep Step,
            Time Now) override {
    tell(&Visitor::task, S, Of, Step, Now);
  }
  void taskReturn(const ThreadState &S, Time Now) override {
    tell(&Visitor::taskReturn, S, Now);
  }
  void dependence(const ThreadState &S, const Task &Earlier, const Task &Later,
                  Time Now) override {
    tell(&Visitor::dependence, S, Earlier, Later, Now);
  }
  void groupEnd(const ThreadState &S, const TaskScope &Of, Time Now) override {
    tell(&Visitor::groupEnd, S, Of, Now);
  }
  void endProcess(const std::vector<const ThreadState *> &Threads,
                  Time End) override {
    tell(&Visitor::endProcess, Threads, End);
  }

private:
  template <class Hook, class... Args>
  [[gnu::always_inline]] void tell(Hook Call, const Args &...Arguments) {
    for (Visitor *Each : All)
      (Each->*Call)(Arguments...);
  }
  void placeByStack(const ThreadState &S, Frame &F) {
    Tree.descendToCaller(T, S, Inlined, F);
    if (Sites[F.Site].Is != Category::Io || F.CountsAs == Category::Mpi)
      return;
    if (const Caller By = responsibleCaller(T, S); By.Site != NoSite)
      F.Owner = enclosingRegion(T, By);
  }
  static bool arePlain(const Frame &Callee, const Frame &Caller) {
    return Callee.Is == Frame::Kind::Plain && Caller.Is == Frame::Kind::Plain &&
           Caller.Site != NoSite;
  }
  void charge(const ThreadState &S, const Frame &In, Time Now) {
    Tree.Nodes[In.Node].Self +=
        std::clamp(Now, From, To) - std::clamp(S.Last, From, To);
  }

  const Trace &T;
  CallTree &Tree;
  ActivityLog *const Log;
  CallPaths::NodeWatcher *const Watcher;
  const SiteFacts *const Sites;
  const Time From, To;
  const bool Inlined;
  std::vector<uint8_t> WantedThreads;
  std::vector<Collector *> All;
  /// By whether one plain function calls another.
  std::vector<Collector *> OnEnter[2], OnLeave[2];
};

/// What all processes' jobs have in common.
struct PassPlan {
  const Trace &T;
  const std::vector<Gathering> &Wanted;
  const ReadingPlanner Planner;
  const PerSite<bool> WantedSites;
  const PerSite<SiteFacts> Sites;
};

class PassJob final : public Job {
public:
  PassJob(const PassPlan &Plan, const Process &P) : Plan(Plan) {
    for (const Gathering &Each : Plan.Wanted)
      if (Each.Run->Ranks.contains(P.Rank))
        Shares.emplace_back(&Each, Each.MakeShare());
  }

  void analyze(const Process &P) override {
    for (const Reading &Each : Plan.Planner.readingsOf(P, coverage()))
      read(Each);
  }
  void share(AnalysisRanks &Among, uint32_t From) override {
    for (const auto &[Of, Own] : Shares)
      Own->transfer(Among, From);
  }
  void merge(const Process &P) override {
    for (const auto &[Of, Own] : Shares) {
      Own->merge(P);
      Of->Run->add(Own->Replayed);
    }
  }

private:
  std::set<Covers> coverage() const {
    std::set<Covers> Parts;
    for (const auto &[Of, Own] : Shares)
      Parts.insert(Of->Part);
    return Parts;
  }

  void read(const Reading &Now) {
    CallPaths Paths;
    const auto ScopeOf = [&](const Selection &Only) {
      return Scope{Plan.T, Now.Events, Only, Plan.WantedSites, Paths};
    };
    std::vector<Share *> Fed;
    std::vector<Collector *> Collectors;
    for (const auto &[Of, Own] : Shares)
      if (const auto Only = Now.Selections.find(Of->Part);
          Only != Now.Selections.end()) {
        Fed.push_back(Own.get());
        Collectors.push_back(&Own->begin(ScopeOf(Only->second)));
        if (Now.Totals)
          Collectors.back()->addTotals(*Now.Totals);
      }
    // The tree's times are the profile's, which covers the whole run.
    const auto Timed = Now.Selections.find(Covers::WholeRun);
    Dispatcher Visit(
        ScopeOf((Timed == Now.Selections.end() ? Now.Selections.begin() : Timed)
                    ->second),
        Plan.Sites, std::move(Collectors));
    ReplayResult Replayed = replay(Plan.T, Now.Events, Visit);
    if (Now.Totals)
      Replayed.Events = Now.Totals->Events;
    for (Share *Each : Fed) {
      Each->Replayed = Replayed;
      Each->end();
    }
  }

  const PassPlan &Plan;
  std::vector<std::pair<const Gathering *, std::unique_ptr<Share>>> Shares;
};

} // namespace

void readEvents(const Trace &T, const Selection &Asked,
                const std::vector<Gathering> &Wanted) {
  const PassPlan Plan{T, Wanted, ReadingPlanner(T, Asked), Asked.sitesOf(T),
                      factsOfSites(T)};
  const bool NeedsAll =
      std::ranges::count(Wanted, Covers::AllRanks, &Gathering::Part);
  runJobs(T, NeedsAll ? NumberSet() : Asked.Ranks,
          [&](const Process &P) { return std::make_unique<PassJob>(Plan, P); });
}

} // namespace instr
