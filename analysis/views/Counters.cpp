// The `counters` view: PAPI's counts by region and thread, and the program's
// own values.
#include "analysis/views/CounterRates.h"
#include "analysis/views/Views.h"

namespace instr {

namespace {

Table countsTable(Table Out, const std::vector<std::string> &Names,
                  const auto &Totals, auto Describe) {
  const CounterRates Rates(Names);
  Out.Columns.push_back({"calls", "calls", Unit::Count, 2});
  for (const std::string &Name : Names)
    Out.Columns.insert(Out.Columns.end(),
                       {{"self_" + Name, Name, Unit::Count},
                        {"total_" + Name, "total", Unit::Count, 1}});
  Rates.addColumns(Out);
  for (auto [Key, Of] : heaviestFirst(Totals, [](const CounterTotals &Each) {
         return Each.Self.empty() ? 0 : Each.Self[0];
       })) {
    Of.Self.resize(Names.size());
    Of.Total.resize(Names.size());
    std::vector<Cell> &New = Out.Rows.emplace_back(Row{Describe(Key)}).Cells;
    New.emplace_back(Of.Calls);
    for (size_t I = 0; I < Names.size(); ++I)
      New.insert(New.end(), {Of.Self[I], Of.Total[I]});
    Rates.addCells(Out.Rows.back(), Of.Self);
  }
  return Out;
}

} // namespace

Report countersView(Results &Found, const ViewRequest &Request, Coverage &Run) {
  const Trace &T = Found.T;
  const auto &P = Found.get<CounterProfile>();
  Run = P.Run;
  using Cells = std::vector<Cell>;
  const std::map<RegionRef, CounterTotals> ByRegion = countsByRegion(P);
  Table Values{"values",
               "The program's values",
               {{"name", "name", Unit::Name},
                {"count", "count", Unit::Count},
                {"min", "min", Unit::Real},
                {"mean", "mean", Unit::Real},
                {"max", "max", Unit::Real},
                {"last", "last", Unit::Real}},
               {}};
  for (const auto &[Id, Of] : P.Values)
    Values.Rows.push_back(
        {{T.Regions[Id].Name, Of.Count, Of.Least,
          Of.Sum / static_cast<double>(Of.Count), Of.Most, Of.Last}});
  Report R;
  const Column Name{"name", "name", Unit::Name};
  R.Tables = {
      countsTable(
          {"rows", "Counts in the region itself, and in total", {Name}, {}},
          P.Names, ByRegion,
          [&](RegionRef Id) { return Cells{T.Regions[Id].Name}; }),
      countsTable({"threads",
                   "By thread",
                   {Name,
                    {"rank", "rank", Unit::Number},
                    {"thread", "thread", Unit::Number}},
                   {}},
                  P.Names, P.Regions,
                  [&](const auto &Key) {
                    return Cells{T.Regions[std::get<0>(Key)].Name,
                                 uint64_t{std::get<1>(Key)},
                                 uint64_t{std::get<2>(Key)}};
                  }),
      Values};
  R.Tables[1].InText = P.Regions.size() > ByRegion.size();
  for (Table &Of : R.Tables)
    keepTop(R, Of, Request.Top);
  if (P.Names.empty())
    R.Notes.emplace_back(
        "No counters were recorded; `instr run --counters A,B` reads them.");
  if (std::ranges::any_of(Run.Processes, [&](const Process *Of) {
        return !Of->Counters.empty() && Of->Counters != P.Names;
      }))
    R.Notes.emplace_back("Some ranks have other counters, and are left out; "
                         "select them with --rank.");
  return R;
}

} // namespace instr
