// `instr report`: builds a view and renders it.
#include "analysis/base/AnalysisRanks.h"
#include "analysis/render/Html.h"
#include "analysis/views/Breakdown.h"
#include "driver/Commands.h"
#include "driver/Output.h"
#include "driver/ProgressLine.h"
#include "driver/ViewOptions.h"
#include "driver/ranks/ParallelAnalysis.h"

#include <fmt/format.h>

namespace instr {

namespace {

/// Takes the view from the front of `Operands`, if it is there.
const View &takeView(Words &Operands) {
  const View &Default = allViews().front();
  if (Operands.empty())
    return Default;
  if (const View *Named = findView(Operands[0])) {
    Operands.erase(Operands.begin());
    return *Named;
  }
  Words Names;
  for (const View &V : allViews())
    Names.emplace_back(V.Name);
  const std::string Nearest = nearest(Operands[0], Names);
  std::error_code Ignored;
  if (!std::filesystem::exists(Operands[0], Ignored) &&
      (Operands.size() > 1 || editDistance(Operands[0], Nearest) <= 2))
    throw UsageError("unknown view '{}'; the nearest is '{}'. The views are {}",
                     Operands[0], Nearest, fmt::join(Names, ", "));
  return Default;
}

std::vector<size_t> parseChoices(const std::string &Text,
                                 std::span<const char *const> Known) {
  std::vector<size_t> Chosen;
  for (size_t Next = 0; Next <= Text.size();) {
    const size_t End = std::min(Text.find(',', Next), Text.size());
    if (const size_t Choice = parseChoice(Text.substr(Next, End - Next),
                                          {Known.begin(), Known.end()});
        !std::ranges::count(Chosen, Choice))
      Chosen.push_back(Choice);
    Next = End + 1;
  }
  return Chosen;
}

std::string disassemble(const Words &Command) {
  const Captured Listing = capture(Command);
  if (!Listing.Succeeded)
    throw Error("--asm needs objdump, from binutils: {}", Listing.Text);
  return Listing.Text;
}

std::vector<Option> viewOptions(ViewRequest &Into, Selection &Only) {
  return {searchOption(Into.SearchDirs),
          {"inlined", "", "show samples in inlined functions as theirs",
           [&Only](auto &) { Only.Inlined = true; }},
          {"user", "",
           "charge samples in system libraries to the nearest user function",
           [&Only](auto &) { Only.ChargesUser = true; }},
          {"bottom-up", "", "from each function up to its callers",
           [&Into](auto &) { Into.BottomUp = true; }},
          {"waits", "", "only the time spent waiting for other threads",
           [&Into](auto &) { Into.Waits = true; }},
          {"function", "NAME",
           "a name or a pattern, of the function to show or that is a step",
           [&Into](auto &Text) { Into.Function = Text; }},
          {"asm", "", "also the instructions",
           [&Into](auto &) { Into.Disassemble = disassemble; }},
          listOption({"group-by", "LIST",
                      "of object, function, file, module, thread, region",
                      [&Into](auto &Text) {
                        Into.GroupBy = parseChoices(Text, LockGroupings);
                      }}),
          listOption({"utilisation", "LIST", "of idle, poor, ok, ideal, over",
                      [&Into](auto &Text) {
                        for (const size_t Class :
                             parseChoices(Text, UtilisationNames))
                          Into.Utilisation |= 1U << Class;
                      }})};
}

} // namespace

int reportCommand(const Words &Given) {
  ViewRequest Request;
  Selection Only;
  Output To;
  Syntax S{"instr report [VIEW] [DIR] [OPTIONS]",
           "Reports on the trace in DIR, or on the newest one here.",
           selectionOptions(Only),
           "  instr report\n"
           "  instr report --format html -o report.html\n"
           "  instr report hotspots --rank 0 --from 2.5\n"
           "  instr report calltree instr-003 --format json -o tree.json"};
  S.KeywordsTitle = "Views";
  for (const View &V : allViews())
    S.Keywords.push_back({V.Name, V.Help});
  const std::vector<Option> Own = To.options();
  S.Options.insert(S.Options.begin(), Own.begin(), Own.end());
  std::ranges::move(viewOptions(Request, Only), std::back_inserter(S.Options));
  std::optional<Breakdown> By;
  S.Options.push_back({"by", "rank|thread", "rows for each, in place of sums",
                       [&By](auto &Text) {
                         By = static_cast<Breakdown>(
                             parseChoice(Text, {"rank", "thread"}));
                       }});
  Words Chosen;
  watchViewOptions(S.Options, Chosen);
  ParallelAnalysis Ranks;
  S.Options.push_back(Ranks.option());
  Words Operands = parseArguments(S, Given);
  const View &V = takeView(Operands);
  const bool IsHtml = To.isHtml();
  if (IsHtml)
    checkOptionsOfHtml(Chosen);
  else
    checkOptionsOfView(Chosen, V.Name);
  Request.TraceName = Operands.empty() ? "" : Operands[0];
  Request.Top =
      To.top(V.TextRows, /*Always=*/!IsHtml && &V == &allViews().front());

  return Ranks.run([&] {
    // What goes into a page depends on results that only the root has.
    if (IsHtml && !AnalysisRanks::isRoot())
      return 0;
    if (IsHtml)
      AnalysisRanks::Current = nullptr;
    std::optional<ProgressLine> Shown(std::in_place, !AnalysisRanks::Current);
    const Trace T = openOperand(Operands, Request.SearchDirs);
    ReadingProgress.expect(T, Only.Ranks);
    if (AnalysisRanks::isRoot())
      To.open();
    Results Found(T, Only);
    Coverage Run;
    if (IsHtml) {
      To.write(renderHtml(Found, Request, V, Run));
      Shown.reset();
      warnOfFaults(Run);
      return 0;
    }
    const Report R = By ? buildBreakdown(V, Found, Request, *By, Run)
                        : buildReport(V, Found, Request, Run);
    Shown.reset();
    if (AnalysisRanks::isRoot() && !To.write(R))
      warnOfFaults(Run);
    return 0;
  });
}

} // namespace instr
