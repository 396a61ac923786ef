// The operands and options of the commands that read a trace.
#include "analysis/base/AnalysisRanks.h"
#include "analysis/base/InputFile.h"
#include "analysis/import/native/TraceFiles.h"
#include "analysis/import/otf2/ImportOtf2.h"
#include "driver/Commands.h"

namespace fs = std::filesystem;

namespace instr {

namespace {

/// The path itself, unless it has the runs of `--repeat`.
fs::path lastRunIn(const fs::path &Path) {
  fs::path Last = Path;
  std::error_code Ignored;
  for (int Number = 1;; ++Number) {
    const fs::path Next = Path / fmt::format("run-{}", Number);
    if (!fs::exists(Next / abi::AnchorFile, Ignored))
      return Last;
    Last = Next;
  }
}

fs::path newestTrace() {
  std::pair<uint64_t, fs::path> Newest;
  std::error_code Ignored;
  for (const fs::directory_entry &Entry :
       fs::directory_iterator(".", Ignored)) {
    const fs::path Trace = lastRunIn(Entry.path().filename()),
                   Anchor = Trace / abi::AnchorFile;
    if (!fs::is_regular_file(Anchor, Ignored))
      continue;
    uint64_t Started = 0;
    try {
      Started = readAnchor(Trace).Started;
    } catch (const Error &) {
      // To pass over a trace that cannot be read would report on the wrong run.
      if (!readFile(Anchor).value_or("").starts_with(abi::AnchorMagic))
        continue;
      Started =
          std::chrono::nanoseconds(std::chrono::file_clock::to_sys(
                                       fs::last_write_time(Anchor, Ignored))
                                       .time_since_epoch())
              .count();
    }
    Newest = std::max(Newest, {Started, Trace});
  }
  if (!Newest.second.empty())
    return Newest.second;
  if (fs::exists(abi::AnchorFile, Ignored))
    return ".";
  if (const std::vector<fs::path> Others = tracesIn(".");
      Others.size() == 1 && !findOtf2Anchor(Others[0]).empty())
    return Others[0];
  throw Error("there is no trace in this folder; record one with `instr run -- "
              "COMMAND`, or name its folder");
}

NumberSet parseNumbers(const std::string &Text) {
  if (std::optional<NumberSet> Set = NumberSet::parse(Text))
    return *Set;
  throw UsageError("expected numbers such as 3 or 0,4-7");
}

} // namespace

Option searchOption(Words &Into) {
  return {"search-dir",
          "DIR",
          "has binaries, debug files or sources that moved; repeatable",
          [&Into](auto &Text) {
            if (std::error_code Ignored; !fs::is_directory(Text, Ignored))
              throw UsageError("there is no such folder");
            Into.push_back(Text);
          },
          0,
          Option::Repeat::SetsAgain};
}

std::vector<fs::path> tracesIn(const fs::path &Folder) {
  std::vector<fs::path> Found;
  std::error_code Ignored;
  for (const fs::path &Each : fs::directory_iterator(Folder, Ignored))
    if (isPack(Each) ||
        InputFile(Each / abi::AnchorFile).startsWith(abi::AnchorMagic))
      Found.push_back(Each.lexically_normal());
  // Beside traces, an archive is most likely the export of one.
  if (Found.empty() && !fs::exists(Folder / abi::AnchorFile, Ignored))
    for (const fs::path &Each : fs::directory_iterator(Folder, Ignored))
      if (!findOtf2Anchor(Each).empty())
        Found.push_back(Each.lexically_normal());
  std::ranges::sort(Found);
  return Found;
}

void forEachRun(const Words &Operands, const Words &SearchDirs,
                const std::function<void(Trace)> &Take) {
  std::set<std::pair<uint64_t, std::string>> Starts;
  for (const std::string &Operand : Operands) {
    std::vector<fs::path> Paths = tracesIn(Operand);
    if (Paths.empty())
      Paths.emplace_back(Operand);
    for (const fs::path &Path : Paths) {
      Trace T = openTrace(Path, SearchDirs);
      if (T.Processes.empty())
        throw Error("'{}' holds no events to compare", Path.string());
      // An archive may have no date of its own.
      if (Starts
              .emplace(T.Run.Started, T.Run.Creator.empty()
                                          ? T.Run.Host
                                          : fs::canonical(T.Folder).string())
              .second)
        Take(std::move(T));
    }
  }
}

fs::path traceOperand(const Words &Operands) {
  if (Operands.size() > 1)
    throw UsageError("expected one trace, but got both '{}' and '{}'",
                     Operands[0], Operands[1]);
  if (Operands.empty())
    return newestTrace();
  fs::path Chosen = lastRunIn(Operands[0]);
  if (Chosen != Operands[0] && AnalysisRanks::isRoot())
    say(fmt::format("'{}' holds several runs; this is of the last, '{}'",
                    Operands[0], Chosen.string()));
  return Chosen;
}

Trace openOperand(const Words &Operands, const Words &SearchDirs) {
  return openTrace(traceOperand(Operands), SearchDirs);
}

std::vector<Option> selectionOptions(Selection &Into) {
  const auto CheckOrder = [&Into] {
    if (Into.From > Into.To)
      throw UsageError("--from must not be later than --to");
  };
  return {
      listOption({"rank", "LIST", "only these ranks, such as 0,4-7",
                  [&Into](auto &Text) { Into.Ranks = parseNumbers(Text); }}),
      listOption({"thread", "LIST", "only these threads of each rank",
                  [&Into](auto &Text) { Into.Threads = parseNumbers(Text); }}),
      {"module", "PATTERN", "only this executable or library",
       [&Into](auto &Text) { Into.Module = Text; }},
      {"from", "TIME", "only from this time on, such as 1.5 or 20ms",
       [&Into, CheckOrder](auto &Text) {
         Into.From = parseTime(Text);
         CheckOrder();
       }},
      {"to", "TIME", "only up to this time", [&Into, CheckOrder](auto &Text) {
         Into.To = parseTime(Text);
         CheckOrder();
       }}};
}

void warnOfFaults(const Coverage &Run) {
  if (!Run.Faults.empty())
    say(fmt::format("warning: the trace is damaged: {}{}", Run.Faults[0],
                    Run.Faults.size() > 1 ? " (`instr check` lists more)"
                                          : ""));
}

} // namespace instr
