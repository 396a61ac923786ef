#include "driver/ViewOptions.h"

#include "analysis/views/Views.h"

#include <fmt/format.h>

namespace instr {

namespace {

enum class Applies : uint8_t { OnlyTo, ToAllBut };

struct ViewOption {
  const char *Name;
  Applies How;
  Words Views;
  /// The page has every view, and sets the other options itself.
  bool IsForHtml = false;

  bool isReadBy(const std::string &View) const {
    return (std::ranges::count(Views, View) > 0) == (How == Applies::OnlyTo);
  }
  std::string readers() const {
    Words Names;
    for (const View &V : allViews())
      if (isReadBy(V.Name))
        Names.emplace_back(V.Name);
    return fmt::format("`instr report {}`", fmt::join(Names, "|"));
  }
};

const std::vector<ViewOption> &viewOptions() {
  static const std::vector<ViewOption> Table{
      {"thread", Applies::ToAllBut, {"concurrency", "iterations"}, true},
      {"module",
       Applies::ToAllBut,
       {"concurrency", "efficiency", "iterations", "placement"},
       true},
      {"from", Applies::ToAllBut, {"placement", "stacks"}, true},
      {"to", Applies::ToAllBut, {"placement"}, true},
      {"inlined",
       Applies::OnlyTo,
       {"summary", "hotspots", "calltree", "delays"},
       true},
      {"user", Applies::OnlyTo, {"summary", "hotspots", "calltree"}, true},
      {"bottom-up", Applies::OnlyTo, {"calltree"}},
      {"waits", Applies::OnlyTo, {"calltree"}},
      {"by",
       Applies::OnlyTo,
       {"summary", "hotspots", "calltree", "mix", "locks", "io", "memory",
        "waitstates", "mpi", "messages", "openmp", "tasks", "cuda", "kokkos",
        "counters"}},
      {"function", Applies::OnlyTo, {"source", "iterations"}},
      {"asm", Applies::OnlyTo, {"source"}},
      {"group-by", Applies::OnlyTo, {"locks"}, true},
      {"utilisation", Applies::OnlyTo, {"locks"}},
  };
  return Table;
}

} // namespace

void watchViewOptions(std::vector<Option> &Options, Words &Given) {
  for (const ViewOption &Row : viewOptions())
    for (Option &O : Options) {
      if (O.Name != Row.Name)
        continue;
      const std::string Views = fmt::format("{}", fmt::join(Row.Views, ", "));
      O.Help = Row.How == Applies::OnlyTo
                   ? fmt::format("{}: {}", Views, O.Help)
                   : fmt::format("{}; not for {}", O.Help, Views);
      O.Set = [&Given, Name = O.Name, Set = O.Set](const std::string &Text) {
        Set(Text);
        Given.push_back(Name);
      };
    }
}

void checkOptionsOfView(const Words &Given, const std::string &View) {
  for (const ViewOption &Row : viewOptions())
    if (std::ranges::count(Given, Row.Name) && !Row.isReadBy(View))
      throw UsageError("--{} is for {}, and not for {}", Row.Name,
                       Row.readers(), View);
}

void checkOptionsOfHtml(const Words &Given) {
  for (const ViewOption &Row : viewOptions())
    if (std::ranges::count(Given, Row.Name) && !Row.IsForHtml)
      throw UsageError("--{} is for {}, and does not apply to the HTML report",
                       Row.Name, Row.readers());
}

void referToViews(Syntax &Of) {
  for (const ViewOption &Row : viewOptions())
    Of.OptionsOfOthers[Row.Name] = Row.readers();
}

} // namespace instr
