// The `iterations` view: the time of each step, its trend, and the outliers.
#include "analysis/views/Iterations.h"

#include "analysis/base/Statistics.h"
#include "analysis/views/NameMatch.h"
#include "analysis/views/Views.h"

#include <cmath>
#include <numeric>

namespace instr {

namespace {

/// Makes a standard deviation of a median absolute deviation.
constexpr double DeviationsPerMad = 1.4826;

class StepSeries {
public:
  explicit StepSeries(const Steps &Of) : Times(Of.count()), Usual(Of.count()) {
    for (size_t I = 0; I < Times.size(); ++I)
      Times[I] = seconds(Of.lengthOf(I));
    // The neighbours say what is usual, so that a trend makes no outliers.
    constexpr size_t Window = 21;
    const size_t Size = std::min(Window, Times.size());
    std::vector<double> Deviations;
    for (size_t I = 0; I < Times.size(); ++I) {
      const size_t First =
          std::min(I - std::min(I, Size / 2), Times.size() - Size);
      Usual[I] = median(First, First + Size);
      Deviations.push_back(std::abs(Times[I] - Usual[I]));
    }
    Noise = Times.empty() ? 0 : DeviationsPerMad * medianOf(Deviations);
  }

  double median(size_t First, size_t End) const {
    return medianOf({Times.data() + First, Times.data() + End});
  }
  double excessOf(size_t Step) const { return Times[Step] - Usual[Step]; }
  bool isOutlier(size_t Step) const {
    constexpr double LeastDeviations = 6, LeastShare = 0.25;
    // Any interrupt takes as long.
    constexpr double LeastSeconds = 10e-6;
    return excessOf(Step) > std::max({LeastDeviations * Noise,
                                      LeastShare * Usual[Step], LeastSeconds});
  }
  /// The nearest few that are no outliers.
  std::vector<size_t> usualNear(size_t Step) const {
    constexpr size_t Enough = 6, Farthest = 20;
    std::vector<size_t> Near;
    for (size_t By = 1; By <= Farthest && Near.size() < Enough; ++By)
      for (const size_t At : {Step - By, Step + By})
        if (At < Times.size() && !isOutlier(At))
          Near.push_back(At);
    return Near;
  }
  /// Up to a thousand from that range, evenly spread and without outliers.
  std::vector<size_t> usualIn(size_t First, size_t End) const {
    std::vector<size_t> Some;
    for (size_t At = First; At < End; At += 1 + (End - First) / 1000)
      if (!isOutlier(At))
        Some.push_back(At);
    return Some;
  }

  std::vector<double> Times, Usual;
  double Noise = 0;
};

/// A line through the medians of the first and the last third.
struct StepTrend {
  explicit StepTrend(const StepSeries &Of) : Third(Of.Times.size() / 3) {
    const size_t Count = Of.Times.size();
    if (!Third)
      return;
    Early = Of.median(0, Third);
    Late = Of.median(Count - Third, Count);
    Slope = (Late - Early) / static_cast<double>(Count - Third);
    constexpr double LeastShare = 0.1, LeastErrors = 5;
    IsClear =
        isKnown() && std::abs(Late - Early) >
                         std::max(LeastShare * std::min(Early, Late),
                                  LeastErrors * Of.Noise /
                                      std::sqrt(static_cast<double>(Third)));
  }

  /// A median of fewer than three says too little.
  bool isKnown() const { return Third >= 3; }

