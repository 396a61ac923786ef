// docs/comparing.md explains the statistics.
#include "analysis/views/diff/Diff.h"

#include "analysis/base/Error.h"
#include "analysis/base/Format.h"
#include "analysis/base/Statistics.h"
#include "analysis/views/NameMatch.h"
#include "analysis/views/diff/Runs.h"

#include <cmath>
#include <fmt/core.h>

namespace instr {

namespace {

/// The chance of claiming a change where there is none: for the run time, and
/// for all the rows' own times together. Their CPU times have a fifth of the
/// second.
constexpr double RiskOfHeadline = 0.01, RiskOfRows = 0.033, OwnOverCpuRisk = 5;
/// A row that changes by less than this share of the run is of no interest.
constexpr double LeastChange = 0.005;

/// A function with this share of the run shows how fast the machine was.
constexpr double LeastWitness = 0.03;
/// In seconds: by how much the start of any run varies.
constexpr double OfStarting = 0.002;

/// One row's times in one run, in seconds per thread.
struct RowTimes {
  double Own = 0, Total = 0, Cpu = 0;
  /// The part of `Own` that comes from samples.
  double Sampled = 0;
};

struct RunTimes {
  std::vector<RowTimes> Rows;
  std::map<std::pair<std::string, std::string>, double> Waits;
  /// Of the run, or of the chosen function; and what one sample stands for.
  double Length = 0, Sample = 0;
};

/// `Chosen` has the rows whose calls count, with all that those call; or is
/// empty.
RunTimes timesOf(const ComparedRun &Run, size_t RowCount,
                 const std::set<uint32_t> &Chosen) {
  const std::vector<Profile::Node> &Tree = Run.P.Tree;
  std::vector<Time> Below(Tree.size());
  for (size_t I = Tree.size(); --I;)
    Below[Tree[I].Parent] += Below[I] += Tree[I].Own;
  RunTimes Found{std::vector<RowTimes>(RowCount), {}};
  std::vector<uint32_t> RowOf(Tree.size(), None);
  std::vector<bool> Counts(Tree.size(), Chosen.empty());
  for (size_t I = 1; I < Tree.size(); ++I) {
    const Profile::Node &N = Tree[I];
    const uint32_t Own = Run.RowOf[Run.T.Sites[N.Site].Region];
    RowOf[I] = Own == None ? RowOf[N.Parent] : Own;
    Counts[I] = Counts[N.Parent] || Chosen.contains(Own);
    if (!Counts[I] || RowOf[I] == None)
      continue;
    RowTimes &Row = Found.Rows[RowOf[I]];
    Row.Own += Run.perThread(N.Own);
    Row.Sampled += Run.perThread(N.Own) - Run.perThread(N.Self);
    Row.Cpu += Run.perThread(N.Cpu);
    Found.Length += Run.perThread(N.Own);
    uint32_t Up = N.Parent;
    while (Up && RowOf[Up] != RowOf[I])
      Up = Tree[Up].Parent;
    Row.Total += Up ? 0 : Run.perThread(Below[I]);
  }
  for (const WaitGroup &G : Run.D.Groups)
    if (Chosen.empty() || std::ranges::any_of(G.Path, [&](SiteRef SiteId) {
          return Chosen.contains(Run.RowOf[Run.T.Sites[SiteId].Region]);
        }))
      Found.Waits[{G.Function, nameOf(G.Kind)}] += Run.perThread(G.Total);
  if (Chosen.empty())
    Found.Length = seconds(Run.Length);
  Found.Sample = Run.P.Samples ? Run.perThread(Run.P.Cpu / Run.P.Samples) : 0;
  return Found;
}

class Comparer {
public:
  explicit Comparer(const DiffRequest &Request) : Request(Request) {
    AreFew = std::min(Request.Traces[0].size(), Request.Traces[1].size()) <
             Measurements::Enough;
    for (const int Side : {0, 1})
      for (const Trace &T : Request.Traces[Side])
        Runs[Side].emplace_back(T, Request.Only, AreFew && Runs[Side].empty());
    Names = matchRegions(Runs);
    Unsteady = noiseBetween(Runs[0][0], Runs[1][0]);
    const std::set<uint32_t> Chosen = chosenRows();
    for (const int Side : {0, 1})
      for (const ComparedRun &Run : Runs[Side])
        Times[Side].push_back(timesOf(Run, Names.size(), Chosen));
    const Measurements Lengths =
        measure([](const RunTimes &Of) { return Of.Length; }, OfStarting);
    Length = std::max(Lengths.mean(0), Lengths.mean(1));
    Smallest = LeastChange * Length;
    Headline = estimateChange(
        Lengths,
        AreFew
            ? Lengths.relative(
                  runVariance() +
                  (Chosen.empty() ? 0
                                  : sampleVariance(&RowTimes::Sampled, Chosen)))
            : Lengths.variance(),
        RiskOfHeadline);
  }

