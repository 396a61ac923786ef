#include "analysis/views/WhatIf.h"

#include "analysis/base/AnalysisRanks.h"
#include "analysis/base/Error.h"
#include "analysis/model/Names.h"
#include "analysis/passes/WaitStates.h"
#include "analysis/passes/WorkLog.h"
#include "analysis/passes/prediction/Prediction.h"
#include "analysis/views/NameMatch.h"

#include <cmath>
#include <fmt/format.h>

namespace instr {

namespace {

/// What the run has that a scenario can change, on the selected ranks.
class Changeable {
public:
  explicit Changeable(Results &Found)
      : Regions(Found.T.Regions.size()), T(Found.T), Only(Found.Kept),
        Graph(Found.get<DependencyGraph>()) {
    for (const Process &P : T.Processes)
      addTimes(Graph.Ranks[P.Rank], Found.get<WorkLog>().Ranks[P.Rank],
               Only.Ranks.contains(P.Rank));
    findDetached();
    std::map<std::pair<uint32_t, uint32_t>, std::map<uint32_t, Time>> ByPath;
    Found.get<WaitStates>().Waits.forEach([&](const Dependency &W) {
      if (W.Kind == WaitKind::LockContention &&
          Only.Ranks.contains(W.Where.Rank))
        ByPath[{W.Where.Rank, W.Object}][W.Path] +=
            Only.clip(W.Ready) - Only.clip(W.Begin);
    });
    for (const auto &[Id, Paths] : ByPath) {
      Lock &Own =
          Locks[Id.second ? nameOfLock(T, Id.first, Id.second) : "ordered"];
      Own.Ids.insert(Id);
      for (const auto &[Path, Spent] : Paths) {
        Own.Waited += Spent;
        for (const SiteRef Each : Graph.Ranks[Id.first].sitesOn(Path))
          Own.WaitedIn.insert(T.Sites[Each].Region);
      }
    }
  }

  struct RegionTime {
    /// On any rank, selected or not: it has some time, or its callees have.
    bool HasRun = false;
    /// The call tree has a construct below it; or it has constructs, and the
    /// tree has none of them below it, since it is not recorded.
    bool IsAboveConstruct = false, IsDetached = false;
    /// Its work without its callees and with them; and the most of the first
    /// that one thread has.
    Time Own = 0, Total = 0, MostOwn = 0;
  };
  PerRegion<RegionTime> Regions;
  struct Lock {
    std::set<std::pair<uint32_t, uint32_t>> Ids;
    std::set<RegionRef> WaitedIn;
    Time Waited = 0;
  };
  /// By name.
  std::map<std::string, Lock> Locks;

private:
  void findDetached() {
    std::set<std::string> Enclosing;
    for (RegionRef Id{}; Id < T.Regions.size(); ++Id)
      if (Regions[Id].HasRun && !T.Regions[Id].Function.empty())
        Enclosing.insert(plainName(T.Regions[Id].Function));
    for (RegionRef Id{}; Id < T.Regions.size() && !Enclosing.empty(); ++Id)
      if (!Regions[Id].IsAboveConstruct &&
          T.Regions[Id].Role == abi::Role::Function &&
          Enclosing.contains(plainName(T.Regions[Id].Name)))
        Regions[Id].HasRun = Regions[Id].IsDetached = true;
  }

