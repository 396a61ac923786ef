#include "analysis/import/native/TraceFiles.h"

#include "analysis/base/Error.h"
#include "analysis/import/native/PackSections.h"
#include "analysis/import/native/Savers.h"

#include <algorithm>
#include <climits>

namespace fs = std::filesystem;

namespace instr {

namespace {

void putHeader(std::string &Out, const abi::StreamHeader &Header) {
  putText(Out, {reinterpret_cast<const char *>(&Header), sizeof Header});
}

abi::StreamHeader takeHeader(SectionReader &In) {
  abi::StreamHeader Header{};
  In.text().copy(reinterpret_cast<char *>(&Header), sizeof Header);
  return Header;
}

/// Where a process's section lies, and by thread those of its events.
struct PackedProcess {
  uint64_t Offset;
  std::map<uint32_t, std::vector<uint64_t>> Places;
};

ProcessFiles unpackProcess(const fs::path &Pack, const PackedProcess &Of) {
  const std::string Bytes =
      readSection(InputFile(Pack), Of.Offset).value_or("");
  SectionReader In(Bytes);
  ProcessFiles P;
  const std::string_view Name = In.text().substr(0, NAME_MAX);
  const fs::path Folder =
      Pack / (Name.empty() ? fmt::format("process at byte {}", Of.Offset)
                           : fs::path(Name).filename().string());
  P.Definitions.Path = Folder / abi::DefinitionsFile;
  P.Definitions.Header = takeHeader(In);
  for (std::string *Text :
       {&P.Fault, &P.TotalsFault, &P.RingFault, &P.TotalsBytes})
    *Text = In.text();
  const std::string_view Definitions = In.text();
  P.Bytes.assign(Definitions.begin(), Definitions.end());
  parseProcessFiles(P);
  for (const abi::ThreadDef &Thread : P.Threads) {
    StreamSnapshot &S = P.Streams[Thread.Index];
    S.Path = Folder / fmt::format("{}{}", abi::ThreadPrefix, Thread.Index);
    S.Header = takeHeader(In);
    S.Fault = In.text();
    S.FileSize = In.number();
    S.KeptFromTicks = In.number();
    S.Lies = StreamSnapshot::Layout::Packed;
    S.Store = Pack;
    if (const auto Found = Of.Places.find(Thread.Index);
        Found != Of.Places.end())
      S.Places = Found->second;
    if (In.failed())
      break;
  }
  if (!In.failed())
    return P;
  ProcessFiles Damaged;
  Damaged.Definitions.Path = P.Definitions.Path;
  Damaged.Definitions.Header.End = 1;
  Damaged.Fault = "is damaged or cut short";
  return Damaged;
}

/// A pack has only the streams that the definitions name, so it must inherit
/// what the others show.
ProcessFiles readFolder(const fs::path &Folder) {
  const std::string Name = Folder.filename();
  std::error_code Ignored;
  if (const size_t At = Name.rfind(abi::FailureInfix);
      At != Name.npos && fs::is_regular_file(Folder, Ignored)) {
    ProcessFiles Failed;
    Failed.Definitions.Path = Folder / abi::DefinitionsFile;
    Failed.Definitions.Header.Stopped = abi::StopReason::SystemError;
    Failed.Definitions.Header.StoppedErrno =
        strtoul(&Name[At] + strlen(abi::FailureInfix), nullptr, 10);
    return Failed;
  }
  ProcessFiles P = readProcessFiles(Folder);
  if (awaitSavers(P))
    P = readProcessFiles(Folder);
  if (P.Process || P.Streams.empty())
    return P;
  P.Definitions.Header.End = std::max<uint64_t>(P.Definitions.Header.End, 1);
  if (P.Fault.empty())
    P.Fault = "is damaged: it does not describe its process";
  return P;
}

void addFault(TraceFiles &Files, const char *File, const std::string &Fault) {
  if (!Fault.empty())
    Files.Faults.push_back(fmt::format("'{}' {}", File, Fault));
}

SourceFiles unpackSources(std::string_view Bytes) {
  constexpr size_t MostFiles = 100000;
  SourceFiles Sources;
  for (SectionReader In(Bytes); !In.empty() && Sources.size() < MostFiles;) {
    std::optional<std::string> &Text = Sources[std::string(In.text())];
    if (In.number())
      Text = In.text();
  }
  return Sources;
}

void openPack(const InputFile &In, TraceFiles &Files) {
  const std::string Name = Files.Path.string();
  uint32_t Version = 0;
  In.readWhole(PackMagic.size(), Version);
  checkVersion(Name, Version);
  Files.PackSize = In.size();
  auto Processes = std::make_shared<std::vector<PackedProcess>>();
  std::string AnchorText;
  uint64_t At = PackMagic.size() + sizeof Version;
  SectionHeader Next{};
  for (; In.readWhole(At, Next) && Next.Kind != SectionKind::End;
       At += sizeof Next + Next.StoredSize) {
    if (Next.Kind == SectionKind::Process) {
      Processes->push_back({At, {}});
    } else if (hasEvents(Next.Kind)) {
      if (Next.Process >= Processes->size())
        break;
      (*Processes)[Next.Process].Places[Next.Thread].push_back(At);
    } else if (std::optional<std::string> Bytes = readSection(In, At); !Bytes) {
      break;
    } else if (Next.Kind == SectionKind::Outcomes) {
      Files.Outcomes = parseOutcomes(*Bytes);
    } else if (Next.Kind == SectionKind::Sources) {
      Files.Sources = unpackSources(*Bytes);
    } else if (Next.Kind == SectionKind::Symbols) {
      Files.Symbols = std::move(*Bytes);
    } else if (Next.Kind == SectionKind::Anchor) {
      AnchorText = std::move(*Bytes);
    }
  }
  const std::optional<std::string> Last =
      Next.Kind == SectionKind::End ? readSection(In, At) : std::nullopt;
  if (!Last)
    Files.Faults.push_back(
        fmt::format("the pack is damaged or cut short at byte {}",
                    std::min(At, Files.PackSize)));
  else
    for (SectionReader Inherited(*Last); !Inherited.empty();)
      Files.Faults.emplace_back(Inherited.text());
  std::string Fault;
  Files.Run = parseAnchor(AnchorText, Name, Fault);
  addFault(Files, abi::AnchorFile, Fault);
  Files.Processes = Processes->size();
  Files.Read = [Pack = Files.Path, Processes](size_t Index) {
    return unpackProcess(Pack, (*Processes)[Index]);
  };
}

} // namespace

std::string packProcess(const ProcessFiles &P) {
  std::string Out;
  putText(Out, P.Definitions.Path.parent_path().filename().string());
  putHeader(Out, P.Definitions.Header);
  for (const std::string *Text :
       {&P.Fault, &P.TotalsFault, &P.RingFault, &P.TotalsBytes})
    putText(Out, *Text);
  putText(Out,
          {reinterpret_cast<const char *>(P.Bytes.data()), P.Bytes.size()});
  for (const abi::ThreadDef &Thread : P.Threads) {
    const StreamSnapshot &S = P.Streams.at(Thread.Index);
    putHeader(Out, S.Header);
    putText(Out, S.Fault);
    putNumber(Out, S.FileSize);
    putNumber(Out, S.KeptFromTicks);
  }
  return Out;
}

std::string packSources(const SourceFiles &Sources) {
  std::string Out;
  for (const auto &[Path, Text] : Sources) {
    putText(Out, Path);
    putNumber(Out, Text.has_value());
    if (Text)
      putText(Out, *Text);
  }
  return Out;
}

void readKeptCode(TraceFiles &Files) {
  const InputFile In(Files.Path / abi::CodeFolder / abi::CodeFile);
  if (In.isMissing())
    return;
  SectionHeader First{};
  In.readWhole(0, First);
  const std::optional<std::string> Sources = readSection(In, 0),
                                   Symbols = readSection(
                                       In, sizeof First + First.StoredSize);
  Files.Sources = unpackSources(Sources.value_or(""));
  Files.Symbols = Symbols.value_or("");
  if (!Sources || !Symbols)
    Files.Faults.push_back(fmt::format("'{}/{}' is damaged or cut short",
                                       abi::CodeFolder, abi::CodeFile));
}

bool isPack(const fs::path &Path) {
  return InputFile(Path).startsWith(PackMagic);
}

TraceFiles openTraceFiles(const fs::path &Path) {
  TraceFiles Files;
  Files.Path = Path;
  std::string Start(PackMagic.size(), 0);
  const InputFile In(Path);
  Start.resize(In.read(0, Start.data(), Start.size()));
  if (!Start.empty() && PackMagic.starts_with(Start)) {
    openPack(In, Files);
    return Files;
  }
  std::string AnchorFault, OutcomeFault;
  Files.Run = readAnchor(Path, AnchorFault);
  Files.Outcomes = readOutcomes(Path, OutcomeFault);
  addFault(Files, abi::AnchorFile, AnchorFault);
  addFault(Files, abi::OutcomeFile, OutcomeFault);
  readKeptCode(Files);
  std::vector<fs::path> Found;
  std::error_code Failure;
  for (const fs::directory_entry &Entry : fs::directory_iterator(Path, Failure))
    if (Entry.path().filename().string().starts_with(abi::ProcessPrefix))
      Found.push_back(Entry.path());
  if (Failure)
    throw Error("cannot list '{}': {}", Path.string(), Failure.message());
  std::ranges::sort(Found);
  Files.Processes = Found.size();
  Files.Read = [Found](size_t Index) { return readFolder(Found[Index]); };
  return Files;
}

} // namespace instr