  Comparison compare() {
    R.View = "diff";
    addFacts();
    std::set<std::pair<std::string, std::string>> Waits;
    const bool HasWaits = addNotes();
    for (const std::vector<RunTimes> &Side : Times)
      for (const RunTimes &Each : Side)
        for (const auto &[Key, Spent] : Each.Waits)
          if (HasWaits)
            Waits.insert(Key);
    countTests(Waits);
    R.Tables = {functionsTable(), waitsTable(Waits)};
    for (Table &Of : R.Tables)
      keepTop(R, Of, Request.Top);
    addDifferences(R, Request);
    if (Request.WithPaths)
      R.Tables.push_back(pathsTable(Runs, Names, chosenRows(), ownVerdicts()));
    return {R, Headline.Before > 0 ? Headline.change() / Headline.Before : 0,
            isClear(Headline)};
  }

private:
  using Quantity = std::function<double(const RunTimes &)>;

  std::set<uint32_t> chosenRows() const {
    std::set<uint32_t> Chosen;
    if (Request.Function.empty())
      return Chosen;
    for (const std::vector<ComparedRun> &Side : Runs)
      for (const ComparedRun &Run : Side) {
        const PerRegion<bool> Named = regionsCalled(Run.T, Request.Function);
        for (RegionRef Id{}; Id < Named.size(); ++Id)
          if (Named[Id] && Run.RowOf[Id] != None)
            Chosen.insert(Run.RowOf[Id]);
      }
    if (Chosen.empty())
      throw Error("neither run has calls of a function '{}', or it is inlined "
                  "in both; `instr report hotspots` lists the others",
                  Request.Function);
    // A function that is not recorded is not above its constructs in the tree.
    std::set<std::string> Functions;
    for (const uint32_t Row : Chosen)
      Functions.insert(plainName(Names[Row].Name));
    for (uint32_t Row = 0; Row < Names.size(); ++Row)
      if (Functions.contains(Names[Row].Function))
        Chosen.insert(Row);
    return Chosen;
  }

  Measurements measure(const Quantity &Value, double Offset) const {
    Measurements Found{{}, Offset};
    for (const int Side : {0, 1})
      for (const RunTimes &Each : Times[Side])
        Found.Sides[Side].push_back(Value(Each));
    return Found;
  }

  /// Of a single run's time.
  double runVariance() const {
    return std::pow(Unsteady.OfRun * Length, 2) + OfStarting * OfStarting;
  }
  /// Samples count as if they fell at random.
  double sampleVariance(double RowTimes::*Field,
                        const std::set<uint32_t> &Rows) const {
    double Sum = 0;
    for (const std::vector<RunTimes> &Side : Times)
      for (const uint32_t Row : Rows)
        Sum += std::abs(Side[0].Rows[Row].*Field) * Side[0].Sample / 2;
    return Sum;
  }

  /// A wait takes up the noise of all that it waits for.
  Estimate estimateWait(const Quantity &Value) const {
    constexpr double OffsetOverLength = 0.1;
    const Measurements Of =
        measure(Value, OffsetOverLength * Length + OfStarting);
    return estimateChange(
        Of, AreFew ? Of.relative(runVariance()) : Of.variance(), RiskOfEach);
  }

  Measurements measureRow(uint32_t Row, double RowTimes::*Field) const {
    return measure([=](const RunTimes &Of) { return Of.Rows[Row].*Field; },
                   Smallest + OfStarting / 10);
  }

