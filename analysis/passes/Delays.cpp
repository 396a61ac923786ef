// A wait's *delay* is what its cause did more of than the waiter, from when the
// two were last in step. The wait is shared among those call paths, and the
// cause's own waits. So the waits are taken from the last to the first, and
// each passes on what it has been given, with its own length.
#include "analysis/passes/Delays.h"

#include "analysis/base/Error.h"
#include "analysis/passes/IntervalSums.h"
#include "analysis/passes/WaitStates.h"
#include "analysis/passes/WorkLog.h"

#include <cmath>

namespace instr {

namespace {

/// Gives a call path one number on all ranks.
class CommonPaths {
public:
  /// In place of a path: a thread's own waits.
  static constexpr uint32_t Waiting = None - 1;

  CommonPaths(const Trace &T, const DependencyGraph &Graph) {
    std::map<std::pair<uint32_t, RegionRef>, uint32_t> Children;
    for (const RankGraph &Rank : Graph.Ranks) {
      std::vector<uint32_t> &Own = OfRanks.emplace_back();
      for (const PathNode &N : Rank.Paths) {
        const uint32_t Parent = N.Site == NoSite ? 0 : Own[N.Parent];
        if (N.Site == NoSite || (Parent && !ownsItsTime(T, T.Sites[N.Site]))) {
          Own.push_back(Parent);
          continue;
        }
        const auto [Found, IsNew] =
            Children.try_emplace({Parent, T.Sites[N.Site].Region}, All.size());
        if (IsNew)
          All.push_back({N.Site, Parent});
        Own.push_back(Found->second);
      }
      // For `RankWork::resting()`.
      Own.push_back(0);
    }
  }
  uint32_t of(uint32_t Rank, uint32_t Path) const {
    return OfRanks[Rank][Path];
  }
  std::vector<SiteRef> sitesOn(uint32_t Common) const {
    return Common == Waiting ? std::vector<SiteRef>()
                             : instr::sitesOn(All, Common);
  }

private:
  std::vector<PathNode> All{1};
  std::vector<std::vector<uint32_t>> OfRanks;
};

class DelayCharger {
public:
  DelayCharger(Results &Found, Delays &Into)
      : Only(Found.Kept), Graph(Found.get<DependencyGraph>()),
        Work(Found.get<WorkLog>()), Paths(Found.T, Graph), Into(Into) {}

  void chargeAll(const WaitStates &All) {
    numberWaits(All);
    measureIntervals();
    compareSides();
    for (; !Batches.empty(); Batches.pop_back())
      chargeBackwards(Batches.back());
    for (const auto &[Where, Own] : Passed)
      for (const Debt &Each : Own)
        charge(Where, CommonPaths::Waiting, 0,
               Each.PerNanosecond * static_cast<double>(Each.Left));
    chargeIdleThreads();
    for (const auto &[Key, Of] : Costs)
      if (Of.first + Of.second >= 1)
        Into.Costs.push_back({Key.first, Paths.sitesOn(Key.second),
                              Key.second == CommonPaths::Waiting,
                              static_cast<Time>(std::llround(Of.first)),
                              static_cast<Time>(std::llround(Of.second))});
    std::ranges::sort(Into.Costs, [](const DelayCost &A, const DelayCost &B) {
      const Time OfA = A.Direct + A.Indirect, OfB = B.Direct + B.Indirect;
      return std::tie(OfB, A.Rank, A.Path) < std::tie(OfA, B.Rank, B.Path);
    });
  }

private:
  struct Wait {
    /// The two were in step at `Since`.
    Time Since, Begin, Ready;
    Location Where, Cause;
    /// The cause's own waiting since then; and the paths of its delay.
    Time CauseWaited = 0;
    uint64_t PathCount = 0;
    auto key() const { return std::pair(Ready, Where); }
  };
  /// What one side of a wait spent on a path; the waiter's is below 0.
  struct Term {
    uint32_t Wait, Path;
    int64_t Spent;
    uint64_t key() const { return uint64_t{Wait} << 32 | Path; }
  };
  /// Few enough waits to be read backwards in memory, with their delays.
  struct Batch {
    Spool<Wait> Waits;
    Spool<Term> Delays;
  };
  /// A cost that a location's waits from `From` to `To` are yet to be given.
  struct Debt {
    Time From, To;
    double PerNanosecond;
    /// How much of that waiting has not been given its part.
    Time Left;
  };

