#include "analysis/views/Breakdown.h"

#include "analysis/views/SummaryParts.h"

#include <fmt/core.h>

namespace instr {

namespace {

/// Adds the rows of one rank or thread to `To`, which may be empty yet.
void appendRows(Table &To, Table Part, uint32_t Rank, uint32_t Thread) {
  std::vector<Column> Keys;
  std::vector<Cell> Values;
  for (const auto &[Key, Value] :
       {std::pair("rank", Rank), std::pair("thread", Thread)})
    if (Value != None && Part.find(Key) == Part.Columns.size()) {
      Keys.push_back({Key, Key, Unit::Number});
      Values.emplace_back(uint64_t{Value});
    }
  Part.Columns.insert(Part.Columns.begin(), Keys.begin(), Keys.end());
  if (To.Columns.empty())
    To = {Part.Key, Part.Title, Part.Columns, {}, Part.InText};
  // Where ranks have different counters, the first one's count.
  if (Part.Columns.size() != To.Columns.size())
    return;
  // Text shows some columns only where they have values.
  for (size_t I = 0; I < To.Columns.size(); ++I)
    if (To.Columns[I].Title.empty())
      To.Columns[I].Title = Part.Columns[I].Title;
  for (Row &Each : Part.Rows) {
    Each.Cells.insert(Each.Cells.begin(), Values.begin(), Values.end());
    To.Rows.push_back(std::move(Each));
  }
}

} // namespace

Report buildBreakdown(const View &V, Results &Found, const ViewRequest &Request,
                      Breakdown By, Coverage &Run) {
  // Their results need every rank's events, so these two are not made anew for
  // each rank. The rows of the wait states have their rank already.
  const bool IsSummary = V.Build == summaryView,
             HasRanks = V.Build == waitStatesView;
  Report Whole = buildReport(V, Found, Request, Run);
  if (HasRanks && By == Breakdown::ByRank)
    return Whole;
  std::set<std::pair<uint32_t, uint32_t>> Parts;
  for (const Process *P : Run.Processes)
    for (const Thread &Each : P->allThreads())
      if (Found.Asked.Threads.contains(Each.Number))
        Parts.emplace(HasRanks ? None : P->Rank,
                      By == Breakdown::ByThread ? Each.Number : None);

  Table Rows;
  bool IsCut = false;
  for (const auto &[Rank, Thread] : Parts) {
    Selection Only = Found.Asked;
    if (Rank != None)
      Only.Ranks = NumberSet::of({Rank});
    if (Thread != None)
      Only.Threads = NumberSet::of({Thread});
    Results Own(Found.T, Only);
    Coverage OwnRun;
    Report Part;
    if (IsSummary)
      Part.Tables = {categoriesOf(Own, Found.get<Diagnosis>())};
    else
      Part = V.Build(Own, Request, OwnRun);
    if (Part.Tables.empty())
      continue;
    IsCut |= !IsSummary && Part.Tables[0].Rows.size() == Request.Top;
    appendRows(Rows, std::move(Part.Tables[0]), Rank, Thread);
  }
  if (Rows.Columns.empty() || Whole.Tables.empty())
    return Whole;
  const char *Word = By == Breakdown::ByRank ? "rank" : "thread";
  Rows.Title =
      fmt::format("{}, for each {}",
                  Rows.Title.substr(0, Rows.Title.find(", summed over")), Word);
  Whole.Tables[0] = std::move(Rows);
  std::erase_if(Whole.Notes, [](const std::string &Note) {
    return Note.find("--top N") != Note.npos;
  });
  if (IsCut)
    Whole.Notes.push_back(fmt::format("These are the top {} rows of each {}; "
                                      "--top N gives more, and --top 0 all.",
                                      Request.Top, Word));
  return Whole;
}

} // namespace instr