  size_t Third;
  double Early = 0, Late = 0, Slope = 0;
  bool IsClear = false;
};

std::string causeName(const Trace &T, const SlowSteps &Case) {
  return Case.Region == NoRegion ? "(outside every function)"
                                 : T.Regions[Case.Region].Name;
}

std::vector<Fact> phaseFacts(const Results &Found, const Phases &Of) {
  const double StartUp = seconds(Of.LoopBegin - Found.Asked.From),
               Steady = seconds(Of.LoopEnd - Of.LoopBegin),
               Shutdown =
                   seconds(std::max(Found.Asked.clip(Of.Run.End), Of.LoopEnd) -
                           Of.LoopEnd);
  return {{{"startup_s", ""}, StartUp},
          {{"steady_s", ""}, Steady},
          {{"shutdown_s", ""}, Shutdown},
          {{"", "Phases"},
           fmt::format("start-up {}, steady state {} ({} steps), shutdown {}",
                       formatSeconds(StartUp), formatSeconds(Steady),
                       formatCount(Of.StepCount), formatSeconds(Shutdown))}};
}

/// Events of a part of the run do not say where its loop begins or ends, and
/// neither does a part that is selected.
bool isWholeRun(const Results &Found, const Coverage &Run) {
  return !Found.Kept.From && Found.Kept.To >= Run.End &&
         std::ranges::all_of(
             Run.Processes, [](const Process *P) { return P->Kept.isWhole(); });
}

std::vector<Fact> describeLoop(const Trace &T, const Steps &All,
                               const StepSeries &Series) {
  const LoopCandidate &Loop = *All.Loops.begin()->second;
  const std::string First = T.regionOf(Loop.First).Name,
                    In = Loop.In == NoSite ? T.Sites[Loop.First].Caller
                                           : T.regionOf(Loop.In).Name;
  // In prebuilt code, the loop may be in any caller of that function.
  const char *Label = Loop.In == NoSite ? "Begins in" : "Loop in";
  return {{{"steps", "Steps", Unit::Count}, uint64_t{All.count()}},
          {{"loop_function", In.empty() ? "" : Label, Unit::Name}, In},
          {{"step_function", "First call", Unit::Name}, First},
          {{"median_s", "Median step", Unit::Seconds},
           Series.median(0, All.count())},
          {{"mean_s", "", Unit::Seconds}, averageOf(Series.Times)}};
}

std::vector<Fact> describeTrend(const Trace &T, const StepTrend &Trend,
                                const SlowSteps *Cause) {
  const char *Direction = !Trend.isKnown()  ? "unknown"
                          : !Trend.IsClear  ? "steady"
                          : Trend.Slope > 0 ? "slower"
                                            : "faster";
  return {
      {{"trend", ""}, Direction},
      {{"trend_s", "", Unit::Change}, Trend.Slope},
      {{"trend_function", ""}, Cause ? Cell(causeName(T, *Cause)) : Cell()},
      {{"trend_rank", ""}, Cause ? Cell(uint64_t{Cause->Rank}) : Cell()},
      {{"", "Trend"},
       !Cause ? Direction
              : fmt::format("{}, from {} in the first third to {} in the last",
                            Direction, formatSeconds(Trend.Early),
                            formatSeconds(Trend.Late))},
      {{"", Cause ? "Mostly in" : ""},
       !Cause
           ? ""
           : fmt::format("{} on rank {}", shortenName(causeName(T, *Cause), 48),
                         Cause->Rank)}};
}

/// The steps in at most `Most` rows.
Table rangesTable(const Steps &All, const StepSeries &Series, size_t Most) {
  Table Out{"",
            "Time per step",
            {{"", "steps"},
             {"first", "", Unit::Number},
             {"count", "", Unit::Count},
             {"start_s", "from", Unit::Seconds},
             {"end_s", "", Unit::Seconds},
             {"median_s", "median", Unit::Seconds},
             {"", "", Unit::Bar},
             {"min_s", "shortest", Unit::Seconds, 1},
             {"max_s", "longest", Unit::Seconds},
             {"outliers", "outliers", Unit::Count, 2}},
            {}};
  const size_t Size = (All.count() + Most - 1) / Most;
  double Tallest = 0;
  for (size_t First = 0; First < All.count(); First += Size) {
    const size_t End = std::min(First + Size, All.count());
    const auto [Least, Longest] = std::minmax_element(
        Series.Times.data() + First, Series.Times.data() + End);
    uint64_t Outliers = 0;
    for (size_t At = First; At < End; ++At)
      Outliers += Series.isOutlier(At);
    const double Median = Series.median(First, End);
    Tallest = std::max(Tallest, Median);
    Out.Rows.push_back(
        {{End - First == 1 ? std::to_string(First)
                           : fmt::format("{}-{}", First, End - 1),
          uint64_t{First}, uint64_t{End - First}, seconds(All.Edges[First]),
          seconds(All.Edges[End]), Median, Median, *Least, *Longest,
          Outliers}});
  }
  for (Row &Each : Out.Rows)
    std::get<double>(Each.Cells[Out.find("median_s") + 1]) /=
        Tallest > 0 ? Tallest : 1;
  return Out;
}

/// `Outliers` are the worst first.
void addStepTables(Report &R, const Trace &T, const Steps &All,
                   const StepSeries &Series,
                   std::span<const SlowSteps> Outliers, size_t Top) {
  Table Every{"rows",
              "Steps",
              {{"index", "step", Unit::Number},
               {"start_s", "at", Unit::Seconds},
               {"time_s", "time", Unit::Seconds},
               {"usual_s", "usual", Unit::Seconds},
               {"outlier", ""},
               {"function", "slow in", Unit::Name},
               {"rank", "rank", Unit::Number},
               {"excess_s", "by", Unit::Change}},
              {},
              false};
  const auto RowOf = [&](size_t Step, const SlowSteps *Cause) {
    return Row{{uint64_t{Step}, seconds(All.Edges[Step]), Series.Times[Step],
                Series.Usual[Step], Cause != nullptr,
                Cause ? Cell(causeName(T, *Cause)) : Cell(),
                Cause ? Cell(uint64_t{Cause->Rank}) : Cell(),
                Cause ? Cell(seconds(Cause->Excess)) : Cell()}};
  };
  Table Worst{"outliers", "Outliers, worst first", Every.Columns, {}};
  for (size_t Step = 0; Step < std::min(All.count(), Top); ++Step)
    Every.Rows.push_back(RowOf(Step, nullptr));
  for (const SlowSteps &Each : Outliers) {
    const size_t Step = Each.Slow[0];
    Worst.Rows.push_back(RowOf(Step, &Each));
    if (Step < Every.Rows.size())
      Every.Rows[Step] = Worst.Rows.back();
  }
  keepTop(R, Worst, Top);
  constexpr size_t RangesInText = 10, RangesInChart = 500;
  Table Chart = rangesTable(All, Series, RangesInChart);
  Chart.Key = "ranges";
  Chart.InText = false;
  R.Tables.push_back(std::move(Every));
  R.Tables.push_back(rangesTable(All, Series, RangesInText));
  R.Tables.push_back(std::move(Worst));
  R.Tables.push_back(std::move(Chart));
}

void noteRanksLeftOut(Report &R, const Steps &All, const Coverage &Run) {
  std::vector<uint32_t> Others;
  for (const Process *P : Run.Processes)
    if (!P->IsHelper && !All.Loops.contains(P->Rank))
      Others.push_back(P->Rank);
  if (!Others.empty())
    R.Notes.push_back(fmt::format(
        "No loop of as many steps was found on {}, which these times and "
        "causes leave out; --rank looks for one there.",
        describeRanks(Others)));
}

/// The outliers, worst first; and last the trend's case, if it is clear.
std::vector<SlowSteps> casesOf(const StepSeries &Series,
                               const StepTrend &Trend) {
  const size_t Count = Series.Times.size();
  std::vector<SlowSteps> Cases;
  for (size_t Step = 0; Step < Count; ++Step)
    if (Series.isOutlier(Step))
      Cases.push_back({{Step}, Series.usualNear(Step)});
  std::ranges::sort(Cases, {}, [&](const SlowSteps &Each) {
    return std::pair(-Series.excessOf(Each.Slow[0]), Each.Slow[0]);
  });
  if (Trend.IsClear) {
    SlowSteps &Own = Cases.emplace_back();
    Own.Slow = Series.usualIn(Count - Trend.Third, Count);
    Own.Usual = Series.usualIn(0, Trend.Third);
    if (Trend.Slope < 0)
      std::swap(Own.Slow, Own.Usual);
  }
  return Cases;
}

PerRegion<bool> stepRegions(const Trace &T, const std::string &Name) {
  PerRegion<bool> Named(T.Regions.size());
  for (const RegionRef Id :
       regionsLike(T, oneRegionCalled(T, Name,
                                      PerRegion<bool>(T.Regions.size(), true))))
    Named[Id] = true;
  return Named;
}

} // namespace

std::vector<Fact> describePhases(Results &Found) {
  // Fewer calls in a row are as likely not to be steps at all.
  constexpr uint64_t FewestInSummary = 10;
  const auto &Of = Found.get<Phases>();
  if (Of.StepCount < FewestInSummary || !isWholeRun(Found, Of.Run))
    return {};
  std::vector<Fact> Facts = phaseFacts(Found, Of);
  Facts.push_back({{"steps", ""}, Of.StepCount});
  return Facts;
}

Report iterationsView(Results &Found, const ViewRequest &Request,
                      Coverage &Run) {
  const Trace &T = Found.T;
  const bool IsNamed = !Request.Function.empty();
  const PerRegion<bool> Named =
      IsNamed ? stepRegions(T, Request.Function) : PerRegion<bool>();
  StepCalls OfNamed;
  Found.want<DependencyGraph>();
  if (IsNamed)
    StepCalls::planFor(Found, Named, OfNamed);
  const StepCalls &Calls = IsNamed ? OfNamed : Found.get<StepCalls>();
  const auto &Graph = Found.get<DependencyGraph>();
  Found.runPass();
  Run = Calls.Run;
  const Steps All = findSteps(Calls);
  Report R;
  const StepSeries Series(All);
  if (!All.count()) {
    addStepTables(R, T, All, Series, {}, Request.Top);
    R.Notes.push_back(
        IsNamed
            ? fmt::format("No call of '{}' was recorded here.",
                          Request.Function)
            : fmt::format("No time-step loop was found: no main thread "
                          "repeats a recorded call from {} to {} times over "
                          "much of the run. --function names the function "
                          "or region that is a step.",
                          FewestSteps, formatCount(MostSteps)));
    return R;
  }
  const StepTrend Trend(Series);
  std::vector<SlowSteps> Cases = casesOf(Series, Trend);
  explainSlowSteps(T, Graph, All, Cases);
  const auto Outliers = std::span(Cases).first(Cases.size() - Trend.IsClear);
  double Lost = 0;
  for (const SlowSteps &Each : Outliers)
    Lost += Series.excessOf(Each.Slow[0]);

  R.Facts = describeLoop(T, All, Series);
  std::ranges::move(
      describeTrend(T, Trend, Trend.IsClear ? &Cases.back() : nullptr),
      std::back_inserter(R.Facts));
  R.Facts.insert(R.Facts.end(),
                 {{{"outliers", ""}, uint64_t{Outliers.size()}},
                  {{"outliers_s", ""}, Lost},
                  {{"", "Outliers"},
                   Outliers.empty() ? "none"
                                    : fmt::format("{}, which add {}",
                                                  formatCount(Outliers.size()),
                                                  formatSeconds(Lost))}});
  if (isWholeRun(Found, Run) && !All.endsUnseen() && All.count() < MostSteps)
    std::ranges::move(phaseFacts(Found, {All.count(), All.Edges.front(),
                                         All.Edges.back(), Run}),
                      std::back_inserter(R.Facts));
  addStepTables(R, T, All, Series, Outliers, Request.Top);
  noteRanksLeftOut(R, All, Run);
  if (All.endsUnseen())
    R.Notes.emplace_back(
        "The steps' calls were switched off, so only the first steps are here; "
        "`instr run --functions all` records them all.");
  if (All.count() == MostSteps)
    R.Notes.push_back(fmt::format("Only the first {} steps are taken; --from "
                                  "selects later ones.",
                                  formatCount(MostSteps)));
  return R;
}

} // namespace instr