  /// Of waits that end at once, puts each after the one that it waited for.
  static void orderChains(std::vector<Wait> &AtOnce) {
    if (std::ranges::count(AtOnce, AtOnce[0].Cause, &Wait::Cause) ==
        static_cast<ptrdiff_t>(AtOnce.size()))
      return;
    std::multimap<Location, Wait> Followers;
    std::vector<Wait> Ordered;
    for (const Wait &Each : AtOnce)
      if (const auto Cause =
              std::ranges::lower_bound(AtOnce, Each.Cause, {}, &Wait::Where);
          Cause != AtOnce.end() && Cause->Where == Each.Cause)
        Followers.emplace(Each.Cause, Each);
      else
        Ordered.push_back(Each);
    for (size_t I = 0; I < Ordered.size(); ++I)
      while (const auto Next = Followers.extract(Ordered[I].Where))
        Ordered.push_back(Next.mapped());
    for (const auto &[Cause, InCircle] : Followers)
      Ordered.push_back(InCircle);
    AtOnce = std::move(Ordered);
  }

  /// An interval's tag is twice its wait's number, and one more for the waiter.
  void numberWaits(const WaitStates &All) {
    Sorter<Wait> ByEnd;
    All.Waits.forEach([&](const Dependency &W) {
      const Time Begin = Only.clip(W.Begin), Ready = Only.clip(W.Ready);
      if (Begin < Ready)
        ByEnd.push({std::min(Only.clip(W.Since), Begin), Begin, Ready, W.Where,
                    W.Cause});
    });
    ByEnd.finish();
    auto In = ByEnd.read();
    uint64_t Tag = 0;
    for (std::vector<Wait> AtOnce;
         In.take(AtOnce, std::mem_fn(&Wait::Ready));) {
      orderChains(AtOnce);
      for (const Wait &W : AtOnce) {
        Numbered.push(W);
        Into.Waited += W.Ready - W.Begin;
        WaitTimes.push({W.Where, W.Begin, W.Ready});
        if (Graph.has(W.Cause))
          Compared.push({W.Cause, W.Since, W.Ready, Tag});
        if (Graph.has(W.Cause) && W.Since < W.Begin)
          Compared.push({W.Where, W.Since, W.Begin, Tag + 1});
        Tag += 2;
        if (Tag >= None - 1)
          throw Error("there are too many waits to charge; select a part of "
                      "the run with --from and --to");
      }
    }
    Numbered.seal();
    WaitTimes.finish();
    Compared.finish();
  }

  void measureIntervals() {
    auto Ahead = Compared.read();
    auto Waits = WaitTimes.read();
    for (Location Where{0, 0}; Where.Rank < Graph.Ranks.size(); ++Where.Rank)
      for (Where.Thread = 0; Graph.has(Where); ++Where.Thread)
        measure(Where, Ahead, Waits);
    Terms.finish();
  }

  /// The sums' regions are `WorkReader`'s stretches here.
  void measure(Location Where, Sorter<Interval>::Reader &Ahead,
               Sorter<Interval>::Reader &Waits) {
    constexpr size_t MostSums = 256;
    const RankWork &Rank = Work.Ranks[Where.Rank];
    IntervalSums::Totals Totals;
    IntervalSums Sums(Ahead, {Where, 0, 0, None}, Totals);
    const auto AddTerms = [&] {
      for (const auto &Each : Sums.takeTotals()) {
        const uint32_t Tag = std::get<0>(Each.first),
                       Stretch = std::get<1>(Each.first);
        const double Spent =
            (Tag % 2 ? -1 : 1) * static_cast<double>(Each.second);
        if (Stretch == CommonPaths::Waiting)
          Terms.push({Tag / 2, Stretch, std::llround(Spent)});
        else
          Rank.forEachPath(Where.Thread, Stretch,
                           [&](uint32_t Path, double Share) {
                             Terms.push({Tag / 2, Paths.of(Where.Rank, Path),
                                         std::llround(Share * Spent)});
                           });
      }
    };
    WorkReader Log(Graph.Ranks[Where.Rank].Activity[Where.Thread], Rank,
                   Where.Thread);
    const auto ReadUntil = [&](Time End, bool IsWaiting) {
      Log.readUntil(End, [&](uint32_t Stretch, Time From, Time To) {
        Sums.spend(RegionRef{IsWaiting ? CommonPaths::Waiting : Stretch}, From,
                   To);
        if (Totals.size() > MostSums)
          AddTerms();
      });
    };
    for (; Waits.peek() && Waits.peek()->Where <= Where; Waits.pop()) {
      ReadUntil(Waits.peek()->From, false);
      ReadUntil(Waits.peek()->To, true);
    }
    ReadUntil(Only.To, false);
    Sums.finish();
    AddTerms();
  }