  void addTimes(const RankGraph &Of, const RankWork &Work, bool IsSelected) {
    for (const LocationWork &Thread : Work.Locations) {
      std::map<RegionRef, Time> Own;
      for (const auto &[Path, Spent] : Thread.Totals) {
        if (!Path || Path == Work.resting())
          continue;
        const Region &Leaf = T.regionOf(Of.Paths[Path].Site);
        const bool IsWork =
            IsSelected &&
            (categoryOf(Leaf) == Category::Compute ||
             categoryOf(Leaf) == Category::Io ||
             Leaf.Role == abi::Role::Sleep || Leaf.Role == abi::Role::Kernel);
        RegionRef Owner = NoRegion;
        std::set<RegionRef> OnPath;
        for (const SiteRef Each : Of.sitesOn(Path)) {
          OnPath.insert(T.Sites[Each].Region);
          Owner = ownsItsTime(T, T.Sites[Each]) ? T.Sites[Each].Region : Owner;
        }
        for (const RegionRef Each : OnPath) {
          Regions[Each].HasRun = true;
          Regions[Each].IsAboveConstruct |= Leaf.IsConstruct;
          Regions[Each].Total += IsWork ? Spent : 0;
        }
        if (IsWork && Owner != NoRegion &&
            T.Regions[Owner].Paradigm != abi::Paradigm::Mpi)
          Own[Owner] += Spent;
      }
      for (const auto &[Id, Spent] : Own) {
        Regions[Id].Own += Spent;
        Regions[Id].MostOwn = std::max(Regions[Id].MostOwn, Spent);
      }
    }
  }

  const Trace &T;
  const Selection &Only;
  const DependencyGraph &Graph;
};

/// A scenario, in words and as options.
struct NamedScenario {
  Scenario Is;
  std::vector<std::string> Phrases, Options, Notes;
  /// The last that it changes.
  RegionRef Changed = NoRegion;
};

class ScenarioMaker {
public:
  explicit ScenarioMaker(Results &Found)
      : Has(Found), T(Found.T), Only(Found.Asked), HasRun(T.Regions.size()) {
    for (RegionRef Id{}; Id < T.Regions.size(); ++Id)
      HasRun[Id] = Has.Regions[Id].HasRun;
  }

  NamedScenario resolve(const AskedScenario &Asked) const {
    NamedScenario Out;
    for (const AskedScenario::Named &Each : Asked.Speedups)
      addSpeedup(Out, oneRegionCalled(T, Each.Name, HasRun), Each.Ranks,
                 Each.Factor);
    for (const AskedScenario::Named &Each : Asked.Balances)
      addBalance(Out, oneRegionCalled(T, Each.Name, HasRun), Each.Ranks);
    if (Asked.Over)
      addNetwork(Out, *Asked.Over);
    for (const std::string &Name : Asked.Locks)
      for (const std::string &Each : locksCalled(Name))
        addLock(Out, Each);
    return Out;
  }

  std::vector<NamedScenario> suggest() const {
    constexpr size_t MostFunctions = 12, MostLocks = 4;
    constexpr double Factor = 2;
    std::map<RegionRef, Time> Hot;
    // A function whose callees do nearly all its work is not the one to name.
    for (RegionRef Id{}; Id < T.Regions.size(); ++Id)
      if (const auto &Of = Has.Regions[Id]; Of.Own > Of.Total / 4)
        Hot[Id] = Of.MostOwn;
    const bool IsParallel =
        T.Processes.size() > 1 ||
        std::ranges::any_of(
            T.Processes, [](const Process &P) { return P.Threads.size() > 1; });
    std::vector<NamedScenario> All;
    size_t Count = 0;
    for (const auto &[Id, Spent] : heaviestFirst(Hot, std::identity()))
      if (Count++ < MostFunctions) {
        addSpeedup(All.emplace_back(), Id, {}, Factor);
        if (IsParallel)
          addBalance(All.emplace_back(), Id, {});
      }
    if (T.MpiRanks > 1 && Only.Ranks.Ranges.empty())
      addNetwork(All.emplace_back(), {});
    Count = 0;
    for (const auto &[Name, Of] :
         heaviestFirst(Has.Locks, &Changeable::Lock::Waited))
      if (Count++ < MostLocks)
        addLock(All.emplace_back(), Name);
    return All;
  }

private:
  /// Returns its name, and how its ranks read.
  std::pair<std::string, std::string> addChange(NamedScenario &To, RegionRef Id,
                                                const NumberSet &Ranks) const {
    Selection Chosen;
    Chosen.Ranks = Ranks;
    Chosen.checkAgainst(T);
    Code &New = To.Is.Changes.emplace_back().Of;
    New.Regions = regionsLike(T, Id);
    New.Ranks = Ranks.Ranges.empty() ? Only.Ranks : Ranks;
    To.Changed = Id;
    if (Has.Regions[Id].IsDetached)
      To.Notes.push_back(fmt::format(
          "{} is inlined or not recorded. The constructs that are written in "
          "it are changed, "
          "but not those of the functions that it calls; name those too.",
          plainName(T.Regions[Id].Name)));
    return {uniqueName(T, Id, HasRun), New.Ranks.text()};
  }
  static std::string onRanks(const std::string &Ranks) {
    return Ranks.empty()
               ? ""
               : fmt::format(" on rank{} {}",
                             Ranks.find_first_of(",-") == Ranks.npos ? "" : "s",
                             Ranks);
  }

