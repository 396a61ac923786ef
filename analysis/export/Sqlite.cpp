#include "analysis/export/Sqlite.h"

#include "analysis/export/Database.h"
#include "analysis/model/Names.h"
#include "analysis/passes/WaitStates.h"
#include "analysis/passes/Wrappers.h"
#include "analysis/replay/Callers.h"
#include "analysis/replay/Replay.h"
#include "analysis/views/Views.h"

namespace instr {

namespace {

/// The file is a draft until it is whole, so it needs no journal.
constexpr const char *Schema = R"(
PRAGMA journal_mode = OFF;
PRAGMA synchronous = OFF;
PRAGMA user_version = 1;
BEGIN;
CREATE TABLE run (command TEXT, label TEXT, wall_s REAL, ranks INTEGER);
CREATE TABLE notes (text TEXT);
CREATE TABLE threads (rank INTEGER, thread INTEGER, name TEXT, host TEXT);
CREATE TABLE regions (
  region INTEGER PRIMARY KEY, name TEXT, category TEXT, file TEXT,
  line INTEGER, module TEXT);
CREATE TABLE sites (
  site INTEGER PRIMARY KEY, position TEXT, file TEXT, line INTEGER);
CREATE TABLE calls (
  id INTEGER PRIMARY KEY, parent INTEGER REFERENCES calls, rank INTEGER,
  thread INTEGER, region INTEGER REFERENCES regions,
  site INTEGER REFERENCES sites, start_s REAL, time_s REAL, self_s REAL,
  count INTEGER);
CREATE TABLE messages (
  sender INTEGER, receiver INTEGER, sender_thread INTEGER,
  receiver_thread INTEGER, communicator TEXT, tag INTEGER, bytes INTEGER,
  sent_s REAL, received_s REAL, send_site INTEGER REFERENCES sites,
  receive_site INTEGER REFERENCES sites);
CREATE TABLE waits (
  kind TEXT, rank INTEGER, thread INTEGER, function TEXT,
  region INTEGER REFERENCES regions, site INTEGER REFERENCES sites,
  start_s REAL, wait_s REAL, caused_by_rank INTEGER, caused_by_thread INTEGER);
CREATE TABLE tasks (
  rank INTEGER, id INTEGER, parent INTEGER, region INTEGER REFERENCES regions,
  creator_thread INTEGER, thread INTEGER, created_s REAL, start_s REAL,
  end_s REAL, state TEXT);
CREATE TABLE samples (
  rank INTEGER, thread INTEGER, at_s REAL, cpu_s REAL,
  call INTEGER REFERENCES calls, region INTEGER REFERENCES regions, file TEXT,
  line INTEGER);
)";

Cell idCell(uint32_t Id) { return Id == None ? Cell() : Cell(uint64_t{Id}); }

/// One process's calls, tasks and samples. A frame's `Node` is its number among
/// the process's calls, from 1; one that is not selected keeps its parent's.
class EventRows final : public Visitor {
public:
  EventRows(Database &Out, const Trace &T, const Process &P,
            const Selection &Only, uint64_t &LastId)
      : Out(Out), T(T), P(P), Only(Only), WantedSites(Only.sitesOf(T)),
        FirstId(LastId), LastId(LastId), Threads(P.Threads.size()) {}

  void enter(const ThreadState &S, Frame &F, bool IsCall, Time Now) override {
    charge(S, Now);
    const bool IsWanted = Only.Threads.contains(S.Info->Number) &&
                          WantedSites[F.Site] && Now <= Only.To;
    Threads[S.Info->Number].push_back(
        {IsWanted, F.Node, 0, IsCall && Now >= Only.From});
    if (!IsWanted)
      return;
    if (++LastId - FirstId > UINT32_MAX)
      throw Error("rank {} has too many calls for a database; select a part "
                  "with --to",
                  P.Rank);
    F.Node = LastId - FirstId;
  }
  void leave(const ThreadState &S, const Frame &F, Time Now) override {
    charge(S, Now);
    const OpenCall Own = Threads[S.Info->Number].back();
    Threads[S.Info->Number].pop_back();
    if (Own.IsWanted && Now >= Only.From)
      Out.insert("calls",
                 {callCell(F.Node), callCell(Own.Parent), idCell(P.Rank),
                  idCell(S.Info->Number), idCell(T.Sites[F.Site].Region),
                  idCell(F.Site), seconds(Only.clip(F.Entered)),
                  seconds(Only.clip(Now) - Only.clip(F.Entered)),
                  seconds(Own.Self), Own.Count});
  }

