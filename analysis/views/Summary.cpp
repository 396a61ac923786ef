// The `summary` view: the run on one screen.
#include "analysis/model/Names.h"
#include "analysis/views/Views.h"

#include <algorithm>
#include <fmt/core.h>
#include <set>

namespace instr {

namespace {

std::vector<Fact> describeRun(const Trace &T, const Profile &P) {
  uint64_t Threads = 0;
  std::set<std::string> Hosts;
  for (const Process *Of : P.Run.Processes) {
    Threads += Of->Threads.size();
    Hosts.insert(Of->Host);
  }
  Volume Sent;
  for (const auto &[Ranks, Traffic] : P.Sent.Messages) {
    Sent.Count += Traffic.Count;
    Sent.Bytes += Traffic.Bytes;
  }
  const uint64_t Ranks = P.Ranks, Helpers = P.Run.Processes.size() - Ranks;
  const std::string Size = fmt::format(
      "{}{} with {} on {}", counted(Ranks, T.MpiRanks ? "rank" : "process"),
      Helpers ? " and " + counted(Helpers, "helper process") : "",
      counted(Threads, "thread"), counted(Hosts.size(), "host"));
  return {
      {{"command", "Command"}, quoteForShell(T.Run.Command)},
      {{"wall_s", "Run time", Unit::Seconds}, seconds(P.Run.End)},
      {{"", "Ran as"}, Size},
      {{"ranks", ""}, Ranks},
      {{"threads", ""}, Threads},
      {{"hosts", ""}, uint64_t{Hosts.size()}},
      {{"messages", Sent.Count ? "Messages" : "", Unit::Count}, Sent.Count},
      {{"message_bytes", Sent.Count ? "Sent" : "", Unit::Bytes}, Sent.Bytes},
      {{"events", "Events", Unit::Count}, P.Run.Events},
      {{"trace_bytes", "Trace size", Unit::Bytes}, T.Bytes}};
}

Table categoriesTable(const Profile &P) {
  constexpr std::array<std::pair<const char *, const char *>, CategoryCount>
      Names{{{"compute", "Compute"},
             {"mpi", "MPI"},
             {"openmp", "OpenMP waits"},
             {"cuda", "CUDA calls"},
             {"locks", "Locks and waits"}}};
  Table Out{"rows",
            "Where the time went, summed over threads",
            {{"category", ""},
             {"", "category"},
             {"time_s", "time", Unit::Seconds},
             {"share", "share", Unit::Share},
             {"", "", Unit::Bar, 3}},
            {}};
  addSpreadColumns(Out, "", P);
  for (size_t I = 0; I < CategoryCount; ++I) {
    const Spread &Times = P.Categories[I];
    if (!Times.sum())
      continue;
    const double Share = shareOf(Times.sum(), P.total());
    Row &New = Out.Rows.emplace_back();
    New.Cells = {Names[I].first, Names[I].second, seconds(Times.sum()), Share,
                 Share};
    addSpreadCells(New, Times, P);
  }
  return Out;
}

} // namespace

Report summaryView(const Trace &T, const ViewRequest &Request, Survey &Run) {
  const Profile P = buildProfile(T, Request.Only);
  Run = P.Run;
  Report R;
  R.Facts = describeRun(T, P);
  R.Tables.push_back(categoriesTable(P));
  Table &Top = R.Tables.emplace_back(hotspotsTable(T, P));
  Top.Key = "hotspots";
  Top.Rows.resize(std::min(Top.Rows.size(), Request.Top));
  noteUnattributed(R, P);
  noteUnmatched(R, P);
  const auto Has = [&](abi::Role Purpose) {
    return std::ranges::count(T.Regions, Purpose, &Region::Purpose);
  };
  if (!Top.Rows.empty())
    R.Hint = fmt::format(
        "More: instr report hotspots | calltree{}{}{}{}{}",
        P.MpiBySite.empty() ? "" : " | mpi | messages",
        Has(abi::Role::Parallel) ? " | openmp" : "",
        Has(abi::Role::Task) ? " | tasks" : "",
        P.Categories[static_cast<size_t>(Category::Cuda)].sum() ? " | cuda"
                                                                : "",
        P.Categories[static_cast<size_t>(Category::Locks)].sum() ? " | locks"
                                                                 : "");
  return R;
}

} // namespace instr
