// The `summary` view: the run on one screen.
#include "analysis/base/Format.h"
#include "analysis/model/Names.h"
#include "analysis/store/FileProfile.h"
#include "analysis/store/Folding.h"
#include "analysis/views/Iterations.h"
#include "analysis/views/Setup.h"
#include "analysis/views/SummaryParts.h"

#include <algorithm>
#include <fmt/core.h>
#include <set>

namespace instr {

namespace {

std::vector<Fact> describeRun(const Trace &T, const Profile &P) {
  uint64_t Threads = 0;
  std::set<std::string> Hosts;
  for (const Process *Of : P.Run.Processes) {
    Threads += Of->allThreads().size();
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
  return {{{"command", T.Run.Command.empty() ? "" : "Command"},
           quoteForShell(T.Run.Command)},
          {{"wall_s", "Run time", Unit::Seconds}, seconds(P.Run.End)},
          {{"", "Ran as"}, Size},
          {{"ranks", ""}, Ranks},
          {{"threads", ""}, Threads},
          {{"hosts", ""}, uint64_t{Hosts.size()}},
          {{"", Sent.Count ? "Messages" : ""},
           fmt::format("{} with {}", formatCount(Sent.Count),
                       formatBytes(Sent.Bytes))},
          {{"messages", ""}, Sent.Count},
          {{"message_bytes", ""}, Sent.Bytes},
          {{"events", ""}, P.Run.Events},
          {{"trace_bytes", ""}, T.Bytes}};
}

std::string describeGain(const RankedAdvice::Entry &Of, const Diagnosis &D) {
  if (Of.Premise.empty())
    return "Gain: at most " + formatSeconds(seconds(Of.Gain));
  return fmt::format("Predicted gain: {} ({:.0f}% of {}), if {}",
                     formatSeconds(seconds(Of.Gain)),
                     100 * shareOf(Of.Gain, D.Covered),
                     D.IsPartial ? "the time covered" : "the run", Of.Premise);
}

void addFindings(Report &R, Results &Found, const std::string &TraceName) {
  constexpr size_t MostFindings = 5;
  const auto &Ranked = Found.get<RankedAdvice>();
  Table &Out = R.Tables.emplace_back(
      Table{"findings",
            "Findings, by the time that fixing each could save",
            {{"text", ""},
             {"kind", ""},
             {"saving_s", "", Unit::Seconds},
             {"gain", ""},
             {"file", ""},
             {"line", "", Unit::Number},
             {"command", ""},
             {"wait_rows", ""}},
            {},
            false});
  for (const RankedAdvice::Entry &Each : Ranked.Rows) {
    if (Out.Rows.size() == MostFindings)
      break;
    const std::string Command = fmt::format(
                          "instr report {}{}", Each.View,
                          TraceName.empty() ? ""
                                            : " " + quoteForShell({TraceName})),
                      Gain = describeGain(Each, Found.get<Diagnosis>());
    Out.Rows.push_back({{Each.Text, Each.Kind, seconds(Each.Gain), Gain,
                         Each.File, lineCell(Each.Line), Command,
                         NumberSet::of(Each.WaitGroups).text()}});
    R.Findings.push_back(
        fmt::format("{}. {}. See `{}`.", Each.Text, Gain, Command));
  }
  if (Ranked.WithoutGain)
    R.Notes.push_back(fmt::format(
        "Left out: {} whose fix alone would gain under {:.0f}%, because other "
        "work decides the run's length. `instr whatif` ranks what would help.",
        counted(Ranked.WithoutGain, "finding"), 100 * LeastSaving));
}

void addDiagnosis(Report &R, Results &Found, const std::string &TraceName) {
  const Trace &T = Found.T;
  const auto &P = Found.get<Profile>();
  const auto &D = Found.get<Diagnosis>();
  const auto Metrics = efficiencyOf(T, D);
  if (!Metrics.empty())
    R.Facts.insert(
        R.Facts.end(),
        {{{"parallel_efficiency", ""}, Metrics[0].second},
         {{"", D.Threads.size() > 1 ? "Efficiency" : ""},
          fmt::format("{:.0f}%: load balance {:.0f}%, communication {:.0f}%",
                      100 * Metrics[0].second, 100 * Metrics[1].second,
                      100 * Metrics[2].second)}});
  const Transfer Unexplained = transferOf(T, P, D);
  std::ranges::move(describeTransfer(Unexplained, P),
                    std::back_inserter(R.Facts));
  addOverhead(R, T, P, D, Found.Asked);
  addFindings(R, Found, TraceName);
}

/// `Idle` is the time of OpenMP's workers outside their regions.
Table categoriesTable(const Trace &T, const Profile &P, const Spread &Idle) {
  constexpr std::array<std::pair<const char *, const char *>, CategoryCount + 4>
      Names{{{"compute", "Compute"},
             {"mpi", "MPI"},
             {"openmp", "OpenMP waits"},
             {"cuda", "CUDA calls"},
             {"locks", "Locks and waits"},
             {"io", "File I/O"},
             {"page_faults", "Page faults"},
             {"sleep", "Sleeping"},
             {"join", "Joining threads"},
             {"idle", "Idle threads"}}};
  const std::array Others{&P.InFaults, &P.Asleep, &P.Joining, &Idle};
  Table Out{"rows",
            "Where the time went, summed over threads",
            {{"category", ""},
             {"", "category"},
             {"time_s", "time", Unit::Seconds},
             {"share", "share", Unit::Share},
             {"", "", Unit::Bar, 3}},
            {}};
  addSpreadColumns(Out, "", P);
  for (size_t I = 0; I < Names.size(); ++I) {
    const Spread &Times =
        I < CategoryCount ? P.Categories[I] : *Others[I - CategoryCount];
    if (!Times.sum())
      continue;
    const double Share = shareOf(Times.sum(), P.total() + Idle.sum());
    Row &New = Out.Rows.emplace_back();
    New.Cells = {Names[I].first, Names[I].second, seconds(Times.sum()), Share,
                 Share};
    if (const std::string Apis = P.Run.unrecordedApis(T);
        I == static_cast<size_t>(Category::Compute) && !Apis.empty()) {
      New.Cells[0] = "unknown";
      New.Cells[1] = "Compute or " + Apis;
    }
    addSpreadCells(New, Times, P);
  }
  return Out;
}

/// A rank that lacks a core would seem to have more work than the others.
void noteOffProcessor(Report &R, const Trace &T, const Profile &P) {
  // What a thread has run since its last sample, at most.
  constexpr Time LongestInterval = 1000000000;
  constexpr double UsualShare = 0.8;
  std::vector<uint32_t> Ranks;
  Time Wall = 0, Cpu = 0;
  for (const Profile::Computing &Each : P.ComputingByProcess)
    if (Each.Wall &&
        shareOf(Each.Cpu + T.processOf(Each.Rank).allThreads().size() *
                               LongestInterval,
                Each.Wall) < UsualShare) {
      Ranks.push_back(Each.Rank);
      Wall += Each.Wall;
      Cpu += Each.Cpu;
    }
  Time Ready = 0;
  for (const uint32_t Rank : Ranks)
    for (const Thread &Each : T.processOf(Rank).allThreads())
      Ready += Each.Placed ? Each.Placed->Ready : 0;
  if (!Ranks.empty() && 2 * Ready > Wall - Cpu)
    R.Notes.push_back(fmt::format(
        "The threads of {} waited {} in all for a core that another thread or "
        "program had. So times and waits are longer than with a core each. "
        "See `instr report placement`.",
        describeRanks(Ranks), formatSeconds(seconds(Ready))));
  else if (!Ranks.empty())
    R.Notes.push_back(fmt::format(
        "Samples cover only {:.0f}% of the computing time of {}. For the rest, "
        "threads waited for a core, were blocked (on a pipe, say) or were "
        "paused; "
        "`instr report placement` tells which.",
        100 * shareOf(Cpu, Wall), describeRanks(Ranks)));
}

} // namespace

Table categoriesOf(Results &Found, const Diagnosis &D) {
  const Trace &T = Found.T;
  std::map<uint32_t, Time> IdleByRank;
  if (!D.IsPartial || !usesTotals(T, Found.Asked))
    for (const WaitGroup &G : D.Groups)
      for (const auto &[Thread, Spent] : G.Times)
        if (G.Kind == WaitKind::IdleThreads &&
            Found.Asked.contains({G.Rank, Thread}))
          IdleByRank[G.Rank] += Spent;
  Spread Idle;
  for (const auto &[Rank, Spent] : IdleByRank)
    Idle.add(Spent, !T.MpiRanks || Rank < T.MpiRanks);
  return categoriesTable(T, Found.get<Profile>(), Idle);
}

Report summaryView(Results &Found, const ViewRequest &Request, Coverage &Run) {
  const Trace &T = Found.T;
  Found.want<Profile, Diagnosis, RankedAdvice, Phases>();
  const auto &P = Found.get<Profile>();
  Run = P.Run;
  Report R;
  R.Facts = describeRun(T, P);
  if (!T.Run.Label.empty())
    R.Facts.insert(R.Facts.begin() + 1, {{"label", "Label"}, T.Run.Label});
  const auto &D = Found.get<Diagnosis>();
  const bool LacksIdle = D.IsPartial && usesTotals(T, Found.Asked);
  const std::vector<Fact> Steps = describePhases(Found);
  R.Facts.insert(R.Facts.end(), Steps.begin(), Steps.end());
  R.Tables.push_back(categoriesOf(Found, D));
  addDiagnosis(R, Found, Request.TraceName);
  for (const SetupItem &Each : setupOf(T))
    if (!Each.Value.empty())
      R.Facts.push_back({{Each.Key, Each.Title}, Each.Value});
  if (LacksIdle && std::ranges::any_of(P.Run.Processes, &Process::UsesOpenMP))
    R.Notes.emplace_back(
        "Totals do not say how long OpenMP's threads were idle.");
  Table &Top = R.Tables.emplace_back(hotspotsTable(T, P));
  Top.Key = "hotspots";
  Top.Rows.resize(std::min(Top.Rows.size(), Request.Top));
  noteOffProcessor(R, T, P);
  noteUnattributed(R, P);
  noteUnmatched(R, P);
  const auto Has = [&](abi::Role Role) {
    return std::ranges::count(T.Regions, Role, &Region::Role);
  };
  if (!Top.Rows.empty())
    R.Hint = fmt::format(
        "More: instr report hotspots | calltree{}{}{}{}{}{}{}{}{}",
        Steps.empty() ? "" : " | iterations", P.Cpu ? " | mix | memory" : "",
        usesFiles(T) ? " | io" : "",
        D.Threads.size() > 1 ? " | waitstates | delays | critical-path" : "",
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
