#include "analysis/import/Import.h"

#include "analysis/base/Error.h"
#include "analysis/import/native/Retention.h"
#include "analysis/import/otf2/ImportOtf2.h"
#include "analysis/import/unify/Unify.h"

#include <algorithm>
#include <sstream>

namespace fs = std::filesystem;

namespace instr {

namespace {

ProcessFacts gatherFacts(const ProcessFiles &Files,
                         const abi::ProcessDef &Def) {
  ProcessFacts F;
  F.BootId = Def.BootId;
  F.CountsCycles = Def.CountsCycles;
  F.Start = F.Latest = Def.Start;
  F.RealTime = Def.RealTime;
  const auto Consider = [&](const abi::ClockPair &Pair) {
    if (Pair.Ticks > F.Latest.Ticks)
      F.Latest = Pair;
  };
  // A window that is being flushed may have half of a new pair.
  for (const auto &[Index, Stream] : Files.Streams)
    if (Stream.Fault.empty() &&
        Stream.Header.Window.Offset == Stream.Header.End)
      Consider(Stream.Header.Window.Clock);
  Consider(Files.Definitions.Header.Window.Clock);
  F.Saver = Files.Definitions.Header.Saver;
  if (const auto &End = Files.Exit ? Files.Exit : Files.Exec) {
    F.Latest = End->Clock;
    F.ExitTicks = End->Clock.Ticks;
  }
  F.WasForked = !Def.Ancestor.empty();
  F.EndsInExec = Files.Exec.has_value();
  if (Files.Rank) {
    F.Job = Files.Rank->Job;
    F.WorldRank = Files.Rank->Rank;
    F.WorldSize = Files.Rank->Size;
  }
  const auto Copy = [](std::span<const uint32_t> List) {
    return std::vector(List.begin(), List.end());
  };
  for (const abi::CommDef &C : Files.Comms)
    F.Comms.push_back({C.Shape,
                       C.Parent,
                       C.Order,
                       {Copy(C.Members), Copy(C.MemberRuns)},
                       {Copy(C.RemoteMembers), Copy(C.RemoteRuns)},
                       C.Origin,
                       C.Ticks,
                       ""});
  for (const abi::CommNameDef &Named : Files.CommNames)
    F.Comms[Named.Comm - 1].Name = Named.Name;
  return F;
}

Placement describePlacement(const abi::PlacementDef &Def) {
  Placement Of{Def.Ticks, Def.RunningNanoseconds, Def.ReadyNanoseconds, {}, {},
               Def.Nodes, Def.CpuLimit,           Def.LimitedGroup};
  if (Def.MaybeMigrations)
    Of.Migrations = Def.MaybeMigrations - 1;
  for (size_t Cpu = 0; Cpu < 32 * Def.Cpus.size(); ++Cpu)
    Of.Cpus[Cpu] = Def.Cpus[Cpu / 32] >> Cpu % 32 & 1;
  return Of;
}

Process describeProcess(ProcessFiles &Files, const abi::ProcessDef &Def) {
  Process P;
  P.Pid = Def.Pid;
  P.Host = Def.Host;
  P.Program = Def.Program;
  P.Functions = Def.Functions;
  P.Processor = Def.Processor;
  P.Settings = Def.Settings;
  P.MpiLibrary = Files.Rank ? Files.Rank->Library : "";
  const abi::StreamHeader &Header = Files.Definitions.Header;
  P.DroppedEvents = Header.DroppedEvents;
  P.Stopped = Header.Stopped;
  if (Header.LostChildren)
    P.Omissions.push_back(fmt::format("Children that process {} forked could "
                                      "not write to the trace, as after "
                                      "a setuid, and are missing: {} of them",
                                      Def.Pid, Header.LostChildren));
  P.StoppedErrno = static_cast<int>(Header.StoppedErrno);
  if (P.Stopped != abi::StopReason::None)
    P.LastTicks = Header.StoppedTicks;
  for (const abi::OmissionDef &Omission : Files.Omissions) {
    P.Omissions.emplace_back(Omission.Text);
    if (Omission.Lacks != abi::Paradigm::User)
      P.UnrecordedApis.push_back(Omission.Lacks);
  }

  std::istringstream Names(
      std::string(Files.Counters ? Files.Counters->Names : ""));
  for (std::string Name;
       P.Counters.size() < abi::MostCounters && std::getline(Names, Name, ',');)
    P.Counters.push_back(Name);
  for (const abi::ThreadDef &T : Files.Threads) {
    Thread &New = P.Threads.emplace_back();
    New.IsMain = T.Tid == Def.Pid;
    New.StartTicks = T.StartTicks;
    New.Tid = T.Tid;
    New.StoredAs = T.Index;
  }
  for (const abi::ThreadNameDef &Named : Files.ThreadNames)
    P.Threads[Named.Index].Name = Named.Name;
  for (const abi::PlacementDef &At : Files.Placements)
    P.Threads[At.Index].Placed =
        std::make_shared<Placement>(describePlacement(At));
  for (const abi::PathDef &File : Files.Paths)
    P.Paths.emplace_back(File.Path);
  P.Resident = Files.Resident;
  P.Cpus = Def.Cpus;
  P.HostCpus = Def.HostCpus;
  P.CountsCycles = Def.CountsCycles;
  P.ClockPicoseconds = Def.ClockPicoseconds;
  P.Costs = Def.Costs;
  for (const abi::ModuleDef &Module : Files.Modules)
    P.Setup += Module.SetupNanoseconds;
  if (const auto Main = std::ranges::find_if(P.Threads, &Thread::IsMain);
      Main != P.Threads.end())
    std::rotate(P.Threads.begin(), Main, Main + 1);
  for (uint32_t I = 0; I < P.Threads.size(); ++I)
    P.Threads[I].Number = I;
  connectEvents(Files, P);
  return P;
}

/// Adds processes to the trace, each forked child after its ancestor.
class ProcessUnifier {
public:
  struct Stored {
    ProcessFiles Files;
    size_t Index;
    uint64_t SeenAt;