  void addSpeedup(NamedScenario &To, RegionRef Id, const NumberSet &Ranks,
                  double Factor) const {
    const auto [Name, On] = addChange(To, Id, Ranks);
    To.Is.Changes.back().Scale = 1 / Factor;
    To.Is.Changes.back().Of.Only = Code::Part::WorkWithOpenMP;
    To.Phrases.push_back(fmt::format("{} {}{}", shortenName(Name, NameWidth),
                                     std::isinf(Factor)
                                         ? "in no time"
                                         : fmt::format("{:g}x as fast", Factor),
                                     onRanks(On)));
    To.Options.insert(To.Options.end(),
                      {"--speedup", fmt::format("{}={:g}{}{}", Name, Factor,
                                                On.empty() ? "" : "@", On)});
  }

  void addBalance(NamedScenario &To, RegionRef Id,
                  const NumberSet &Ranks) const {
    const auto [Name, On] = addChange(To, Id, Ranks);
    To.Is.Changes.back().BalancesRanks = T.Processes.size() > 1;
    To.Is.Changes.back().BalancesThreads = true;
    To.Phrases.push_back(fmt::format(
        "{} balanced{}", shortenName(Name, NameWidth), onRanks(On)));
    To.Options.insert(To.Options.end(), {"--balance", Name});
    if (!On.empty())
      To.Options.insert(To.Options.end(), {"--rank", On});
  }

  void addNetwork(NamedScenario &To, const Network &Over) const {
    if (!T.MpiRanks)
      throw Error("the run has no MPI, so --network has nothing to change");
    To.Is.Over = Over;
    const bool IsIdeal = !Over.Latency && !Over.Bandwidth;
    To.Phrases.push_back(IsIdeal
                             ? "an ideal network"
                             : fmt::format("a network of {} and {}/s",
                                           formatSeconds(seconds(Over.Latency)),
                                           formatBytes(Over.Bandwidth)));
    To.Options.insert(
        To.Options.end(),
        {"--network",
         IsIdeal ? "ideal"
                 : fmt::format("{}ns,{}", Over.Latency, Over.Bandwidth)});
  }

  void addLock(NamedScenario &To, const std::string &Name) const {
    const auto &Ids = Has.Locks.at(Name).Ids;
    To.Is.FreeLocks.insert(Ids.begin(), Ids.end());
    To.Phrases.push_back(Name + " uncontended");
    To.Options.insert(To.Options.end(), {"--uncontended", Name});
  }

  /// The lock of that name; or else all that are waited for in that function.
  std::vector<std::string> locksCalled(std::string Name) const {
    Name.erase(Name.find_last_not_of(' ') + 1);
    Name.erase(0, Name.find_first_not_of(' '));
    if (Has.Locks.empty())
      throw Error("no thread has waited for a lock, so --uncontended has "
                  "nothing to change");
    if (Has.Locks.contains(Name))
      return {Name};
    const PerRegion<bool> Named = regionsCalled(T, Name);
    std::vector<std::string> Known, Chosen;
    for (const auto &[Each, Of] : Has.Locks) {
      Known.push_back(Each);
      if (Each == "critical(" + Name + ")" ||
          std::ranges::any_of(Of.WaitedIn,
                              [&](RegionRef Id) { return Named[Id]; }))
        Chosen.push_back(Each);
    }
    if (Chosen.empty())
      throw Error("no thread has waited for a lock '{}', or for one in a "
                  "function of that name; the nearest locks are {}",
                  Name, listNearest(Name, Known));
    return Chosen;
  }