  void event(const ThreadState &S, const abi::Event &E, Time Now) override {
    std::vector<OpenCall> &Calls = Threads[S.Info->Number];
    if (E.Kind == abi::EventKind::Sample) {
      addSample(S, sampleTime(P, E, Now), sampleWeight(E));
    } else if (E.Kind == abi::EventKind::FileCalls && !Calls.empty()) {
      Calls.back().Count *= E.as<abi::event::FileCalls>().Calls;
    } else if (E.Kind == abi::EventKind::Polls && Calls.size() > 1 &&
               Only.containsTime(S.Last) && Only.containsTime(Now)) {
      // The time between the polls is their caller's.
      const auto Run = E.as<abi::event::Polls>();
      const Time Between =
          std::min(P.ToTime.span(Run.TicksBetween), Now - S.Last);
      Calls.back().Count += Run.More;
      Calls.back().Self -= Between;
      Calls.end()[-2].Self += Between;
    }
  }

  void task(const ThreadState &S, const Task &Of, TaskStep Step,
            Time Now) override {
    if (Step == TaskStep::Start)
      Of.data<TaskStart>() = {S.Info->Number, Now};
    if (Step < TaskStep::End || !Only.containsTime(Of.Created) ||
        !Only.Threads.contains(Of.Creator) || !WantedSites[Of.Site])
      return;
    const auto *Start = Of.find<TaskStart>();
    Out.insert("tasks",
               {idCell(P.Rank), Of.Ordinal, Of.Parent,
                idCell(T.Sites[Of.Site].Region), idCell(Of.Creator),
                Start ? idCell(Start->Thread) : Cell(), seconds(Of.Created),
                Start ? Cell(seconds(Start->When)) : Cell(),
                Step == TaskStep::End ? Cell(seconds(Now)) : Cell(),
                Step == TaskStep::End       ? "completed"
                : Step == TaskStep::Discard ? "discarded"
                                            : "unfinished"});
  }

private:
  struct OpenCall {
    bool IsWanted;
    uint32_t Parent;
    Time Self;
    uint64_t Count;
  };
  struct TaskStart {
    uint32_t Thread;
    Time When;
  };

  Cell callCell(uint32_t Number) const {
    return Number ? Cell(FirstId + Number) : Cell();
  }
  void charge(const ThreadState &S, Time Now) {
    if (std::vector<OpenCall> &Calls = Threads[S.Info->Number]; !Calls.empty())
      Calls.back().Self += Only.clip(Now) - Only.clip(S.Last);
  }

  /// It goes to the innermost function that is in no runtime, as in `hotspots`.
  void addSample(const ThreadState &S, Time When, Time Weight) {
    if (!Only.containsTime(When) || !Only.Threads.contains(S.Info->Number))
      return;
    const Frame &In = S.Stack.back();
    Path.clear();
    if (S.IsWorker && S.Stack.size() == 1 && T.IdleSite != NoSite)
      Path = {T.IdleSite};
    else if (In.Site == NoSite ||
             categoryOf(T.regionOf(In.Site)) == Category::Compute)
      unrecordedCalls(T, S, S.Stack.size(), /*Inlined=*/false,
                      Skipped::Runtimes, Path);
    const SiteRef Site = Path.empty() ? In.Site : Path.back();
    if (Site == NoSite ? !Only.Module.empty() : !WantedSites[Site])
      return;
    const std::vector<Caller> Users = userCallers(T, S);
    const auto [File, Line] = Users.empty() || Users[0].Point == NoPoint
                                  ? std::pair<std::string, uint32_t>()
                                  : positionOf(T, Users[0]);
    Out.insert("samples",
               {idCell(P.Rank), idCell(S.Info->Number), seconds(When),
                seconds(Weight), callCell(In.Node),
                idCell(Site == NoSite ? NoRegion : T.Sites[Site].Region), File,
                lineCell(Line)});
  }