    fs::path path() const { return Files.Definitions.Path.parent_path(); }
  };

  ProcessUnifier(Trace &T, SymbolAnswers &Binaries)
      : T(T), Regions(T, Binaries) {}

  void offer(Stored New) {
    const ProcessFiles &Files = New.Files;
    if (const abi::StreamHeader &Header = Files.Definitions.Header;
        !Files.Process && Header.Stopped != abi::StopReason::None)
      ++T.Unrecorded[static_cast<int>(Header.StoppedErrno)];
    // A process may be caught, or killed, in the midst of making its folder.
    if (!Files.Process && Files.Streams.empty() &&
        !Files.Definitions.Header.End)
      return;
    for (const auto &[Name, Fault] : {std::pair<const char *, std::string>(
                                          abi::DefinitionsFile, Files.Fault),
                                      {abi::TotalsFile, Files.TotalsFault},
                                      {abi::RingFile, Files.RingFault}})
      if (!Fault.empty())
        T.Faults.push_back(T.describeFault(New.path() / Name, Fault));
    std::deque<Stored> Next;
    for (Next.push_back(std::move(New)); !Next.empty(); Next.pop_front()) {
      Stored &Each = Next.front();
      if (!Each.Files.Process)
        continue;
      const abi::ProcessDef Def = *Each.Files.Process;
      const auto From = Added.find(std::string(Def.Ancestor));
      if (Def.Inherited &&
          (From == Added.end() ||
           T.Processes[From->second.Index].Sites.size() <= Def.Inherited)) {
        Waiting.emplace(Def.Ancestor, std::move(Each));
        continue;
      }
      add(Each, Def, Def.Inherited ? &From->second : nullptr);
      while (auto Child = Waiting.extract(Facts.back().FolderName))
        Next.push_back(std::move(Child.mapped()));
    }
  }

  std::vector<ProcessFacts> finish() {
    for (const auto &[Ancestor, Each] : Waiting)
      T.Faults.push_back(T.describeFault(
          Each.path(), fmt::format("cannot be read: it was forked from '{}', "
                                   "whose definitions are missing or cut short",
                                   Ancestor)));
    Regions.resolvePoints();
    return std::move(Facts);
  }

private:
  struct Ancestor {
    size_t Index;
    std::vector<abi::SwitchedOffDef> SwitchedOff;
  };

