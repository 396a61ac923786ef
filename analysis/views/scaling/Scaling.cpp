// The report of `instr scaling`.
#include "analysis/views/scaling/Scaling.h"

#include "analysis/base/Error.h"
#include "analysis/views/scaling/GrowthModel.h"

#include <cmath>
#include <fmt/format.h>

namespace instr {

namespace {

/// Three sizes fit a model, and the fourth tests it.
constexpr size_t FewestSizesForModels = 4;

/// A model of all sizes, and how one without the largest has done on that.
struct Forecast {
  std::string Model;
  double Predicted = 0, ForLeftOut = 0, OfLeftOut = 0;

  void add(const Forecast &More) {
    Predicted += More.Predicted;
    ForLeftOut += More.ForLeftOut;
    OfLeftOut += More.OfLeftOut;
  }
  Cell error() const {
    return OfLeftOut > 0 ? Cell(std::abs(ForLeftOut / OfLeftOut - 1)) : Cell();
  }
};

class SizeComparison {
public:
  explicit SizeComparison(const ScalingRequest &Request) : Asked(Request) {
    std::map<std::pair<uint64_t, uint64_t>, std::vector<const ScalingRun *>>
        BySize;
    for (const ScalingRun &Each : Asked.Runs)
      BySize[{Each.Threads, Each.Ranks}].push_back(&Each);
    // Of repeated runs the median counts, or the faster of the middle two.
    for (auto &[Size, Repeats] : BySize) {
      std::ranges::sort(Repeats, {}, &ScalingRun::Seconds);
      Runs.push_back(Repeats[(Repeats.size() - 1) / 2]);
      RepeatCounts.push_back(Repeats.size());
      if (Fastest.empty() || Fastest.back()->Threads != Size.first)
        Fastest.push_back(Runs.back());
      else if (Runs.back()->Seconds < Fastest.back()->Seconds)
        Fastest.back() = Runs.back();
    }
    if (Runs.size() < 2)
      throw Error("all these runs have {} with {}, so there is no scaling to "
                  "show; `instr diff` compares runs of one size",
                  counted(Runs[0]->Ranks, "rank"),
                  counted(Runs[0]->Threads, "thread"));
    Target = Asked.Predict ? Asked.Predict : 2 * Runs.back()->Threads;
  }

  Report build() {
    Out.View = "scaling";
    Out.Facts = {{{"scaling", "Scaling"}, Asked.IsWeak ? "weak" : "strong"}};
    addRuns();
    Table Functions{"functions",
                    "Functions, by the time that they lose against ideal "
                    "scaling; means over threads",
                    {{"name", "name", Unit::Name}},
                    {}};
    const bool KnowsWaits = std::ranges::all_of(
        Fastest, [](const ScalingRun *Run) { return Run->Useful > 0; });
    const Forecast Whole = addSeries<std::string>(
        Functions, &ScalingRun::Functions,
        KnowsWaits ? &ScalingRun::Waiting : nullptr,
        [](const std::string &Name) { return std::vector<Cell>{Name}; });
    Table Waits{"waitstates",
                "Waits, likewise",
                {{"kind", "kind"}, {"function", "function", Unit::Name}},
                {}};
    addSeries<std::pair<std::string, std::string>>(
        Waits, &ScalingRun::Waits, nullptr, [](const auto &Key) {
          return std::vector<Cell>{Key.first, Key.second};
        });
    if (hasModels())
      addForecast(Whole);
    addNotes();
    return std::move(Out);
  }

private:
  bool hasModels() const { return Fastest.size() >= FewestSizesForModels; }
  /// The threads of a run, over those of the first.
  double growthOf(const ScalingRun &Run) const {
    return shareOf(Run.Threads, Runs[0]->Threads);
  }
  /// What a time of the first run would be in that one, at best.
  double idealOf(double First, const ScalingRun &Run) const {
    return Asked.IsWeak ? First : First / growthOf(Run);
  }
  std::string sizeOf(const ScalingRun &Run) const {
    return Runs.size() == Fastest.size()
               ? fmt::format("p={}", Run.Threads)
               : fmt::format("{}x{:.3g}", Run.Ranks,
                             shareOf(Run.Threads, Run.Ranks));
  }