  /// What the other functions say of the machine's speed in each run. Nothing
  /// if they are too few, or have clearly changed themselves.
  std::array<std::vector<double>, 2> slownessBeside(uint32_t Row) const {
    constexpr size_t FewestOthers = 2;
    Measurements Others;
    for (const int Side : {0, 1})
      for (const RunTimes &Each : Times[Side]) {
        std::vector<double> Ratios;
        for (const auto &[Other, Usual] : Witnesses)
          if (Other != Row)
            Ratios.push_back(Each.Rows[Other].Own / Usual);
        if (AreFew || Ratios.size() < FewestOthers)
          return {};
        Others.Sides[Side].push_back(medianOf(Ratios));
      }
    if (const Estimate Drift =
            estimateChange(Others, TypicalVariance, RiskOfEach);
        Drift.Low > 0 || Drift.High < 0)
      return {};
    for (std::vector<double> &Side : Others.Sides)
      for (double &Each : Side)
        Each = std::log(Each);
    return Others.Sides;
  }

  Estimate estimateRow(uint32_t Row, double RowTimes::*Field) const {
    if (Names[Row].Is != Category::Compute)
      return estimateWait(
          [=](const RunTimes &Of) { return Of.Rows[Row].*Field; });
    const auto Known = Unsteady.ByRow.find(Row);
    const double Share =
        Known == Unsteady.ByRow.end() ? Unsteady.OfRun : Known->second;
    // A few samples can fall in step with a program's loop, run after run.
    constexpr double FewSamples = 10;
    const bool IsCpu = Field == &RowTimes::Cpu;
    Measurements Of = measureRow(Row, Field);
    if (IsCpu)
      Of.Offset += FewSamples * Times[0][0].Sample;
    else if (Tested.contains(Row))
      Of.Slowness = slownessBeside(Row);
    const double OfSamples =
        IsCpu ? sampleVariance(Field, {Row}) + std::pow(Times[0][0].Sample, 2)
              : sampleVariance(&RowTimes::Sampled, {Row});
    return estimateChange(
        Of, (AreFew ? Share * Share : TypicalVariance) + Of.relative(OfSamples),
        RiskOfEach / (IsCpu ? OwnOverCpuRisk : 1));
  }

  bool matters(const Quantity &Value) const {
    return std::ranges::any_of(Times, [&](const std::vector<RunTimes> &Side) {
      return std::ranges::all_of(
          Side, [&](const RunTimes &Each) { return Value(Each) >= Smallest; });
    });
  }
  static Quantity waitOf(const std::pair<std::string, std::string> &Key) {
    return [Key](const RunTimes &Of) {
      const auto Found = Of.Waits.find(Key);
      return Found == Of.Waits.end() ? 0 : Found->second;
    };
  }

  /// The more rows are tested, the surer each must be.
  void countTests(const std::set<std::pair<std::string, std::string>> &Waits) {
    for (uint32_t Row = 0; Row < Names.size(); ++Row)
      if (matters([=](const RunTimes &Of) { return Of.Rows[Row].Own; }))
        Tested.insert(Row);
    std::vector<double> Variances;
    for (const uint32_t Row : Tested) {
      if (Names[Row].Is != Category::Compute)
        continue;
      const Measurements Own = measureRow(Row, &RowTimes::Own);
      Variances.push_back(Own.variance());
      if (std::min(std::ranges::min(Own.Sides[0]),
                   std::ranges::min(Own.Sides[1])) > LeastWitness * Length)
        Witnesses[Row] = medianOf(Own.Sides[0]);
    }
    std::ranges::sort(Variances);
    TypicalVariance =
        Variances.empty() ? 0 : Variances[(Variances.size() - 1) / 2];
    const auto OfWaits = std::ranges::count_if(
        Waits, [&](const auto &Key) { return matters(waitOf(Key)); });
    RiskOfEach = RiskOfRows /
                 std::max(static_cast<double>(Tested.size() + OfWaits), 1.0);
  }

  bool isClear(const Estimate &Of) const {
    return Of.change() > Smallest ? Of.Low > 0
                                  : Of.change() < -Smallest && Of.High < 0;
  }
  std::string verdictOf(const Estimate &Of) const {
    return !isClear(Of)      ? "no clear change"
           : Of.change() > 0 ? "slower"
                             : "faster";
  }

  /// By row: the verdict on its own time, or "" if that is not clear.
  std::vector<std::string> ownVerdicts() const {
    std::vector<std::string> Verdicts(Names.size());
    for (const uint32_t Id : Tested)
      if (const Estimate Own = estimateRow(Id, &RowTimes::Own); isClear(Own))
        Verdicts[Id] = verdictOf(Own);
    return Verdicts;
  }