  void add(Stored &New, const abi::ProcessDef &Def, const Ancestor *From) {
    ProcessFiles &Files = New.Files;
    T.Bytes +=
        Files.Definitions.FileSize + Files.TotalsBytes.size() + Files.RingSize;
    for (const auto &[Number, Stream] : Files.Streams)
      T.Bytes += Stream.FileSize;
    for (const abi::RuleUseDef &Use : Files.RuleUses)
      T.UsedRules.insert(Use.Rule);
    Facts.push_back(gatherFacts(Files, Def));
    Facts.back().FolderName = New.path().filename();
    Facts.back().SeenAt = New.SeenAt;
    Process &P = T.Processes.emplace_back(describeProcess(Files, Def));
    P.StoredAs = New.Index;
    // No replay of the kept events opens a thread that began after them.
    for (const Thread &Each :
         std::span(P.allThreads()).subspan(P.Threads.size()))
      if (const std::string &Fault = Files.Streams[Each.StoredAs].Fault;
          !Fault.empty())
        T.Faults.push_back(T.describeFault(Each.File, Fault));
    T.UnknownDefinitions += Files.UnknownDefinitions;
    P.Sites = {NoSite};
    if (From) {
      const Process &Parent = T.Processes[From->Index];
      P.Sites.assign(Parent.Sites.begin(),
                     Parent.Sites.begin() + Def.Inherited + 1);
      P.UsesOpenMP = Parent.UsesOpenMP;
      P.UsesGomp = Parent.UsesGomp;
      for (const abi::SwitchedOffDef &Off : From->SwitchedOff)
        if (Off.Region <= Def.Inherited && Off.Ticks <= Def.Start.Ticks)
          Files.SwitchedOff.push_back(Off);
    }
    Regions.add(Files, P);
    Regions.addDevices(Files, P);
    Regions.addPoints(Files, P);
    Added[Facts.back().FolderName] = {T.Processes.size() - 1,
                                      std::move(Files.SwitchedOff)};
  }

  Trace &T;
  RegionUnifier Regions;
  std::vector<ProcessFacts> Facts;
  /// By the name of its folder; and by that of its ancestor's.
  std::map<std::string, Ancestor> Added;
  std::multimap<std::string, Stored> Waiting;
};

} // namespace

Trace unifyDefinitions(TraceFiles &Stored, SymbolAnswers &Binaries) {
  Trace T;
  T.Folder = Stored.Path;
  T.Run = Stored.Run;
  if (!Stored.Symbols.empty() &&
      !Binaries.load(Stored.Symbols, /*AsFallback=*/!Stored.PackSize))
    Stored.Faults.emplace_back("its symbols are damaged");
  T.Sources = Stored.Sources;
  T.Faults = Stored.Faults;
  ProcessUnifier Unifier(T, Binaries);
  for (size_t Index = 0; Index < Stored.Processes; ++Index) {
    const uint64_t SeenAt = monotonicNanoseconds();
    Unifier.offer({Stored.Read(Index), Index, SeenAt});
  }
  const std::vector<ProcessFacts> Facts = Unifier.finish();
  T.Bytes = Stored.PackSize ? Stored.PackSize : T.Bytes;
  fitClocks(T, Facts, Stored);
  assignRanks(T, Facts);
  return T;
}

Trace importTrace(const fs::path &Path,
                  const std::vector<std::string> &SearchDirs) {
  if (const fs::path Anchor = findOtf2Anchor(Path); !Anchor.empty())
    return importOtf2(Anchor, /*WithEvents=*/true);
  refuseOtf2Part(Path);
  TraceFiles Stored = openTraceFiles(Path);
  SymbolAnswers Binaries({SearchDirs, Path, Stored.Run.Started});
  return unifyDefinitions(Stored, Binaries);
}

Trace importWithoutSymbols(const fs::path &Path) {
  if (const fs::path Anchor = findOtf2Anchor(Path); !Anchor.empty())
    return importOtf2(Anchor, /*WithEvents=*/false);
  TraceFiles Stored = openTraceFiles(Path);
  SymbolAnswers Nothing({}, [](const abi::ModuleDef &) { return false; });
  return unifyDefinitions(Stored, Nothing);
}

} // namespace instr
