// The `mix` view: how functions and lines divide their time among scalar
// arithmetic, vector arithmetic and memory.
#include "analysis/model/Names.h"
#include "analysis/store/InstructionMix.h"
#include "analysis/views/CounterRates.h"
#include "analysis/views/Views.h"

#include <fmt/core.h>

namespace instr {

namespace {

struct MixTotals {
  Time All = 0, Memory = 0, Other = 0;
  std::array<Time, ArithmeticKinds> ByKind{};

  void add(const InstructionFacts &Of, Time Spent) {
    All += Spent;
    ByKind[static_cast<size_t>(Of.Does)] += Spent;
    Memory += Of.AccessesMemory ? Spent : 0;
    Other += Of.Does == Arithmetic::Nothing && !Of.AccessesMemory ? Spent : 0;
  }
  Time in(Arithmetic Kind) const { return ByKind[static_cast<size_t>(Kind)]; }
  Time known() const { return All - in(Arithmetic::Unknown); }
};

/// Text has only the widths that the run has used.
void addMixColumns(Table &To, const MixTotals &Run) {
  const auto Width = [&](const char *Key, const char *Title, Arithmetic Kind) {
    return Column{Key, Run.in(Kind) ? Title : "", Unit::Share, 2};
  };
  To.Columns.insert(To.Columns.end(),
                    {{"cpu_s", "cpu", Unit::Seconds},
                     {"scalar", "scalar", Unit::Share},
                     {"vector", "vector", Unit::Share},
                     Width("vector_128", "128-bit", Arithmetic::Vector128),
                     Width("vector_256", "256-bit", Arithmetic::Vector256),
                     Width("vector_512", "512-bit", Arithmetic::Vector512),
                     Width("vector_scalable", "SVE", Arithmetic::Scalable),
                     {"memory", "memory", Unit::Share},
                     {"other", "other", Unit::Share, 3}});
}

Time inVectors(const MixTotals &Of) {
  return Of.known() - Of.in(Arithmetic::Nothing)-Of.in(Arithmetic::Scalar);
}

void addMixCells(Row &To, const MixTotals &Of) {
  To.Cells.emplace_back(seconds(Of.All));
  for (const Time Part :
       {Of.in(Arithmetic::Scalar), inVectors(Of), Of.in(Arithmetic::Vector128),
        Of.in(Arithmetic::Vector256), Of.in(Arithmetic::Vector512),
        Of.in(Arithmetic::Scalable), Of.Memory, Of.Other})
    To.Cells.push_back(Of.known() ? Cell(shareOf(Part, Of.known())) : Cell());
}

Table functionsTable(Results &Found,
                     const std::map<RegionRef, MixTotals> &Functions,
                     const MixTotals &Run) {
  Table Out{"rows",
            "Sampled time by kind of instruction",
            {{"name", "name", Unit::Name}},
            {}};
  addMixColumns(Out, Run);
  Out.Columns.insert(
      Out.Columns.end(),
      {{"file", ""}, {"line", "", Unit::Number}, {"module", ""}});
  std::map<RegionRef, CounterTotals> Counted;
  CounterRates Rates({});
  if (hasCounts(Found.T)) {
    Counted = countsByRegion(Found.get<CounterProfile>());
    Rates = CounterRates(Found.get<CounterProfile>().Names);
  }
  Rates.addColumns(Out);
  for (const auto &[Id, Of] : heaviestFirst(Functions, &MixTotals::All)) {
    const Region &R = Found.T.Regions[Id];
    Row &New = Out.Rows.emplace_back(Row{{R.Name}});
    addMixCells(New, Of);
    New.Cells.insert(New.Cells.end(), {R.File, lineCell(R.Line), R.Module});
    Rates.addCells(New, Counted[Id].Self);
  }
  return Out;
}

using LineKey = std::tuple<RegionRef, std::string_view, uint32_t>;

Table mixByLine(const Trace &T, const std::map<LineKey, MixTotals> &Lines,
                const MixTotals &Run) {
  Table Out{"lines",
            "By line",
            {{"name", "name", Unit::Name},
             {"", "line"},
             {"file", ""},
             {"line", "", Unit::Number}},
            {}};
  addMixColumns(Out, Run);
  for (const auto &[Key, Of] : heaviestFirst(Lines, &MixTotals::All)) {
    const auto &[Id, File, Line] = Key;
    addMixCells(
        Out.Rows.emplace_back(
            Row{{T.Regions[Id].Name, fmt::format("{}:{}", baseName(File), Line),
                 std::string(File), lineCell(Line)}}),
        Of);
  }
  return Out;
}

} // namespace

Report mixView(Results &Found, const ViewRequest &Request, Coverage &Run) {
  const Trace &T = Found.T;
  if (hasCounts(T))
    Found.want<CounterProfile>();
  const auto &Mix = Found.get<InstructionMix>();
  Run = Mix.Run;
  MixTotals Whole;
  std::map<RegionRef, MixTotals> Functions;
  std::map<LineKey, MixTotals> Lines;
  for (const auto &[Key, Spent] : Mix.Points) {
    const InstructionFacts &Code = T.Points[Key.second].Code;
    Whole.add(Code, Spent);
    Functions[Key.first].add(Code, Spent);
    if (Code.Line)
      Lines[{Key.first, Code.File, Code.Line}].add(Code, Spent);
  }
  Report R;
  keepTop(R, R.Tables.emplace_back(functionsTable(Found, Functions, Whole)),
          Request.Top);
  keepTop(R, R.Tables.emplace_back(mixByLine(T, Lines, Whole)), Request.Top);
  if (!Whole.All) {
    R.Notes.emplace_back("No samples fell in computing code; a longer run or "
                         "`instr run --sample 1` gives more.");
    return R;
  }
  if (const Time Known = Whole.known())
    R.Facts = {
        {{"cpu_s", "Computing", Unit::Seconds}, seconds(Whole.All)},
        {{"scalar", "Scalar", Unit::Share},
         shareOf(Whole.in(Arithmetic::Scalar), Known)},
        {{"vector", "Vector", Unit::Share}, shareOf(inVectors(Whole), Known)},
        {{"memory", "Memory", Unit::Share}, shareOf(Whole.Memory, Known)}};
  if (const double Unread = 1 - shareOf(Whole.known(), Whole.All);
      Unread >= 0.01)
    R.Notes.push_back(fmt::format("{:.0f}% of the time is in code that could "
                                  "not be read, and is left out of the shares.",
                                  100 * Unread));
  R.Notes.emplace_back(
      "Arithmetic with an operand in memory counts in both columns. A sample "
      "may fall a few instructions late, so a line's shares are approximate.");
  return R;
}

} // namespace instr
