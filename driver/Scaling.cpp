// `instr scaling`.
#include "analysis/views/scaling/Scaling.h"

#include "driver/Commands.h"
#include "driver/Output.h"
#include "driver/ViewOptions.h"

namespace instr {

int scalingCommand(const Words &Given) {
  Output To;
  ScalingRequest Request;
  Selection Only;
  Words SearchDirs;
  Syntax S{"instr scaling DIR DIR... [OPTIONS]",
           "Says how a program scales, from runs with different numbers of "
           "ranks or threads.\nA DIR may be a folder of runs; of those of one "
           "size, the median counts.",
           To.options(),
           "  instr scaling np-1 np-2 np-4\n"
           "  instr scaling runs --weak --predict 1024\n"
           "  instr scaling np-* --format html -o scaling.html"};
  S.Options.push_back({"weak", "", "the problem grows with the threads",
                       [&](auto &) { Request.IsWeak = true; }});
  S.Options.push_back(
      {"predict", "N",
       "extrapolate to N threads in all; default twice the most",
       [&](auto &Text) {
         Request.Predict = parseCount(Text);
         if (!Request.Predict)
           throw UsageError("expected at least 1");
       }});
  // Ranks and threads are what differs between the runs.
  for (const Option &Each : selectionOptions(Only))
    if (Each.Name == "from" || Each.Name == "to")
      S.Options.push_back(Each);
  S.Options.push_back(searchOption(SearchDirs));
  referToViews(S);
  const Words Operands = parseArguments(S, Given);
  if (Operands.empty())
    throw UsageError(
        "traces of several sizes are needed: instr scaling DIR DIR...");
  To.isHtml();
  To.open();
  forEachRun(Operands, SearchDirs, [&](const Trace &T) {
    Request.Runs.push_back(measureScalingRun(T, Only));
  });
  if (Request.Runs.size() < 2)
    throw UsageError("there is only one run here, and traces of several sizes "
                     "are needed: instr scaling DIR DIR...");
  constexpr size_t TextRows = 10;
  Request.Top = To.top(TextRows);
  To.write(compareSizes(Request));
  return 0;
}

} // namespace instr