  Database &Out;
  const Trace &T;
  const Process &P;
  const Selection &Only;
  const PerSite<bool> WantedSites;
  const uint64_t FirstId;
  uint64_t &LastId;
  std::vector<std::vector<OpenCall>> Threads;
  std::vector<SiteRef> Path;
};

void addDefinitionRows(Database &Out, const Trace &T, const Coverage &Run) {
  constexpr const char *Categories[CategoryCount] = {
      "compute", "mpi", "openmp", "cuda", "locks", "io"};
  Out.insert("run", {quoteForShell(T.Run.Command), T.Run.Label,
                     seconds(Run.End), uint64_t{T.Processes.size()}});
  for (const std::string &Note : Run.notes(T))
    Out.insert("notes", {Note});
  for (const Process *P : Run.Processes)
    for (const Thread &Each : P->Threads)
      Out.insert("threads",
                 {idCell(P->Rank), idCell(Each.Number), Each.Name, P->Host});
  for (RegionRef Id{}; Id < T.Regions.size(); ++Id) {
    const Region &R = T.Regions[Id];
    Out.insert("regions", {idCell(Id), R.Name,
                           R.Role == abi::Role::Sleep ? "sleep"
                           : R.joinsThread()
                               ? "join"
                               : Categories[static_cast<size_t>(categoryOf(R))],
                           R.File, lineCell(R.Line), R.Module});
  }
  for (SiteRef Id{}; Id < T.Sites.size(); ++Id)
    Out.insert("sites", {idCell(Id), T.Sites[Id].Position, T.Sites[Id].File,
                         lineCell(T.Sites[Id].Line)});
}

/// A message is selected if either of its ends is.
void addMessageRows(Database &Out, const Results &Found,
                    const MessageTable &Messages) {
  const Selection &Only = Found.Kept;
  const PerSite<bool> WantedSites = Only.sitesOf(Found.T);
  const auto EndOf = [](MessageTable::Side Parts) {
    return Parts.empty() || Parts.back().OnlyObserves || Parts.back().IsEpoch ||
                   Parts.back().Site == NoSite
               ? nullptr
               : &Parts.back();
  };
  Messages.forEachMessage([&](MessageTable::Side Sends,
                              MessageTable::Side Receives) {
    const OperationPart *Send = EndOf(Sends), *Receive = EndOf(Receives);
    if (!(Send && Only.contains({Send->Of.From, Send->Thread}) &&
          Only.containsTime(Send->Started) && WantedSites[Send->Site]) &&
        !(Receive && Only.contains({Receive->Of.To, Receive->In.Thread}) &&
          Only.containsTime(Receive->In.Exit) && WantedSites[Receive->Site]))
      return;
    const OperationPart &Either = Send ? *Send : *Receive;
    Out.insert("messages",
               {idCell(Either.Of.From), idCell(Either.Of.To),
                idCell(Send ? Send->Thread : None),
                idCell(Receive ? Receive->In.Thread : None),
                Found.T.commName(Either.Of.Comm), idCell(Either.Of.Tag),
                Either.Bytes, Send ? Cell(seconds(Send->Started)) : Cell(),
                Receive ? Cell(seconds(Receive->In.Exit)) : Cell(),
                idCell(Send ? Send->Site : NoSite),
                idCell(Receive ? Receive->Site : NoSite)});
  });
}

void addWaitRows(Database &Out, Results &Found) {
  const Trace &T = Found.T;
  const Selection &Only = Found.Kept;
  const PerSite<bool> WantedSites = Only.sitesOf(T);
  const auto &Graph = Found.get<DependencyGraph>();
  const CallerFinder Callers(T, Found.get<Profile>());
  // By rank and call path.
  std::map<std::pair<uint32_t, uint32_t>, std::string> Functions;
  Found.get<WaitStates>().Waits.forEach([&](const Dependency &W) {
    const RankGraph &Own = Graph.Ranks[W.Where.Rank];
    const SiteRef Site = Own.Paths[W.Path].Site;
    const Time From = Only.clip(W.Begin), To = Only.clip(W.Ready);
    if (From == To || !Only.contains(W.Where) ||
        (Site == NoSite ? !Only.Module.empty() : !WantedSites[Site]))
      return;
    const auto [Function, IsNew] =
        Functions.try_emplace({W.Where.Rank, W.Path});
    if (IsNew)
      Function->second = Callers.callerOf(Own.sitesOn(W.Path)).Function;
    Out.insert("waits",
               {nameOf(W.Kind), idCell(W.Where.Rank), idCell(W.Where.Thread),
                Function->second,
                idCell(Site == NoSite ? NoRegion : T.Sites[Site].Region),
                idCell(Site), seconds(From), seconds(To - From),
                idCell(W.Cause.Rank),
                idCell(W.Cause.Rank == None ? None : W.Cause.Thread)});
  });
}

} // namespace

Coverage exportSqlite(const Trace &T, const Selection &Only,
                      const std::filesystem::path &File) {
  Database Out(File);
  Out.run(Schema);
  Results Found(T, Only);
  Found.want<WaitStates, Profile>();
  addMessageRows(Out, Found, Found.get<DependencyGraph>().Messages);
  addWaitRows(Out, Found);
  uint64_t LastId = 0;
  Coverage Run = forEachProcess(
      T, Only.Ranks,
      [&](const Process &P) {
        EventRows Rows(Out, T, P, Found.Kept, LastId);
        return replay(T, P, Rows);
      },
      /*InParallel=*/false);
  addDefinitionRows(Out, T, Run);
  Out.run("COMMIT");
  return Run;
}

} // namespace instr