  void addRuns() {
    Table Sizes{"rows",
                "Runs",
                {{"trace", "trace", Unit::Name},
                 {"ranks", "ranks", Unit::Count},
                 {"threads", "threads", Unit::Count},
                 {"time_s", "time", Unit::Seconds},
                 {"speedup", Asked.IsWeak ? "scaled speed-up" : "speed-up",
                  Unit::Ratio},
                 {"efficiency", "efficiency", Unit::Share},
                 {"", "", Unit::Bar, 3},
                 {"runs", Runs.size() < Asked.Runs.size() ? "median of" : "",
                  Unit::Count, 2}},
                {}};
    Table Factors{"",
                  "POP factors, without starting and ending MPI",
                  {{"", "factor", Unit::Name}},
                  {}};
    for (size_t I = 0; I < Runs.size(); ++I) {
      const ScalingRun &Run = *Runs[I];
      const double Efficiency =
          Run.Seconds > 0 ? idealOf(Runs[0]->Seconds, Run) / Run.Seconds : 0;
      Sizes.Rows.push_back({{Run.Name, Run.Ranks, Run.Threads, Run.Seconds,
                             Efficiency * growthOf(Run), Efficiency,
                             std::min(Efficiency, 1.0), RepeatCounts[I]}});
      Factors.Columns.push_back({"", sizeOf(Run), Unit::Share});
    }
    constexpr std::pair<const char *, unsigned> Hierarchy[] = {
        {"global", 0},        {"parallel", 1},      {"load_balance", 2},
        {"communication", 2}, {"serialisation", 3}, {"transfer", 3},
        {"computation", 1}};
    for (const auto &[Key, Depth] : Hierarchy) {
      std::string Title = Key;
      std::ranges::replace(Title, '_', ' ');
      Sizes.Columns.push_back({Key, "", Unit::Share});
      Row Shown{{Title}, Depth};
      bool IsKnown = false;
      for (size_t I = 0; I < Runs.size(); ++I) {
        const std::optional<double> Value = factorOf(*Runs[I], Key);
        IsKnown |= Value.has_value();
        Shown.Cells.push_back(Value ? Cell(*Value) : Cell());
        Sizes.Rows[I].Cells.push_back(Shown.Cells.back());
      }
      if (IsKnown)
        Factors.Rows.push_back(std::move(Shown));
    }
    Out.Tables = {std::move(Sizes), std::move(Factors)};
  }

  std::optional<double> factorOf(const ScalingRun &Run,
                                 const std::string &Key) const {
    if (const auto Known = Run.Factors.find(Key); Known != Run.Factors.end())
      return Known->second;
    if ((Key != "computation" && Key != "global") || Run.Useful <= 0 ||
        Runs[0]->Useful <= 0 || !Run.Factors.contains("parallel"))
      return std::nullopt;
    return idealOf(Runs[0]->Useful, Run) * growthOf(Run) / Run.Useful *
           (Key == "global" ? Run.Factors.at("parallel") : 1);
  }

  Forecast forecastOf(const auto &TimeIn) const {
    std::vector<ScalingPoint> Points;
    Points.reserve(Fastest.size());
    for (const ScalingRun *Run : Fastest)
      Points.push_back({static_cast<double>(Run->Threads), TimeIn(*Run)});
    const GrowthModel Model = fitGrowth(Points);
    return {Model.text(), Model.at(static_cast<double>(Target)),
            fitGrowth(std::span(Points).first(Points.size() - 1))
                .at(Points.back().Threads),
            Points.back().Seconds};
  }

  template <class Key> using Series = std::map<Key, double> ScalingRun::*;

