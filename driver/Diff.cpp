// `instr diff`.
#include "analysis/views/diff/Diff.h"
#include "driver/Commands.h"
#include "driver/Output.h"
#include "driver/ViewOptions.h"

#include <cmath>

namespace instr {

namespace {

/// A run that crashed early must not pass for a fast one.
void refuseIfCutShort(const Trace &T) {
  if (std::ranges::any_of(T.Processes, [&](const Process &P) {
        return P.Stopped != abi::StopReason::None || P.Signal ||
               (P.How != Ending::Exited && P.UsesMpi);
      }))
    throw Error("'{}' was cut short, so its run time says nothing",
                T.Folder.string());
}

} // namespace

int diffCommand(const Words &Given) {
  Output To;
  DiffRequest Request;
  Words SearchDirs;
  std::optional<double> Limit;
  Syntax S{
      "instr diff BEFORE AFTER [OPTIONS]",
      "Says what got slower or faster between two runs, and what is only "
      "noise.\n"
      "Either may be a folder of runs, such as `instr run --repeat` makes.",
      To.options(),
      "  instr diff instr-000 instr-001\n"
      "  instr diff before after --function solve --from 2\n"
      "  instr diff baseline new --fail-above 5"};
  std::ranges::move(selectionOptions(Request.Only),
                    std::back_inserter(S.Options));
  S.Options.push_back({"function", "NAME",
                       "only this function and what it calls",
                       [&](auto &Text) { Request.Function = Text; }});
  S.Options.push_back(searchOption(SearchDirs));
  S.Options.push_back(
      {"fail-above", "PERCENT",
       "exit with 1 if the run time has clearly grown, by more than this",
       [&](auto &Text) {
         char *End = nullptr;
         Limit = strtod(Text.c_str(), &End);
         if (End == Text.c_str() || (*End && std::string_view(End) != "%") ||
             !std::isfinite(*Limit) || *Limit < 0)
           throw UsageError("expected a percentage, such as 5 or 2.5");
       }});
  referToViews(S);
  const Words Operands = parseArguments(S, Given);
  if (Operands.size() > 2)
    throw UsageError(
        "two traces are needed, and these are {}. `instr scaling` "
        "compares runs of several sizes; repeated runs go into one "
        "folder for each side",
        Operands.size());
  if (Operands.size() != 2)
    throw UsageError("two traces are needed: instr diff BEFORE AFTER");
  for (const int Side : {0, 1}) {
    Request.Names[Side] = Operands[Side];
    forEachRun({Operands[Side]}, SearchDirs,
               [&](Trace T) { Request.Traces[Side].push_back(std::move(T)); });
  }
  To.open();
  constexpr size_t TextRows = 10;
  Request.Top = To.top(TextRows);
  Request.WithPaths = To.isHtml();
  const Comparison Found = compareRuns(Request);
  To.write(Found.Shown);
  if (!Limit)
    return 0;
  for (const Trace &Each : Request.Traces[1])
    refuseIfCutShort(Each);
  if (100 * Found.Slowdown <= *Limit)
    return 0;
  const std::string Growth =
      fmt::format("the {} has grown by {:.1f}%",
                  Request.Function.empty() ? "run time" : "function's time",
                  100 * Found.Slowdown);
  if (Found.IsClear)
    throw Error("{}, which is more than {}%", Growth, *Limit);
  say(fmt::format(
      "warning: {}, but noise could explain that; more runs would tell",
      Growth));
  return 0;
}

} // namespace instr