  /// The rows whose change is clear come first, and then the largest.
  static Table sorted(Table Out,
                      std::map<std::tuple<bool, double, size_t>, Row> Rows) {
    for (auto &[Order, Each] : Rows)
      Out.Rows.push_back(std::move(Each));
    return Out;
  }

  Table functionsTable() const {
    std::map<std::tuple<bool, double, size_t>, Row> Rows;
    for (uint32_t Id = 0; Id < Names.size(); ++Id) {
      const Estimate Own = estimateRow(Id, &RowTimes::Own),
                     Total = estimateRow(Id, &RowTimes::Total),
                     Cpu = estimateRow(Id, &RowTimes::Cpu);
      if (Total.Before <= 0 && Total.After <= 0)
        continue;
      const bool IsSampled = Times[0][0].Sample > 0 && Times[1][0].Sample > 0;
      const auto IfSampled = [&](double Value) {
        return IsSampled ? Cell(Value) : Cell();
      };
      const std::string Verdict =
          !Tested.contains(Id) ? ""
          : isClear(Own)       ? verdictOf(Own)
          : IsSampled && isClear(Cpu)
              ? (Cpu.change() > 0 ? "more cpu" : "less cpu")
              : "";
      const RowName &Of = Names[Id];
      Rows[{Verdict.empty(), -std::abs(Own.change()), Id}] = {
          {Of.Name,
           Of.Function.empty() ? Of.Name : Of.Name + " in " + Of.Function,
           Of.Function, Own.Before, Own.After, Own.change(), Own.noise(),
           Verdict, Verdict.empty() ? "no clear change" : Verdict,
           Total.change(), IfSampled(Cpu.change()), Total.Before, Total.After,
           IfSampled(Cpu.Before), IfSampled(Cpu.After), Own.Low, Own.High}};
    }
    return sorted({"rows",
                   "Functions, by the change in their own time per thread",
                   {{"name", ""},
                    {"", "name", Unit::Name},
                    {"function", ""},
                    {"before_s", "before", Unit::Seconds},
                    {"after_s", "after", Unit::Seconds},
                    {"change_s", "change", Unit::Change},
                    {"noise_s", "noise", Unit::Seconds},
                    {"", "clearly"},
                    {"verdict", ""},
                    {"total_change_s", "total", Unit::Change, 2},
                    {"cpu_change_s", "cpu", Unit::Change, 1},
                    {"total_before_s", "", Unit::Seconds},
                    {"total_after_s", "", Unit::Seconds},
                    {"cpu_before_s", "", Unit::Seconds},
                    {"cpu_after_s", "", Unit::Seconds},
                    {"change_low_s", "", Unit::Change},
                    {"change_high_s", "", Unit::Change}},
                   {}},
                  std::move(Rows));
  }

  Table
  waitsTable(const std::set<std::pair<std::string, std::string>> &Waits) const {
    std::map<std::tuple<bool, double, size_t>, Row> Rows;
    for (const auto &Key : Waits) {
      const Estimate Of = estimateWait(waitOf(Key));
      const bool IsClear = matters(waitOf(Key)) && isClear(Of);
      Rows[{!IsClear, -std::abs(Of.change()), Rows.size()}] = {
          {Key.first, Key.second, Of.Before, Of.After, Of.change(), Of.noise(),
           IsClear ? verdictOf(Of) : "",
           IsClear ? verdictOf(Of) : "no clear change", Of.Low, Of.High}};
    }
    return sorted({"waitstates",
                   "Wait states, per thread",
                   {{"function", "function", Unit::Name},
                    {"kind", "kind"},
                    {"before_s", "before", Unit::Seconds},
                    {"after_s", "after", Unit::Seconds},
                    {"change_s", "change", Unit::Change},
                    {"noise_s", "noise", Unit::Seconds},
                    {"", "clearly"},
                    {"verdict", ""},
                    {"change_low_s", "", Unit::Change},
                    {"change_high_s", "", Unit::Change}},
                   {}},
                  std::move(Rows));
  }

  std::string describeSide(int Side) const {
    const std::string &Label = Request.Traces[Side][0].Run.Label;
    return fmt::format(
        "{}{}{}", Request.Names[Side], Label.empty() ? "" : " (" + Label + ")",
        Runs[Side].size() > 1
            ? ", " + counted(Runs[Side].size(), "run") + (Side ? "" : ",")
            : "");
  }

