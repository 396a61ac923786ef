// `instr whatif`.
#include "analysis/views/WhatIf.h"
#include "analysis/base/AnalysisRanks.h"
#include "driver/Commands.h"
#include "driver/Output.h"
#include "driver/ProgressLine.h"
#include "driver/ranks/ParallelAnalysis.h"

#include <cmath>

namespace instr {

namespace {

/// A name may have both `=` and `@` of its own.
AskedScenario::Named parseSpeedup(const std::string &Text) {
  const size_t Sign = Text.rfind('=');
  const char *First = Text.c_str() + Sign + 1;
  char *End = nullptr;
  const double Factor = Sign == Text.npos ? 0 : strtod(First, &End);
  std::string Rest = End ? End : "";
  std::erase(Rest, ' ');
  if (Rest.starts_with('x'))
    Rest.erase(0, 1);
  const std::optional<NumberSet> Ranks = Rest.empty() ? NumberSet()
                                         : Rest.size() > 1 && Rest[0] == '@'
                                             ? NumberSet::parse(Rest.substr(1))
                                             : std::nullopt;
  constexpr double Slowest = 1e-6;
  if (!(Factor >= Slowest) || !Ranks || Text.find_first_not_of(' ') == Sign)
    throw UsageError("expected a name and a factor above 0, such as solve=2, "
                     "or for some ranks solve=1.5@0,4-7");
  return {Text.substr(0, Sign), *Ranks, Factor};
}

Network parseNetwork(const std::string &Text) {
  if (Text == "ideal")
    return {};
  const size_t Comma = Text.find(',');
  try {
    if (const Network Over{parseTime(Text.substr(0, Comma)),
                           parseBandwidth(Text.substr(Comma + 1))};
        Comma != Text.npos && Over.Bandwidth)
      return Over;
  } catch (const UsageError &) { // NOLINT(bugprone-empty-catch): said below.
  }
  throw UsageError("expected ideal, or a latency and a bandwidth such as "
                   "2us,12GB/s or 50us,10Gbit/s");
}

Option repeatable(Option O) {
  O.Again = Option::Repeat::SetsAgain;
  return O;
}

std::vector<Option> scenarioOptions(AskedScenario &Into) {
  return {
      repeatable(
          {"speedup", "NAME=FACTOR[@RANKS]",
           "a function or construct is this many times as fast; repeatable",
           [&Into](auto &Text) {
             Into.Speedups.push_back(parseSpeedup(Text));
           }}),
      repeatable({"balance", "NAME",
                  "all ranks and threads take equally long in it; repeatable",
                  [&Into](auto &Text) { Into.Balances.push_back({Text}); }}),
      {"network", "ideal|LATENCY,BANDWIDTH",
       "messages take no time, or that of a network such as 2us,12GB/s",
       [&Into](auto &Text) { Into.Over = parseNetwork(Text); }},
      repeatable({"uncontended", "NAME",
                  "nobody waits for this lock, or for those in this function; "
                  "repeatable",
                  [&Into](auto &Text) { Into.Locks.push_back(Text); }})};
}

} // namespace

int whatIfCommand(const Words &Given) {
  AskedScenario Asked;
  Selection Only;
  Output To;
  Words SearchDirs;
  ParallelAnalysis Ranks;
  Syntax S{"instr whatif [DIR] [OPTIONS]",
           "Predicts the run's time after a change, by replaying its trace.\n"
           "The options make one scenario. Without any, the best changes are "
           "ranked.",
           scenarioOptions(Asked),
           "  instr whatif\n"
           "  instr whatif --speedup solve=2\n"
           "  instr whatif instr-003 --balance solve --network 2us,12GB/s"};
  for (Option &Each : selectionOptions(Only))
    if (Each.Name != "thread" && Each.Name != "module") {
      Each.Help = "change " + Each.Help;
      S.Options.push_back(std::move(Each));
    }
  S.Options.push_back({"inlined", "", "also know inlined functions, by samples",
                       [&Only](auto &) { Only.Inlined = true; }});
  std::ranges::move(To.options(), std::back_inserter(S.Options));
  S.Options.push_back(searchOption(SearchDirs));
  S.Options.push_back(Ranks.option());
  const Words Operands = parseArguments(S, Given);
  if (Asked.Speedups.size() + Asked.Balances.size() >= MostChanges)
    throw UsageError("a scenario can change at most {} functions",
                     MostChanges - 1);
  if (Asked.Over && !Only.Ranks.Ranges.empty())
    throw UsageError("--network is for all ranks, so it cannot go with --rank; "
                     "--speedup NAME=FACTOR@RANKS can");
  To.isHtml();
  ViewRequest Request;
  Request.Top = To.top(WhatIfView.TextRows);
  Request.WhatIf = Asked.empty() ? nullptr : &Asked;

  return Ranks.run([&] {
    std::optional<ProgressLine> Shown(std::in_place, !AnalysisRanks::Current);
    const Trace T = openOperand(Operands, SearchDirs);
    ReadingProgress.expect(T, {});
    if (AnalysisRanks::isRoot())
      To.open();
    Results Found(T, Only);
    Coverage Run;
    const Report R = buildReport(WhatIfView, Found, Request, Run);
    Shown.reset();
    if (AnalysisRanks::isRoot() && !To.write(R))
      warnOfFaults(Run);
    return 0;
  });
}

} // namespace instr
