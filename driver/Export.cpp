// `instr export`.
#include "analysis/export/Folded.h"
#include "analysis/export/Otf2.h"
#include "analysis/export/Perfetto.h"
#include "analysis/model/Folding.h"
#include "analysis/model/Names.h"
#include "analysis/support/Crew.h"
#include "driver/Commands.h"
#include "driver/ProgressLine.h"
#include "driver/crew/Sharing.h"

#include <cstring>
#include <sys/resource.h>
#include <unistd.h>

namespace fs = std::filesystem;

namespace instr {

namespace {

struct ExportRequest {
  enum Format : uint8_t { Otf2, Perfetto, Folded };
  size_t As = Otf2;
  std::string Output;
  Selection Only;
  Words SearchDirs;
  bool Force = false, WithDevices = true;
};

/// libotf2 keeps a file open for each thread that is being written.
void allowManyFiles() {
  if (rlimit Limit{}; getrlimit(RLIMIT_NOFILE, &Limit) == 0) {
    Limit.rlim_cur = Limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &Limit);
  }
}

/// Writes beside the archive that it replaces, which a failure leaves as it
/// was. Other files in `Out` are never touched.
Survey exportInto(const Trace &T, const ExportRequest &Request) {
  const fs::path Out = Request.Output;
  std::error_code Failure;
  const bool IsNew = fs::create_directories(Out, Failure);
  const fs::path Draft = Out / fmt::format(".instr-{}", getpid());
  if (!Failure)
    fs::create_directory(Draft, Failure);
  if (Failure)
    throw Error("cannot write in '{}': {}", Out.string(), Failure.message());
  try {
    std::string Shared = fs::absolute(Draft);
    if (Crew::Current)
      Crew::Current->share(Crew::Leader, Shared);
    Survey Run = exportOtf2(T, Draft, Request.WithDevices, Request.Only);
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

Survey exportArchive(Trace &T, const ExportRequest &Request) {
  // Communicators still name the others, as they do ranks that were not
  // recorded.
  std::erase_if(T.Processes, [&](const Process &P) {
    return !Request.Only.Ranks.contains(P.Rank);
  });
  allowManyFiles();
  const std::string &Output = Request.Output;
  std::error_code Ignored;
  if (!Crew::leads()) {
    std::string Draft;
    Crew::Current->share(Crew::Leader, Draft);
    if (!fs::is_directory(Draft, Ignored))
      throw Error("'{}' must be on a file system that all ranks share", Output);
    return exportOtf2(T, Draft, Request.WithDevices, Request.Only);
  }
  const bool IsFile =
      fs::exists(Output, Ignored) && !fs::is_directory(Output, Ignored);
  if (!Request.Force && (IsFile || (fs::exists(Output, Ignored) &&
                                    !fs::is_empty(Output, Ignored))))
    throw Error("'{}' already exists; add --force to replace it", Output);
  if (fs::equivalent(Output, T.Folder, Ignored))
    throw Error("'{}' is the trace itself; give -o another folder", Output);
  if (IsFile && fs::is_regular_file(Output, Ignored))
    fs::remove(Output);
  return exportInto(T, Request);
}

Survey exportStream(const Trace &T, const ExportRequest &Request, FILE *Out) {
  return Request.As == ExportRequest::Folded
             ? exportFolded(T, Request.Only, Out)
             : exportPerfetto(T, Request.Only, Request.WithDevices, Out);
}

/// Writes beside a file that it replaces, which a failure leaves as it was.
/// A pipe or a device is written to directly.
Survey exportFile(const Trace &T, const ExportRequest &Request) {
  const std::string &Output = Request.Output;
  if (Output == "-" || !Crew::leads())
    return exportStream(T, Request, stdout);
  std::error_code Ignored;
  if (fs::is_directory(Output, Ignored))
    throw Error("'{}' is a folder; give -o a file", Output);
  const bool Replaces = fs::is_regular_file(Output, Ignored);
  if (Replaces && !Request.Force)
    throw Error("'{}' already exists; add --force to replace it", Output);
  const bool IsDirect = !Replaces && fs::exists(Output, Ignored);
  const fs::path Target = Replaces ? fs::canonical(Output) : fs::path(Output);
  const fs::path Draft =
      IsDirect ? Target
               : Target.parent_path() / fmt::format(".instr-{}", getpid());
  const auto Failure = [&] {
    return Error("cannot write '{}': {}", Output, strerror(errno));
  };
  std::unique_ptr<FILE, int (*)(FILE *)> Out(
      fopen(Draft.c_str(), IsDirect ? "w" : "wx"), fclose);
  if (!Out)
    throw Failure();
  try {
    Survey Run = exportStream(T, Request, Out.get());
    if (ferror(Out.get()) || fclose(Out.release()) != 0 ||
        (!IsDirect && rename(Draft.c_str(), Target.c_str()) != 0))
      throw Failure();
    return Run;
  } catch (...) {
    if (!IsDirect)
      fs::remove(Draft, Ignored);
    throw;
  }
}

Syntax exportSyntax(ExportRequest &Into) {
  Syntax S{"instr export [--format FORMAT] -o OUT [DIR] [OPTIONS]",
           "Writes the trace for other tools.\n\nFormats:\n"
           "  otf2      an archive in the folder OUT, with the anchor "
           "OUT/traces.otf2\n"
           "  perfetto  a file for ui.perfetto.dev, with slices, flows and "
           "counters\n"
           "  folded    a line for each call path, for flame-graph tools",
           {{"format", "otf2|perfetto|folded", "default otf2",
             [&Into](auto &Text) {
               Into.As = parseChoice(Text, {"otf2", "perfetto", "folded"});
             }},
            {"output", "OUT", "the folder or file to write; - is stdout",
             [&Into](auto &Text) { Into.Output = Text; }, 'o'},
            {"force", "", "replace OUT, or the archive in it",
             [&Into](auto &) { Into.Force = true; }},
            searchOption(Into.SearchDirs),
            {"no-devices", "", "leave out GPU streams, which Scalasca rejects",
             [&Into](auto &) { Into.WithDevices = false; }}},
           "  instr export --format otf2 -o otf2 instr-000\n"
           "  instr export --format perfetto -o run.pftrace --rank 0-3 --from "
           "2 --to 2.5\n"
           "  instr export --format folded -o - | flamegraph.pl > flames.svg"};
  std::ranges::move(selectionOptions(Into.Only), std::back_inserter(S.Options));
  return S;
}

void checkRequest(const ExportRequest &Request) {
  const bool IsArchive = Request.As == ExportRequest::Otf2;
  if (Request.Output.empty())
    throw UsageError("-o OUT is needed: the {} to write",
                     IsArchive ? "folder" : "file");
  if (IsArchive && Request.Output == "-")
    throw UsageError("an OTF2 archive is a folder, and cannot go to stdout");
  if (IsArchive &&
      (!Request.Only.Threads.Ranges.empty() || !Request.Only.Module.empty()))
    throw UsageError("OTF2's teams and messages need whole ranks, so it takes "
                     "--rank, --from and --to, but not --thread or --module");
  if (Request.As == ExportRequest::Perfetto && Request.Output == "-" &&
      isatty(STDOUT_FILENO))
    throw UsageError(
        "a Perfetto trace is binary; give -o a file, or redirect stdout");
}

int exportTrace(const Words &Operands, ExportRequest &Request) {
  const bool IsArchive = Request.As == ExportRequest::Otf2,
             IsStdout = Request.Output == "-";
  std::vector<std::string> Notes;
  {
    const ProgressLine Shown(!Crew::Current &&
                             (!IsStdout || !isatty(STDOUT_FILENO)));
    Trace T = openOperand(Operands, Request.SearchDirs);
    if (T.Processes.empty())
      throw Error("there is nothing to export: {}",
                  T.Faults.empty() ? "the trace holds no events" : T.Faults[0]);
    Request.Only.checkAgainst(T);
    if (Request.As != ExportRequest::Folded)
      Request.Only.From =
          std::max(Request.Only.From, withEvents(T, Request.Only).From);
    Reading.expect(T, Request.Only.Ranks);
    const Survey Run =
        IsArchive ? exportArchive(T, Request) : exportFile(T, Request);
    Notes = Run.notes(T);
    if (Request.Only.From > Run.End)
      Notes.push_back(fmt::format(
          "--from lies after the end of the run, which took {:.6f} s.",
          static_cast<double>(Run.End) / 1e9));
  }
  if (!Crew::leads())
    return 0;
  for (const std::string &Note : Notes)
    say("note: " + Note);
  if (!IsStdout)
    say("wrote " +
        quoteForShell({IsArchive
                           ? (fs::path(Request.Output) / "traces.otf2").string()
                           : Request.Output}));
  return 0;
}

} // namespace

int exportCommand(const Words &Given) {
  ExportRequest Request;
  Sharing Ranks;
  Syntax S = exportSyntax(Request);
  S.Options.push_back(Ranks.option());
  const Words Operands = parseArguments(S, Given);
  checkRequest(Request);
  return Ranks.run([&] { return exportTrace(Operands, Request); });
}

} // namespace instr