  void addFacts() {
    const ComparedRun &A = Runs[0][0], &B = Runs[1][0];
    const auto SpeedupBy = [&](double Change) {
      return Headline.Before + Change > OfStarting / 1000
                 ? Cell(Headline.Before / (Headline.Before + Change))
                 : Cell();
    };
    const Cell Speedup = SpeedupBy(Headline.change()),
               Low = SpeedupBy(Headline.High), High = SpeedupBy(Headline.Low);
    const auto Text = [](const Cell &Ratio) {
      return Ratio.index() ? fmt::format("{:.2f}", std::get<double>(Ratio))
                           : "any";
    };
    const bool Scales = A.Threads != B.Threads && Request.Function.empty();
    R.Facts = {
        {{"", "Compares"},
         fmt::format("{} with {}", describeSide(0), describeSide(1))},
        {{"", Request.Function.empty() ? "" : "Only"},
         Request.Function + " and what it calls, per thread"},
        {{"before_s", "Before", Unit::Seconds}, Headline.Before},
        {{"after_s", "After", Unit::Seconds}, Headline.After},
        {{"", "Speed-up"},
         fmt::format("{} ({} to {}): {}", Text(Speedup), Text(Low), Text(High),
                     verdictOf(Headline))},
        {{"speedup", ""}, Speedup},
        {{"speedup_low", ""}, Low},
        {{"speedup_high", ""}, High},
        {{"verdict", ""}, verdictOf(Headline)},
        {{"", Scales ? "Size" : ""},
         fmt::format("{} with {}, then {} with {}", counted(A.P.Ranks, "rank"),
                     counted(A.Threads, "thread"), counted(B.P.Ranks, "rank"),
                     counted(B.Threads, "thread"))},
        {{"scaling_efficiency", Scales ? "Scaling efficiency" : "",
          Unit::Share},
         Speedup.index()
             ? Cell(std::get<double>(Speedup) * shareOf(A.Threads, B.Threads))
             : Cell()},
        {{"before_name", ""}, Request.Names[0]},
        {{"after_name", ""}, Request.Names[1]},
        {{"before_runs", ""}, uint64_t{Runs[0].size()}},
        {{"after_runs", ""}, uint64_t{Runs[1].size()}},
        {{"before_ranks", ""}, uint64_t{A.P.Ranks}},
        {{"after_ranks", ""}, uint64_t{B.P.Ranks}},
        {{"before_threads", ""}, A.Threads},
        {{"after_threads", ""}, B.Threads}};
  }

  /// Returns whether the waits can be compared.
  bool addNotes() {
    bool HasWaits = true;
    for (const int Side : {0, 1})
      for (const ComparedRun &Run : Runs[Side]) {
        HasWaits &= Run.HasAllEvents;
        for (const std::string &Note : Run.P.Run.notes(Run.T))
          if (const std::string Own = (Side ? "After: " : "Before: ") + Note;
              !std::ranges::count(R.Notes, Own))
            R.Notes.push_back(Own);
      }
    if (!HasWaits)
      R.Notes.emplace_back(
          "Wait states are not compared, since a trace has the "
          "events of only a part of its run.");
    if (AreFew)
      R.Notes.push_back(
          fmt::format("With so few runs, one is taken to vary by {:.0f}%. "
                      "`instr run --repeat "
                      "5` measures that, and can show smaller changes.",
                      100 * Unsteady.OfRun));
    return HasWaits;
  }

  const DiffRequest &Request;
  bool AreFew;
  Sides Runs;
  std::vector<RowName> Names;
  Noise Unsteady;
  std::array<std::vector<RunTimes>, 2> Times;
  Estimate Headline;
  /// Of the longer side; and the median variance of the functions' logarithms.
  double Length = 0, TypicalVariance = 0;
  /// The least change that counts, and the rows that are large enough to have
  /// it.
  double Smallest = 0;
  std::set<uint32_t> Tested;
  /// By row: the usual time of each function that has `LeastWitness`.
  std::map<uint32_t, double> Witnesses;
  double RiskOfEach = RiskOfRows;
  Report R;
};

} // namespace

Comparison compareRuns(const DiffRequest &Request) {
  return Comparer(Request).compare();
}

} // namespace instr