  void compareSides() {
    constexpr size_t MostInBatch = 1 << 15;
    auto In = Terms.read();
    uint32_t Number = 0;
    size_t InBatch = MostInBatch;
    Numbered.forEach([&](Wait W) {
      if (InBatch >= MostInBatch) {
        sealBatch();
        Batches.emplace_back();
        InBatch = 0;
      }
      while (In.peek() && In.peek()->Wait == Number) {
        Term Excess{Number, In.peek()->Path, 0};
        for (; In.peek() && In.peek()->key() == Excess.key(); In.pop()) {
          Excess.Spent += In.peek()->Spent;
          if (Excess.Path == CommonPaths::Waiting)
            W.CauseWaited += std::max<int64_t>(In.peek()->Spent, 0);
        }
        if (Excess.Spent > 0) {
          Batches.back().Delays.push(Excess);
          ++W.PathCount;
        }
      }
      Batches.back().Waits.push(W);
      InBatch += 1 + W.PathCount;
      ++Number;
    });
    sealBatch();
  }
  void sealBatch() {
    if (Batches.empty())
      return;
    Batches.back().Waits.seal();
    Batches.back().Delays.seal();
  }

  void charge(Location Cause, uint32_t Path, double Direct, double Indirect) {
    if (!Only.contains(Cause))
      return;
    auto &Own = Costs[{Cause.Rank, Path}];
    Own.first += Direct;
    Own.second += Indirect;
  }

  /// What later waits have passed on to this one.
  double collect(const Wait &W) {
    const auto Own = Passed.find(W.Where);
    if (Own == Passed.end())
      return 0;
    double Sum = 0;
    for (Debt &Each : Own->second) {
      const Time Overlap = std::clamp(W.Ready, Each.From, Each.To) -
                           std::clamp(W.Begin, Each.From, Each.To);
      const Time Part = std::min(Each.Left, Overlap);
      Each.Left -= Part;
      Sum += Each.PerNanosecond * static_cast<double>(Part);
    }
    std::erase_if(Own->second, [](const Debt &Each) { return !Each.Left; });
    return Sum;
  }

  void chargeBackwards(const Batch &Of) {
    std::vector<Wait> Waits;
    std::vector<Term> Delays;
    Of.Waits.forEach([&](const Wait &Each) { Waits.push_back(Each); });
    Of.Delays.forEach([&](const Term &Each) { Delays.push_back(Each); });
    for (; !Waits.empty(); Waits.pop_back()) {
      const Wait &W = Waits.back();
      const auto Direct = static_cast<double>(W.Ready - W.Begin);
      const double Indirect = collect(W);
      double Sum = 0;
      for (const Term &Each : std::span(Delays).last(W.PathCount))
        Sum += static_cast<double>(Each.Spent);
      if (!W.PathCount)
        charge(W.Cause, 0, Direct, Indirect);
      for (const Term &Each : std::span(Delays).last(W.PathCount)) {
        const double Share = static_cast<double>(Each.Spent) / Sum,
                     Both = Share * (Direct + Indirect);
        if (Each.Path == CommonPaths::Waiting)
          Passed[W.Cause].push_back({W.Since, W.Ready,
                                     Both / static_cast<double>(W.CauseWaited),
                                     W.CauseWaited});
        else
          charge(W.Cause, Each.Path, Share * Direct, Share * Indirect);
      }
      Delays.resize(Delays.size() - W.PathCount);
    }
  }

  /// OpenMP's workers wait for whatever the main thread does between regions.
  void chargeIdleThreads() {
    for (uint32_t Rank = 0; Rank < Graph.Ranks.size(); ++Rank) {
      const RankGraph &Of = Graph.Ranks[Rank];
      const RankWork &Own = Work.Ranks[Rank];
      for (uint32_t Node = 0; Node < Of.SerialTimes.size(); ++Node) {
        const Time Idle = Of.SerialTimes[Node] * (Of.LargestTeam - 1);
        Into.Waited += Idle;
        Own.forEachPath(0, Own.stretchOf(0, None, Node),
                        [&](uint32_t Path, double Share) {
                          charge({Rank, 0}, Paths.of(Rank, Path),
                                 Share * static_cast<double>(Idle), 0);
                        });
      }
    }
  }

  const Selection &Only;
  const DependencyGraph &Graph;
  const WorkLog &Work;
  const CommonPaths Paths;
  Delays &Into;
  /// In the order of their ends.
  Spool<Wait> Numbered;
  Sorter<Interval> WaitTimes, Compared;
  Sorter<Term> Terms;
  std::vector<Batch> Batches;
  std::map<Location, std::vector<Debt>> Passed;
  /// By rank and common path: the direct cost, and the indirect.
  std::map<std::pair<uint32_t, uint32_t>, std::pair<double, double>> Costs;
};

} // namespace

Results::Finisher Delays::plan(Results &Found, Delays &Into) {
  Found.want<WaitStates, WorkLog>();
  return [&] {
    Into.Run = Found.get<DependencyGraph>().Run;
    DelayCharger(Found, Into).chargeAll(Found.get<WaitStates>());
  };
}

} // namespace instr