  static constexpr size_t NameWidth = 60;
  const Changeable Has;
  const Trace &T;
  const Selection &Only;
  PerRegion<bool> HasRun;
};

struct Outcomes {
  static constexpr const char *CacheName = "whatif";
  /// Of the changes that `ScenarioMaker` suggests.
  static Results::Finisher plan(Results &Found, Outcomes &Into);

  struct Outcome {
    std::string Scenario, Options;
    /// In seconds.
    double Saving;
    RegionRef Changed;
  };
  std::vector<Outcome> Rows;
  std::vector<std::string> Notes;
  /// That of a replay which changes nothing.
  double Error = 0;
  Coverage Run;
};

/// Null asks for suggestions.
void predictOutcomes(Results &Found, const AskedScenario *Asked,
                     Outcomes &Into) {
  Into.Run = Found.get<DependencyGraph>().Run;
  if (!AnalysisRanks::isRoot() || !Into.Run.unrecordedApis(Found.T).empty())
    return;
  const ScenarioMaker Maker(Found);
  const std::vector<NamedScenario> All =
      Asked ? std::vector{Maker.resolve(*Asked)} : Maker.suggest();
  std::vector<Scenario> Scenarios{{}};
  for (const NamedScenario &Each : All)
    Scenarios.push_back(Each.Is);
  const std::vector<double> Savings = predictSavings(Found, Scenarios);
  Into.Error = Savings[0] / 1e9;
  // Less is within the noise of any run.
  const double Least = static_cast<double>(Into.Run.End) / 1000;
  for (size_t I = 0; I < All.size(); ++I)
    if (Asked || Savings[I + 1] > Least)
      Into.Rows.push_back({fmt::format("{}", fmt::join(All[I].Phrases, ", ")),
                           quoteForShell(All[I].Options), Savings[I + 1] / 1e9,
                           All[I].Changed});
  if (Asked)
    Into.Notes = All[0].Notes;
  std::ranges::sort(Into.Rows, [](const auto &A, const auto &B) {
    return std::tie(B.Saving, A.Scenario) < std::tie(A.Saving, B.Scenario);
  });
}

Results::Finisher Outcomes::plan(Results &Found, Outcomes &Into) {
  wantPrediction(Found);
  return [&] { predictOutcomes(Found, nullptr, Into); };
}

void noteAssumptions(Report &R, const Trace &T, const AskedScenario *Asked) {
  const auto Has = [&](abi::Role Role) {
    return std::ranges::count(T.Regions, Role, &Region::Role);
  };
  std::vector<std::string> Kept;
  if (T.MpiRanks)
    Kept.emplace_back("which message each wildcard receive matches");
  if (Has(abi::Role::Task) || Has(abi::Role::Loop))
    Kept.emplace_back("the schedule of tasks and loop chunks");
  if (Has(abi::Role::LockWait))
    Kept.emplace_back("the order in which locks are taken");
  Kept.emplace_back("the speed of all other code");
  R.Notes.push_back(
      fmt::format("Assumed to stay as recorded: {}.", fmt::join(Kept, "; ")));
  if (!T.Points.empty())
    R.Notes.emplace_back(
        "A function that only samples have seen gets their share of each call "
        "of its recorded caller.");
  if (Asked && Asked->Over)
    R.Notes.emplace_back(
        "On that network, MPI takes no time of its own, and moves data outside "
        "its calls too. Only a rank's own sends share its bandwidth.");
}

void noteFolding(Report &R, const Results &Found, Time End) {
  const auto LengthOf = [&](const Selection &Of) {
    return Of.clip(End) - Of.From;
  };
  const Time Kept = LengthOf(Found.Kept), Asked = LengthOf(Found.Asked);
  if (Kept >= Asked)
    return;
  R.Notes.push_back(
      Kept ? fmt::format(
                 "Only the {} whose events are kept are changed, and not what "
                 "was folded into totals. "
                 "If the rest is alike, it all gains {:.1f} times as much.",
                 formatSeconds(seconds(Kept)), shareOf(Asked, Kept))
           : "No events are kept, so nothing can be predicted; record with a "
             "larger --max-size.");
}

/// A folded run lasts longer than its events.
Time lengthOfRun(Results &Found, const Coverage &OfEvents) {
  Time End = OfEvents.End;
  for (const Process &P : Found.T.Processes)
    End = std::max(End, P.RunEnd);
  return usesTotals(Found.T, Found.Asked)
             ? std::max(End, Found.get<Profile>().Run.End)
             : End;
}

Report whatIfReport(Results &Found, const ViewRequest &Request, Coverage &Run) {
  const AskedScenario *Asked = Request.WhatIf;
  Outcomes Own;
  if (usesTotals(Found.T, Found.Asked))
    Found.want<Profile>();
  if (Asked) {
    wantPrediction(Found);
    predictOutcomes(Found, Asked, Own);
  }
  const Outcomes &Of = Asked ? Own : Found.get<Outcomes>();
  Run = Of.Run;
  const Time End = lengthOfRun(Found, Run);
  const double Measured = seconds(End);
  const bool HasConstructs =
      std::ranges::any_of(Found.T.Regions, &Region::IsConstruct);
  Table Out{"rows",
            Asked ? "Prediction" : "Changes, by their predicted gain",
            {{"scenario", "what if", Unit::Name},
             {"measured_s", "", Unit::Seconds},
             {"predicted_s", "run time", Unit::Seconds},
             {"saving_s", Asked ? "" : "saves", Unit::Seconds},
             {"", Asked ? "change" : "", Unit::Change},
             {"share", Asked ? "" : "of the run", Unit::Share},
             {"", "", Unit::Bar, 2},
             {"speedup", "speed-up", Unit::Ratio, 3},
             {"", Asked || !HasConstructs ? "" : "in", Unit::Text, 1},
             {"options", ""},
             {"name", ""},
             {"file", ""},
             {"line", "", Unit::Number}},
            {}};
  for (const auto &[Scenario, Options, Saving, Changed] : Of.Rows) {
    const Region In = Changed == NoRegion ? Region() : Found.T.Regions[Changed];
    const double Predicted = Measured - Saving,
                 Share = Measured > 0 ? Saving / Measured : 0;
    Out.Rows.push_back({{Scenario, Measured, Predicted, Saving, -Saving, Share,
                         std::max(Share, 0.0),
                         Predicted > 0 ? Cell(Measured / Predicted) : Cell(),
                         shortenName(plainName(In.Function), 32), Options,
                         In.Name, In.File, lineCell(In.Line)}});
  }
  Report R;
  R.Notes = Of.Notes;
  R.Facts = {{{"measured_s", "Measured", Unit::Seconds}, Measured},
             {{"replayed_s", "", Unit::Seconds}, Measured - Of.Error}};
  if (!Asked && !Of.Rows.empty())
    R.Hint = "Try your own, such as: instr whatif " + Of.Rows[0].Options;
  else if (Of.Rows.empty() && Found.Kept.From < Found.Kept.To &&
           Run.unrecordedApis(Found.T).empty())
    R.Notes.emplace_back("No single change would shorten the run.");
  keepTop(R, R.Tables.emplace_back(std::move(Out)), Request.Top);
  noteFolding(R, Found, End);
  noteAssumptions(R, Found.T, Asked);
  return R;
}

} // namespace

void wantSuggestions(Results &Found) { Found.want<Outcomes>(); }

const View WhatIfView{"whatif", "", 15, whatIfReport};

} // namespace instr
