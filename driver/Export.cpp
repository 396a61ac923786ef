// `instr export`.
#include "analysis/export/Otf2.h"
#include "analysis/model/Names.h"
#include "driver/Commands.h"

#include <sys/resource.h>
#include <unistd.h>

namespace fs = std::filesystem;

namespace instr {

namespace {

/// libotf2 keeps a file open for each thread that is being written.
void allowManyFiles() {
  if (rlimit Limit{}; getrlimit(RLIMIT_NOFILE, &Limit) == 0) {
    Limit.rlim_cur = Limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &Limit);
  }
}

/// Writes beside the archive that it replaces, which a failure leaves as it
/// was. Other files in `Out` are never touched.
Survey exportInto(const Trace &T, const fs::path &Out, bool WithDevices) {
  std::error_code Failure;
  const bool IsNew = fs::create_directories(Out, Failure);
  const fs::path Draft = Out / fmt::format(".instr-{}", getpid());
  if (!Failure)
    fs::create_directory(Draft, Failure);
  if (Failure)
    throw Error("cannot write in '{}': {}", Out.string(), Failure.message());
  try {
    Survey Run = exportOtf2(T, Draft, WithDevices);
    for (const char *Entry : Otf2Entries) {
      fs::remove_all(Out / Entry);
      fs::rename(Draft / Entry, Out / Entry);
    }
    fs::remove_all(Draft);
    return Run;
  } catch (...) {
    fs::remove_all(IsNew ? Out : Draft, Failure);
    throw;
  }
}

} // namespace

int exportCommand(const Words &Given) {
  std::string Output;
  Words SearchDirs;
  bool Force = false, WithDevices = true;
  const Syntax S{
      "instr export --format otf2 -o OUT [DIR]",
      "Writes the trace for other tools. The archive's anchor is "
      "OUT/traces.otf2.",
      {{"format", "otf2", "the only format, and the default",
        [](auto &Text) { parseChoice(Text, {"otf2"}); }},
       {"output", "OUT", "the folder to write",
        [&](auto &Text) { Output = Text; }, 'o'},
       searchOption(SearchDirs),
       {"no-devices", "", "leave out GPU streams, which Scalasca rejects",
        [&](auto &) { WithDevices = false; }},
       {"force", "", "replace the archive in OUT",
        [&](auto &) { Force = true; }}},
      "  instr export --format otf2 -o otf2 instr-000\n"
      "  otf2-print otf2/traces.otf2"};
  const Words Operands = parseArguments(S, Given);
  if (Output.empty())
    throw UsageError("-o OUT is needed: the folder to write");
  const Trace T = openOperand(Operands, SearchDirs);

  std::error_code Ignored;
  const bool IsFile =
      fs::exists(Output, Ignored) && !fs::is_directory(Output, Ignored);
  if (!Force && (IsFile || (fs::exists(Output, Ignored) &&
                            !fs::is_empty(Output, Ignored))))
    throw Error("'{}' already exists; add --force to replace it", Output);
  if (fs::equivalent(Output, T.Folder, Ignored))
    throw Error("'{}' is the trace itself; give -o another folder", Output);
  if (IsFile && fs::is_regular_file(Output, Ignored))
    fs::remove(Output);

  allowManyFiles();
  for (const std::string &Note : exportInto(T, Output, WithDevices).notes(T))
    say("note: " + Note);
  say("wrote " + quoteForShell({fs::path(Output) / "traces.otf2"}));
  return 0;
}

} // namespace instr