  /// Adds a row for each key of `Times`, and returns the sum of their
  /// forecasts. A `Part` of the times grows by a law of its own, and gets its
  /// own model.
  template <class Key>
  Forecast addSeries(Table &To, Series<Key> Times, Series<Key> Part,
                     const auto &Describe) {
    const auto Find = [](Series<Key> In, const Key &Of, const ScalingRun &Run) {
      return In && (Run.*In).contains(Of) ? (Run.*In).at(Of) : 0;
    };
    const auto TimeOf = [&](const Key &Of, const ScalingRun &Run) {
      return Find(Times, Of, Run);
    };
    std::map<Key, double> Lost;
    for (const ScalingRun *Run : Runs)
      for (const auto &[Of, Spent] : Run->*Times)
        Lost[Of] = TimeOf(Of, *Runs.back()) -
                   idealOf(TimeOf(Of, *Runs[0]), *Runs.back());
    for (size_t I = 0; I < Runs.size(); ++I)
      To.Columns.push_back({fmt::format("time_{}_s", I), sizeOf(*Runs[I]),
                            Unit::Seconds, I && I + 1 < Runs.size() ? 2 : 0});
    To.Columns.push_back({"lost_s", "lost", Unit::Change});
    if (hasModels())
      To.Columns.insert(
          To.Columns.end(),
          {{"model", "model", Unit::Text, 1},
           {"predicted_s", fmt::format("at p={}", Target), Unit::Seconds},
           {"error", "error", Unit::Share}});
    Forecast Sum;
    for (const auto &Each : heaviestFirst(Lost, std::identity())) {
      Row &New = To.Rows.emplace_back(Row{Describe(Each.first)});
      for (const ScalingRun *Run : Runs)
        New.Cells.emplace_back(TimeOf(Each.first, *Run));
      New.Cells.emplace_back(Each.second);
      if (!hasModels())
        continue;
      const auto PartIn = [&](const ScalingRun &Run) {
        return std::min(Find(Part, Each.first, Run), TimeOf(Each.first, Run));
      };
      Forecast Own = forecastOf([&](const ScalingRun &Run) {
        return TimeOf(Each.first, Run) - PartIn(Run);
      });
      if (const Forecast OfPart = forecastOf(PartIn); OfPart.Model != "0") {
        Own.add(OfPart);
        Own.Model += " + " + OfPart.Model;
      }
      New.Cells.insert(New.Cells.end(),
                       {Own.Model, Own.Predicted, Own.error()});
      Sum.add(Own);
    }
    keepTop(Out, To, Asked.Top);
    Out.Tables.push_back(std::move(To));
    return Sum;
  }

  void addForecast(Forecast Whole) {
    Whole.OfLeftOut = Fastest.back()->Seconds;
    Out.Facts.insert(
        Out.Facts.end(),
        {{{"predicted_threads", ""}, Target},
         {{"predicted_s", ""}, Whole.Predicted},
         {{"left_out_s", ""}, Whole.ForLeftOut},
         {{"error", ""}, Whole.error()},
         {{"", "Predicted"},
          fmt::format("{} with {}", formatSeconds(Whole.Predicted),
                      counted(Target, "thread"))},
         {{"", "Checked"},
          fmt::format("without the run of {} threads, the models give it {}; "
                      "it took {}",
                      Fastest.back()->Threads, formatSeconds(Whole.ForLeftOut),
                      formatSeconds(Whole.OfLeftOut))}});
    Out.Notes.emplace_back(
        "p is the number of threads of all ranks. A model's error is that on "
        "the largest run, when it is fitted to the others alone. No model "
        "foresees what only a larger run meets, such as a second node.");
  }

  void addNotes() {
    if (!hasModels())
      Out.Notes.push_back(fmt::format("Runs of {} sizes would give each "
                                      "function a model, and a prediction.",
                                      FewestSizesForModels));
    // The work of all threads, where the problem stays and where it grows.
    if (const ScalingRun &Last = *Runs.back();
        Runs[0]->Useful > 0 && Last.Useful > 0 && growthOf(Last) > 1) {
      const double Work = Last.Useful / Runs[0]->Useful;
      if (const bool SeemsWeak = Work > std::pow(growthOf(Last), 0.75);
          Asked.IsWeak ? Work < std::pow(growthOf(Last), 0.25) : SeemsWeak)
        Out.Notes.push_back(
            fmt::format("With {:.3g} times the threads there is {:.3g} times "
                        "the computing. "
                        "If the problem {}.",
                        growthOf(Last), Work,
                        Asked.IsWeak ? "stayed the same, leave out --weak"
                                     : "grew with them, give --weak"));
    }
    std::set<std::string> Programs;
    for (const ScalingRun &Run : Asked.Runs) {
      Programs.insert(Run.Program);
      for (const std::string &Note : Run.Notes)
        Out.Notes.push_back(fmt::format("'{}': {}", Run.Name, Note));
    }
    if (Programs.size() > 1)
      Out.Warning = fmt::format("These seem to be different programs: {}.",
                                fmt::join(Programs, ", "));
  }

  const ScalingRequest &Asked;
  /// One for each split into ranks and threads, the fewest threads first; and
  /// of those with equally many, the fastest.
  std::vector<const ScalingRun *> Runs, Fastest;
  std::vector<uint64_t> RepeatCounts;
  uint64_t Target = 0;
  Report Out;
};

} // namespace

Report compareSizes(const ScalingRequest &Request) {
  return SizeComparison(Request).build();
}

} // namespace instr
