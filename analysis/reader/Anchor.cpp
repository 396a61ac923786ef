#include "analysis/reader/Anchor.h"

#include "abi/Stream.h"
#include "analysis/reader/Error.h"

#include <chrono>
#include <fstream>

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
  if (Trace.extension() == ".otf2" ||
      fs::exists(Trace / "traces.otf2", Failure))
    throw Error("'{}' is not an instr trace but an OTF2 archive; give the "
                "folder that `instr run` made",
                Trace.string());
  if (!fs::is_directory(Status))
    throw Error(
        "'{}' is not an instr trace: it is a file, and a trace is the "
        "folder that `instr run` made or the file that `instr pack` did",
        Trace.string());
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
  return Text + "end\n";
}

Anchor readAnchor(const fs::path &Trace) {
  checkFolder(Trace);
  const std::string Name = Trace.string();
  std::ifstream In(Trace / abi::AnchorFile);
  if (!In && errno == ENOENT)
    throw Error("'{}' is not an instr trace: it has no file '{}'", Name,
                abi::AnchorFile);
  if (!In)
    throw Error("cannot read '{}/{}': {}", Name, abi::AnchorFile,
                strerror(errno));
  return parseAnchor(In, Name);
}

void checkVersion(const std::string &Name, uint64_t Version) {
  if (Version > abi::FormatVersion)
    throw Error("'{}' has trace format version {}, which is newer than this "
                "instr reads (version {}); use the instr that recorded it, or "
                "a later one",
                Name, Version, abi::FormatVersion);
}

Anchor parseAnchor(std::istream &In, const std::string &Name) {
  const std::string Expected = fmt::format("{} ", abi::AnchorMagic);
  std::string Start(Expected.size(), 0);
  Start.resize(In.read(Start.data(), std::ssize(Start)).gcount());
  if (!Expected.starts_with(Start))
    throw Error("'{}' is not an instr trace: its file '{}' is something else",
                Name, abi::AnchorFile);
  if (uint64_t Version = 0; In >> Version)
    checkVersion(Name, Version);

  Anchor A;
  for (std::string Line; std::getline(In, Line);) {
    const size_t Space = std::min(Line.find(' '), Line.size());
    const std::string Key = Line.substr(0, Space);
    const std::string Value = unescape(
        std::string_view(Line).substr(std::min(Space + 1, Line.size())));
    if (Key == "release")
      A.Release = Value;
    else if (Key == "started")
      A.Started = strtoull(Value.c_str(), nullptr, 10);
    else if (Key == "host")
      A.Host = Value;
    else if (Key == "folder")
      A.Folder = Value;
    else if (Key == "job")
      A.Job = Value;
    else if (Key == "argument")
      A.Command.push_back(Value);
    else if (Key == "option")
      A.Options.push_back(Value);
    else if (Key == "end")
      return A;
  }
  throw Error(
      "'{}' is damaged: its file '{}' is truncated; copy the trace again", Name,
      abi::AnchorFile);
}

std::string formatOutcome(const Outcome &O) {
  return fmt::format("{} {} {} {}\n", O.Pid, O.Nanoseconds, O.WaitStatus,
                     O.BootId.empty() ? "-" : O.BootId);
}

std::vector<Outcome> readOutcomes(const fs::path &Trace) {
  std::ifstream In(Trace / abi::OutcomeFile);
  return parseOutcomes(In);
}

std::vector<Outcome> parseOutcomes(std::istream &In) {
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
