// `instr export`.
#include "analysis/base/AnalysisRanks.h"
#include "analysis/export/Folded.h"
#include "analysis/export/Otf2.h"
#include "analysis/export/Perfetto.h"
#include "analysis/export/Scalasca.h"
#include "analysis/export/Sqlite.h"
#include "analysis/model/Names.h"
#include "analysis/store/Folding.h"
#include "driver/Commands.h"
#include "driver/ProgressLine.h"
#include "driver/ViewOptions.h"
#include "driver/output/OutputFile.h"
#include "driver/ranks/ParallelAnalysis.h"

#include <sys/resource.h>
#include <unistd.h>

namespace fs = std::filesystem;

namespace instr {

namespace {

struct ExportRequest {
  enum Format : uint8_t { Otf2, Perfetto, Folded, Sqlite };
  size_t As = Otf2;
  std::string Output;
  Selection Only;
  Words SearchDirs;
  bool Force = false, WithDevices = true, ForScalasca = false;
};

/// libotf2 keeps a file open for each thread that is being written.
void allowManyFiles() {
  if (rlimit Limit{}; getrlimit(RLIMIT_NOFILE, &Limit) == 0) {
    Limit.rlim_cur = Limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &Limit);
  }
}

void checkArchiveFolder(const ExportRequest &Request) {
  const std::string &Out = Request.Output;
  refuseInsideTrace(Out, Out);
  if (std::error_code Ignored; !fs::exists(Out, Ignored))
    return;
  if (!fs::is_directory(Out))
    throw Error("'{}' is a file, and an OTF2 archive is a folder; give -o "
                "another name",
                Out);
  checkOtf2Replaceable(Out);
  if (!Request.Force && !fs::is_empty(Out))
    throw Error("'{}' already exists and is not empty; --force writes there, "
                "and replaces only an earlier export",
                Out);
}

Coverage exportInto(const Trace &T, const ExportRequest &Request) {
  checkArchiveFolder(Request);
  const std::string &Out = Request.Output;
  std::error_code Failure;
  const bool IsNew = fs::create_directories(Out, Failure);
  if (Failure)
    throw Error("cannot write in '{}': {}", Out, Failure.message());
  try {
    const Draft Archive(Out, Out);
    std::string Shared = Archive.path();
    if (AnalysisRanks::Current)
      AnalysisRanks::Current->share(AnalysisRanks::Root, Shared);
    Coverage Run =
        exportOtf2(T, Archive.path(), Request.WithDevices, Request.Only);
    // Again, since a large export takes long.
    checkOtf2Replaceable(Out);
    Archive.publish(Otf2Entries);
    return Run;
  } catch (...) {
    if (IsNew)
      fs::remove(Out, Failure);
    throw;
  }
}

Coverage exportArchive(Trace &T, const ExportRequest &Request) {
  // Communicators still name the others, as they do ranks that were not
  // recorded.
  std::erase_if(T.Processes, [&](const Process &P) {
    return !Request.Only.Ranks.contains(P.Rank);
  });
  allowManyFiles();
  if (AnalysisRanks::isRoot())
    return exportInto(T, Request);
  std::string Shared;
  AnalysisRanks::Current->share(AnalysisRanks::Root, Shared);
  if (std::error_code Ignored; !fs::is_directory(Shared, Ignored))
    throw Error("'{}' must be on a file system that all ranks share",
                Request.Output);
  return exportOtf2(T, Shared, Request.WithDevices, Request.Only);
}

Coverage exportStream(const Trace &T, const ExportRequest &Request, FILE *Out) {
  return Request.As == ExportRequest::Folded
             ? exportFolded(T, Request.Only, Out)
             : exportPerfetto(T, Request.Only, Request.WithDevices, Out);
}

Coverage exportFile(const Trace &T, const ExportRequest &Request) {
  if (!AnalysisRanks::isRoot())
    return exportStream(T, Request, stdout);
  OutputFile Out(Request.Output, Request.Force
                                     ? OutputFile::Replaces::AnyButPack
                                     : OutputFile::Replaces::Nothing);
  if (Request.As == ExportRequest::Perfetto && Out.isTerminal())
    throw UsageError(
        "a Perfetto trace is binary; give -o a file, or redirect stdout");
  if (Request.As == ExportRequest::Sqlite && Out.draft().empty())
    throw UsageError("a database needs a plain file; give -o one");
  Coverage Run = Request.As == ExportRequest::Sqlite
                     ? exportSqlite(T, Request.Only, Out.draft())
                     : exportStream(T, Request, Out.stream());
  Out.finish();
  return Run;
}

Syntax exportSyntax(ExportRequest &Into) {
  Syntax S{
      "instr export [--format FORMAT] -o OUT [DIR] [OPTIONS]",
      "Writes the trace for other tools.\n\nFormats:\n"
      "  otf2      an archive in the folder OUT, with the anchor "
      "OUT/traces.otf2\n"
      "  perfetto  a file for ui.perfetto.dev, with slices, flows and "
      "counters\n"
      "  folded    a line for each call path, for flame-graph tools\n"
      "  sqlite    a database of calls, messages, waits, tasks and samples",
      {{"format", "otf2|perfetto|folded|sqlite", "default otf2",
        [&Into](auto &Text) {
          Into.As = parseChoice(Text, {"otf2", "perfetto", "folded", "sqlite"});
        }},
       {"output", "OUT", "the folder or file to write; - is stdout",
        [&Into](auto &Text) { Into.Output = Text; }, 'o'},
       {"force", "", "replace the file OUT, or an earlier export in it",
        [&Into](auto &) { Into.Force = true; }},
       searchOption(Into.SearchDirs),
       {"no-devices", "", "leave out GPU streams",
        [&Into](auto &) { Into.WithDevices = false; }},
       {"scalasca", "",
        "leave out what Scalasca rejects: GPU streams, helper processes, "
        "and threads outside OpenMP teams",
        [&Into](auto &) {
          Into.ForScalasca = true;
          Into.WithDevices = false;
        }}},
      "  instr export --format otf2 -o otf2 instr-000\n"
      "  instr export --format perfetto -o run.pftrace --rank 0-3 --from "
      "2 --to 2.5\n"
      "  instr export --format folded -o - | flamegraph.pl > flames.svg"};
  std::ranges::move(selectionOptions(Into.Only), std::back_inserter(S.Options));
  referToViews(S);
  return S;
}

void checkRequest(const ExportRequest &Request) {
  const bool IsArchive = Request.As == ExportRequest::Otf2;
  if (Request.Output.empty())
    throw UsageError("-o OUT is needed: the {} to write",
                     IsArchive ? "folder" : "file");
  if (Request.ForScalasca && !IsArchive)
    throw UsageError("--scalasca is for --format otf2");
  if (!Request.WithDevices && Request.As >= ExportRequest::Folded)
    throw UsageError("--no-devices is for --format otf2 and perfetto; folded "
                     "stacks and databases have no GPU streams");
  if (IsArchive && Request.Output == "-")
    throw UsageError("an OTF2 archive is a folder, and cannot go to stdout");
  if (IsArchive &&
      (!Request.Only.Threads.Ranges.empty() || !Request.Only.Module.empty()))
    throw UsageError("OTF2's teams and messages need whole ranks, so it takes "
                     "--rank, --from and --to, but not --thread or --module");
}

int exportTrace(const Words &Operands, ExportRequest &Request) {
  const bool IsArchive = Request.As == ExportRequest::Otf2,
             IsStdout = Request.Output == "-";
  // A database has one writer.
  if (Request.As == ExportRequest::Sqlite) {
    if (!AnalysisRanks::isRoot())
      return 0;
    AnalysisRanks::Current = nullptr;
  }
  std::vector<std::string> Notes;
  {
    const ProgressLine Shown(!AnalysisRanks::Current &&
                             (!IsStdout || !isatty(STDOUT_FILENO)));
    Trace T = openOperand(Operands, Request.SearchDirs);
    if (T.Processes.empty())
      throw Error("there is nothing to export: {}",
                  T.Faults.empty() ? "the trace holds no events" : T.Faults[0]);
    if (Request.ForScalasca)
      Notes = trimForScalasca(T);
    Request.Only.checkAgainst(T);
    if (Request.As != ExportRequest::Folded)
      Request.Only.From =
          std::max(Request.Only.From, withEvents(T, Request.Only).From);
    ReadingProgress.expect(T, Request.Only.Ranks);
    const Coverage Run =
        IsArchive ? exportArchive(T, Request) : exportFile(T, Request);
    std::ranges::move(Run.notes(T), std::back_inserter(Notes));
    if (Request.Only.From > Run.End)
      Notes.push_back(fmt::format(
          "--from lies after the end of the run, which took {:.6f} s.",
          static_cast<double>(Run.End) / 1e9));
  }
  if (!AnalysisRanks::isRoot())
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
  ParallelAnalysis Ranks;
  Syntax S = exportSyntax(Request);
  S.Options.push_back(Ranks.option());
  const Words Operands = parseArguments(S, Given);
  checkRequest(Request);
  return Ranks.run([&] { return exportTrace(Operands, Request); });
}

} // namespace instr
