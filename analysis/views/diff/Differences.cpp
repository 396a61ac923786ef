// What differs between two runs besides their times.
#include "analysis/base/Format.h"
#include "analysis/model/Names.h"
#include "analysis/views/Setup.h"
#include "analysis/views/diff/Diff.h"

#include <fmt/format.h>

namespace instr {

namespace {

std::map<std::string, std::string> circumstancesOf(const Trace &T) {
  std::map<std::string, std::string> Found = settingsOf(T);
  Found["command"] = quoteForShell(T.Run.Command);
  for (const SetupItem &Each : setupOf(T))
    if (std::string_view(Each.Key) != "settings")
      Found[Each.Key] = Each.Value;
  if (!T.Processes.empty())
    Found["host"] = T.Processes[0].Host;
  for (const std::string &Option : T.Run.Options)
    if (const std::string Name = Option.substr(0, Option.find('='));
        Name != "output" && Name != "label" && Name != "repeat" &&
        Name != "stage")
      Found["instr run --" + Name] =
          Option.substr(std::min(Name.size() + 1, Option.size()));
  return Found;
}

/// A renamed binary is the same program, and two that are both `a.out` need not
/// be.
bool areDifferentPrograms(const Trace &Before, const Trace &After) {
  const auto FunctionsOf = [](const Trace &T) {
    std::set<std::string> Names;
    for (const Site &Each : T.Sites)
      if (const Region &R = T.Regions[Each.Region];
          R.Role == abi::Role::Function && !Each.IsSystem && !R.File.empty() &&
          R.Symbol != "main")
        Names.insert(unqualifiedName(R.Name));
    return Names;
  };
  const std::set<std::string> Old = FunctionsOf(Before),
                              New = FunctionsOf(After);
  if (Old.empty() || New.empty())
    return baseName(Before.Processes[0].Program) !=
           baseName(After.Processes[0].Program);
  const size_t Shared = std::ranges::count_if(
      Old, [&](const std::string &Name) { return New.contains(Name); });
  return 4 * Shared < std::min(Old.size(), New.size());
}

} // namespace

void addDifferences(Report &R, const DiffRequest &Request) {
  std::map<std::string, std::array<std::string, 2>> Both;
  for (const int Side : {0, 1}) {
    const auto Own = circumstancesOf(Request.Traces[Side][0]);
    for (const auto &[What, Value] : Own)
      Both[What][Side] = Value;
    for (const Trace &Each : Request.Traces[Side])
      if (circumstancesOf(Each) != Own) {
        R.Notes.push_back(fmt::format(
            "The runs in '{}' were not all built and started alike, so their "
            "differences count as noise.",
            Request.Names[Side]));
        break;
      }
  }
  Table Out{"differences",
            "",
            {{"what", ""}, {"before", ""}, {"after", ""}},
            {},
            false};
  for (const auto &[What, Values] : Both)
    if (Values[0] != Values[1]) {
      Out.Rows.push_back({{What, Values[0], Values[1]}});
      const auto Shown = [](const std::string &Value) {
        return Value.empty() ? "not given" : "`" + Value + "`";
      };
      R.Notes.push_back(fmt::format("They differ in {}: {}, then {}.", What,
                                    Shown(Values[0]), Shown(Values[1])));
    }
  R.Tables.push_back(std::move(Out));
  const Trace &Before = Request.Traces[0][0], &After = Request.Traces[1][0];
  if (areDifferentPrograms(Before, After))
    R.Warning = fmt::format(
        "These seem to be runs of different programs, '{}' and '{}'.",
        Before.Processes[0].Program, After.Processes[0].Program);
}

} // namespace instr
