#include "analysis/import/native/Anchor.h"

#include "abi/Stream.h"
#include "analysis/base/Error.h"
#include "analysis/base/InputFile.h"

#include <algorithm>
#include <chrono>
#include <fstream>
#include <sstream>

namespace fs = std::filesystem;

namespace instr {

namespace {

std::string line(std::string_view Key, std::string_view Value) {
  std::string Line = fmt::format("{} ", Key);
  for (const char C : Value)
    Line += C == '\n' ? "\\n" : C == '\\' ? "\\\\" : std::string(1, C);
  return Line + '\n';
}

std::string unescape(std::string_view Text) {
  std::string Value;
  for (size_t I = 0; I < Text.size(); ++I)
    if (Text[I] == '\\' && I + 1 < Text.size())
      Value += Text[++I] == 'n' ? '\n' : Text[I];
    else
      Value += Text[I];
  return Value;
}

void checkFolder(const fs::path &Trace) {
  std::error_code Failure;
  const fs::file_status Status = fs::status(Trace, Failure);
  if (Status.type() == fs::file_type::not_found)
    throw Error("there is no trace at '{}': it does not exist", Trace.string());
  if (Failure)
    throw Error("cannot read '{}': {}", Trace.string(), Failure.message());
  if (fs::exists(Trace / "scorep.cfg", Failure))
    throw Error(
        "'{}' is Score-P's, and has no traces.otf2. Cube profiles are not "
        "read; record with SCOREP_ENABLE_TRACING=true",
        Trace.string());
  if (!fs::is_directory(Status))
    throw Error(
        "'{}' is not an instr trace: it is a file, and a trace is the "
        "folder that `instr run` made or the file that `instr pack` did",
        Trace.string());
}

bool hasProcess(const fs::path &Trace) {
  std::error_code Ignored;
  return std::ranges::any_of(
      fs::directory_iterator(Trace, Ignored), [&](const fs::path &Entry) {
        return Entry.filename().string().starts_with(abi::ProcessPrefix) &&
               fs::exists(Entry / abi::DefinitionsFile, Ignored);
      });
}

/// Also if it is cut short within its first word.
bool isAnchor(std::string_view Text) {
  const std::string Start = fmt::format("{} ", abi::AnchorMagic);
  return Start.starts_with(Text.substr(0, Start.size()));
}

std::string readText(const InputFile &In, std::string &Fault) {
  constexpr uint64_t LargestText = 8 << 20;
  const uint64_t Size = In.size();
  Fault = Size > LargestText
              ? fmt::format("is refused: it has more than {} MiB",
                            LargestText >> 20)
              : In.fault();
  std::string Text(Fault.empty() ? Size : 0, 0);
  Text.resize(In.read(0, Text.data(), Text.size()));
  return Text;
}

} // namespace

std::string formatAnchor(const Anchor &A) {
  std::string Text =
      line(abi::AnchorMagic, std::to_string(abi::FormatVersion)) +
      line("release", A.Release) + line("started", std::to_string(A.Started)) +
      line("host", A.Host) + line("folder", A.Folder) + line("job", A.Job);
  for (const std::string &Word : A.Command)
    Text += line("argument", Word);
  for (const std::string &Option : A.Options)
    Text += line("option", Option);
  if (!A.Label.empty())
    Text += line("label", A.Label);
  if (!A.BatchJob.empty())
    Text += line("batch-job", A.BatchJob) +
            line("restarts", std::to_string(A.Restarts));
  for (const std::string &Rule : A.Rules)
    Text += line("rule", Rule);
  return Text + "end\n";
}

Anchor readAnchor(const fs::path &Trace) {
  std::string Fault;
  Anchor Run = readAnchor(Trace, Fault);
  if (!Fault.empty())
    throw Error("'{}' is damaged: its file '{}' {}", Trace.string(),
                abi::AnchorFile, Fault);
  return Run;
}

Anchor readAnchor(const fs::path &Trace, std::string &Fault) {
  checkFolder(Trace);
  const std::string Name = Trace.string();
  const InputFile In(Trace / abi::AnchorFile);
  const std::string Text = readText(In, Fault);
  if (Fault.empty() && isAnchor(Text))
    return parseAnchor(Text, Name, Fault);
  const bool IsForeign = Fault.empty();
  if (IsForeign)
    Fault = "is something else";
  if (hasProcess(Trace))
    return {};
  if (IsForeign || In.isMissing())
    throw Error("'{}' is not an instr trace: its file '{}' {}", Name,
                abi::AnchorFile, Fault);
  throw Error("'{}/{}' {}", Name, abi::AnchorFile, Fault);
}

fs::path enclosingTrace(const fs::path &Folder) {
  std::error_code Ignored;
  fs::path Up = fs::weakly_canonical(fs::absolute(Folder, Ignored), Ignored);
  // A trace that has lost its anchor is known by its processes. To look for
  // those lists a folder, so it is done only as deep as a trace's files lie.
  for (int Depth = 0; Up.has_relative_path(); Up = Up.parent_path(), ++Depth)
    if (InputFile(Up / abi::AnchorFile).startsWith(abi::AnchorMagic) ||
        (Depth < 2 && hasProcess(Up)))
      return Up;
  return {};
}

void checkVersion(const std::string &Name, uint64_t Version) {
  if (Version > abi::FormatVersion)
    throw Error("'{}' has trace format version {}, which is newer than this "
                "instr reads (version {}); use the instr that recorded it, or "
                "a later one",
                Name, Version, abi::FormatVersion);
}

Anchor parseAnchor(std::string_view Text, const std::string &Name,
                   std::string &Fault) {
  Anchor A;
  for (size_t End = 0; (End = Text.find('\n')) != Text.npos;
       Text.remove_prefix(End + 1)) {
    const std::string_view Line = Text.substr(0, End);
    const size_t Space = std::min(Line.find(' '), Line.size());
    const std::string_view Key = Line.substr(0, Space);
    const std::string Value =
        unescape(Line.substr(std::min(Space + 1, Line.size())));
    if (Key == abi::AnchorMagic)
      checkVersion(Name, strtoull(Value.c_str(), nullptr, 10));
    else if (Key == "release")
      A.Release = Value;
    else if (Key == "started")
      A.Started = strtoull(Value.c_str(), nullptr, 10);
    else if (Key == "host")
      A.Host = Value;
    else if (Key == "folder")
      A.Folder = Value;
    else if (Key == "label")
      A.Label = Value;
    else if (Key == "job")
      A.Job = Value;
    else if (Key == "argument")
      A.Command.push_back(Value);
    else if (Key == "option")
      A.Options.push_back(Value);
    else if (Key == "batch-job")
      A.BatchJob = Value;
    else if (Key == "restarts")
      A.Restarts = strtoull(Value.c_str(), nullptr, 10);
    else if (Key == "rule")
      A.Rules.push_back(Value);
    else if (Key == "end")
      return A;
  }
  Fault = "is truncated";
  return A;
}

std::string formatOutcome(const Outcome &O) {
  return fmt::format("{} {} {} {}\n", O.Pid, O.Nanoseconds, O.WaitStatus,
                     O.BootId.empty() ? "-" : O.BootId);
}

std::vector<Outcome> readOutcomes(const fs::path &Trace, std::string &Fault) {
  const InputFile In(Trace / abi::OutcomeFile);
  if (In.isMissing())
    return {};
  const std::string Text = readText(In, Fault);
  if (!Text.empty() && !Text.ends_with('\n'))
    Fault = "is truncated";
  return parseOutcomes(Text.substr(0, Text.rfind('\n') + 1));
}

std::vector<Outcome> parseOutcomes(const std::string &Text) {
  std::istringstream In(Text);
  std::vector<Outcome> All;
  for (Outcome O; In >> O.Pid >> O.Nanoseconds >> O.WaitStatus >> O.BootId;)
    All.push_back(O);
  return All;
}

std::string currentBootId() {
  std::string Id;
  std::ifstream("/proc/sys/kernel/random/boot_id") >> Id;
  return Id;
}

uint64_t monotonicNanoseconds() {
  return std::chrono::nanoseconds(
             std::chrono::steady_clock::now().time_since_epoch())
      .count();
}

} // namespace instr
