// Writes the events of an OTF2 archive. Regions keep the ids that they have in
// the `Trace`.
#include "abi/Api.h"
#include "analysis/base/Error.h"
#include "analysis/export/Clipper.h"
#include "analysis/export/Otf2Files.h"
#include "analysis/export/Otf2Mpi.h"
#include "analysis/replay/Gather.h"
#include "analysis/replay/Replay.h"

#include <unordered_set>

namespace instr {

namespace {

class EventWriter final : public Visitor {
public:
  EventWriter(OTF2_Archive *Archive, const Trace &T, const Process &P,
              const Selection &Only, Otf2Plan &Plan)
      : Archive(Archive), T(T), P(P), Only(Only), Plan(Plan),
        Windows(P.Threads.size(), Clipper(Only)), Writers(P.Threads.size()),
        Written(P.Threads.size()), Counts(P.Threads.size()), Mpi(T, P, Plan) {}

  void beginThread(const ThreadState &S, Time Now) override {
    Writers[S.Info->Number] =
        check(OTF2_Archive_GetEvtWriter(Archive, locationOf(S)));
    if (marksProgram(S))
      check(OTF2_EvtWriter_ProgramBegin(
          to(S), nullptr, at(S, Now), Plan.Programs.at(P.Program), 0, nullptr));
  }
  void endThread(const ThreadState &S, Time Now) override {
    if (marksProgram(S))
      check(OTF2_EvtWriter_ProgramEnd(to(S), nullptr, at(S, Now),
                                      OTF2_UNDEFINED_INT64));
    check(OTF2_EvtWriter_GetNumberOfEvents(to(S),
                                           &Plan.EventCounts[locationOf(S)]));
    check(OTF2_Archive_CloseEvtWriter(Archive, to(S)));
    Writers[S.Info->Number] = nullptr;
  }
  void enter(const ThreadState &S, Frame &F, bool, Time Now) override {
    windowOf(S).open(Now, [this, &S, Now, Id = T.Sites[F.Site].Region] {
      writeCounts(S, Now);
      check(OTF2_EvtWriter_Enter(to(S), nullptr, at(S, Now), Id));
    });
  }
  void leave(const ThreadState &S, const Frame &F, Time Now) override {
    if (!windowOf(S).close(Now))
      return;
    writeCommCreation(S, F, Now);
    writeCounts(S, Now);
    check(OTF2_EvtWriter_Leave(to(S), nullptr, at(S, Now),
                               T.Sites[F.Site].Region));
  }
  void fork(const ThreadState &S, const Team &Of, Time Now) override {
    const size_t Size = std::max<size_t>(
        Of.Requested, Plan.TeamComms[teamOf(Of)].Locations.size());
    windowOf(S).open(Now, [this, &S, Now, Size] {
      check(OTF2_EvtWriter_ThreadFork(to(S), nullptr, at(S, Now),
                                      OTF2_PARADIGM_OPENMP, Size));
    });
  }
  void join(const ThreadState &S, const Team &, Time Now) override {
    if (windowOf(S).close(Now))
      check(OTF2_EvtWriter_ThreadJoin(to(S), nullptr, at(S, Now),
                                      OTF2_PARADIGM_OPENMP));
  }
  void teamBegin(const ThreadState &S, const Team &Of, Time Now) override {
    windowOf(S).open(Now, [this, &S, Now, Comm = Plan.MpiComms + teamOf(Of)] {
      check(OTF2_EvtWriter_ThreadTeamBegin(to(S), nullptr, at(S, Now), Comm));
    });
  }
  void teamEnd(const ThreadState &S, const Team &Of, Time Now) override {
    if (windowOf(S).close(Now))
      check(OTF2_EvtWriter_ThreadTeamEnd(to(S), nullptr, at(S, Now),
                                         Plan.MpiComms + teamOf(Of)));
  }

  void task(const ThreadState &S, const Task &Of, TaskStep Step,
            Time Now) override {
    if (Step == TaskStep::Create && windowOf(S).admits(Now))
      createTask(S, Of, Now);
    else if (Step == TaskStep::Start || Step == TaskStep::Resume)
      windowOf(S).open(Now, [this, &S, &Of, Now] {
        createTask(S, Of, Now);
        writeTask(OTF2_EvtWriter_ThreadTaskSwitch, S, Of, Now);
      });
    else if (Step >= TaskStep::End && OpenTasks.erase(Of.Ordinal))
      writeTask(OTF2_EvtWriter_ThreadTaskComplete, S, Of, Now);
  }

  void taskReturn(const ThreadState &S, Time Now) override {
    if (windowOf(S).close(Now))
      writeTask(OTF2_EvtWriter_ThreadTaskSwitch, S, S.task(), Now);
  }

  void event(const ThreadState &S, const abi::Event &E, Time Now) override {
    // What is in the window needs its windows and files, and its locks' ends.
    if (!windowOf(S).admits(Now) && E.Kind != abi::EventKind::Open &&
        E.Kind != abi::EventKind::Close && E.Kind != abi::EventKind::Release &&
        (E.Kind != abi::EventKind::Counts || Now > Only.To))
      return;
    if (E.Kind == abi::EventKind::Acquire || E.Kind == abi::EventKind::Release)
      return writeLock(S, E, std::clamp(Now, Only.From, Only.To));
    if (E.Kind == abi::EventKind::Counts) {
      std::vector<OTF2_MetricValue> &Own = Counts[S.Info->Number];
      Own.resize(P.Counters.size());
      for (size_t I = 0; I < Own.size(); ++I)
        Own[I].unsigned_int += E[I];
      return;
    }
    if (E.Kind == abi::EventKind::Value) {
      constexpr OTF2_Type Type = OTF2_TYPE_DOUBLE;
      const OTF2_MetricValue Value{.unsigned_int =
                                       E.as<abi::event::Value>().Bits};
      if (const auto Class = Plan.Values.find(
              T.Sites[P.Sites[E.as<abi::event::Value>().Region]].Region);
          Class != Plan.Values.end())
        check(OTF2_EvtWriter_Metric(to(S), nullptr, at(S, Now), Class->second,
                                    1, &Type, &Value));
      return;
    }
    const Time Began = at(S, S.Last);
    if (E.Kind == abi::EventKind::FileCalls)
      return writeFileCalls(to(S), Plan, P, E.as<abi::event::FileCalls>(),
                            Began, at(S, Now));
    // A request whose start lies outside the window has no end in it either.
    const bool Ends =
        E.Kind == abi::EventKind::Done || E.Kind == abi::EventKind::Cancelled;
    if (!Ends || (S.Operation && Only.containsTime(S.Operation->Recorded)))
      Mpi.write(to(S), E, S.Operation, Began, at(S, Now));
  }

private:
  uint64_t locationOf(const ThreadState &S) const {
    return Plan.FirstLocation[P.Rank] + S.Info->Number;
  }
  OTF2_EvtWriter *to(const ThreadState &S) const {
    return Writers[S.Info->Number];
  }
  /// A record that the replay dates back must not precede one already written.
  Time at(const ThreadState &S, Time When) {
    return Written[S.Info->Number] = std::max(
               Written[S.Info->Number], std::clamp(When, Only.From, Only.To));
  }
  Clipper &windowOf(const ThreadState &S) { return Windows[S.Info->Number]; }
  /// A part of a run has neither the program's beginning nor its end.
  bool marksProgram(const ThreadState &S) const {
    return S.Info->IsMain && !Only.From && Only.To == UINT64_MAX;
  }
  /// To OTF2, a call that makes a communicator is a collective of its parent.
  void writeCommCreation(const ThreadState &S, const Frame &F, Time Now) {
    const Region &R = T.regionOf(F.Site);
    if ((R.Role != abi::Role::Communicator && R.Role != abi::Role::Topology) ||
        R.Traits & abi::Defers || !Only.containsTime(Now))
      return;
    if (const Wait *For = S.Requests->lastWaitAt(S, F.Site);
        For && Plan.IsNameable[For->Comm]) {
      check(
          OTF2_EvtWriter_MpiCollectiveBegin(to(S), nullptr, at(S, F.Entered)));
      check(OTF2_EvtWriter_MpiCollectiveEnd(
          to(S), nullptr, at(S, Now), OTF2_COLLECTIVE_OP_CREATE_HANDLE,
          Plan.Refs[For->Comm], OTF2_UNDEFINED_UINT32, 0, 0));
    }
  }
  void writeCounts(const ThreadState &S, Time Now) {
    if (const std::vector<OTF2_MetricValue> &Own = Counts[S.Info->Number];
        !Own.empty()) {
      OTF2_Type Types[abi::MostCounters];
      std::ranges::fill(Types, OTF2_TYPE_UINT64);
      check(OTF2_EvtWriter_Metric(to(S), nullptr, at(S, Now),
                                  Plan.Counters.at(P.Counters), Own.size(),
                                  Types, Own.data()));
    }
  }

  /// A task from before the window is created where it first runs in it.
  void createTask(const ThreadState &S, const Task &Of, Time Now) {
    if (OpenTasks.insert(Of.Ordinal).second)
      writeTask(OTF2_EvtWriter_ThreadTaskCreate, S, Of, Now);
  }

  /// Generation 0 is the implicit task. A task outside every team has one of
  /// its creator alone.
  void writeTask(auto Write, const ThreadState &S, const Task &Of, Time Now) {
    const uint32_t Comm =
        Of.In ? teamOf(*Of.In) : Plan.LoneTeams[P.Rank].at(Of.Creator);
    const std::vector<uint64_t> &Members = Plan.TeamComms[Comm].Locations;
    const uint32_t Creator =
        std::min<size_t>(Of.CreatorNumber, Members.size() - 1);
    check(Write(to(S), nullptr, at(S, Now), Plan.MpiComms + Comm, Creator,
                Of.IsImplicit ? 0 : 1 + Of.Ordinal % UINT32_MAX));
  }

  /// Only the outermost use of a nestable lock counts. Overhead control may
  /// have left out either record of a pair.
  void writeLock(const ThreadState &S, const abi::Event &E, Time Now) {
    Lock &L = Locks
                  .try_emplace(E.as<abi::event::Acquire>().Address,
                               Lock{static_cast<uint32_t>(Locks.size())})
                  .first->second;
    const bool Acquires = E.Kind == abi::EventKind::Acquire;
    if (L.Holder == S.Info->Number)
      L.Depth += Acquires ? 1 : -1;
    if (L.Holder != None && (!L.Depth || L.Holder != S.Info->Number))
      release(L, Now);
    if (!Acquires || L.Holder != None)
      return;
    L = {L.Id, L.Order + 1, S.Info->Number, 1};
    check(OTF2_EvtWriter_ThreadAcquireLock(
        to(S), nullptr, at(S, Now), OTF2_PARADIGM_OPENMP, L.Id, L.Order));
  }

  struct Lock {
    uint32_t Id, Order = 0, Holder = None;
    int Depth = 0;
  };
  void release(Lock &L, Time Now) {
    if (OTF2_EvtWriter *Out = Writers[L.Holder])
      check(OTF2_EvtWriter_ThreadReleaseLock(
          Out, nullptr, Written[L.Holder] = std::max(Written[L.Holder], Now),
          OTF2_PARADIGM_OPENMP, L.Id, L.Order));
    L.Holder = None;
  }

  /// Teams are first asked for in the order of their ordinals.
  uint32_t teamOf(const Team &Of) {
    auto &Index = Of.data<std::optional<uint32_t>>();
    if (!Index) {
      if (!NextTeams.peek())
        throw Error("the trace has changed while it was exported");
      Index = Plan.FirstTeamComm[P.Rank] + *NextTeams.peek();
      NextTeams.pop();
    }
    return *Index;
  }

  OTF2_Archive *Archive;
  const Trace &T;
  const Process &P;
  const Selection &Only;
  Otf2Plan &Plan;
  Spool<uint64_t>::Reader NextTeams{Plan.Teams[P.Rank]};
  std::vector<Clipper> Windows;
  /// The ordinals of those whose creation is written, and not yet their end.
  std::unordered_set<uint64_t> OpenTasks;
  /// By thread: its writer, and the time of its last record.
  std::vector<OTF2_EvtWriter *> Writers;
  std::vector<Time> Written;
  /// By thread: its counters so far; empty until it has read them.
  std::vector<std::vector<OTF2_MetricValue>> Counts;
  MpiRecordWriter Mpi;
  /// By address.
  std::unordered_map<uint64_t, Lock> Locks;
};

/// A stream's work may overlap by a little, and a location's regions may not.
void writeStream(OTF2_Archive *Archive, const Trace &T, const Selection &Only,
                 Otf2Plan &Plan, size_t Index) {
  const auto &[P, Stream] = Plan.Streams[Index];
  const uint64_t Location = Plan.FirstLocation.back() + Index;
  OTF2_EvtWriter *Out = check(OTF2_Archive_GetEvtWriter(Archive, Location));
  Time Last = Only.From;
  for (const DeviceWork &Work : Stream->Work) {
    if (P->ToTime(Work.EndTicks) < Only.From ||
        P->ToTime(Work.StartTicks) > Only.To)
      continue;
    Last = std::max(Last, P->ToTime(Work.StartTicks));
    check(OTF2_EvtWriter_Enter(Out, nullptr, Last, T.Sites[Work.Site].Region));
    Last = std::clamp(P->ToTime(Work.EndTicks), Last, Only.To);
    check(OTF2_EvtWriter_Leave(Out, nullptr, Last, T.Sites[Work.Site].Region));
  }
  check(OTF2_EvtWriter_GetNumberOfEvents(Out, &Plan.EventCounts[Location]));
  check(OTF2_Archive_CloseEvtWriter(Archive, Out));
}

} // namespace

void writeOtf2Events(OTF2_Archive *Archive, const Trace &T,
                     const Selection &Only, Otf2Plan &Plan, Coverage &Run) {
  check(OTF2_Archive_OpenEvtFiles(Archive));
  const auto CountsOf = [&](const Process &P) {
    return std::span(Plan.EventCounts)
        .subspan(Plan.FirstLocation[P.Rank], P.Threads.size());
  };
  Run = gather<std::vector<uint64_t>>(
      T, {},
      [&](const Process &P, auto &Counts) {
        EventWriter Writer(Archive, T, P, Only, Plan);
        ReplayResult Result = replay(T, P, Writer);
        Counts.assign(CountsOf(P).begin(), CountsOf(P).end());
        return Result;
      },
      [&](const Process &P, const auto &Counts) {
        std::ranges::copy(Counts, CountsOf(P).begin());
      });
}

void completeOtf2Locations(OTF2_Archive *Archive, const Trace &T,
                           const Selection &Only, Otf2Plan &Plan) {
  for (size_t Index = 0; Index < Plan.Streams.size(); ++Index)
    writeStream(Archive, T, Only, Plan, Index);
  // Readers want both files of every location, however empty.
  std::vector<bool> HasThreads(T.Ranks);
  for (const Process &P : T.Processes)
    HasThreads[P.Rank] = !P.Threads.empty();
  for (uint32_t Rank = 0; Rank < T.Ranks; ++Rank)
    if (!HasThreads[Rank])
      check(OTF2_Archive_CloseEvtWriter(
          Archive,
          check(OTF2_Archive_GetEvtWriter(Archive, Plan.FirstLocation[Rank]))));
  check(OTF2_Archive_CloseEvtFiles(Archive));
  check(OTF2_Archive_OpenDefFiles(Archive));
  for (uint64_t Location = 0; Location < Plan.EventCounts.size(); ++Location)
    check(OTF2_Archive_CloseDefWriter(
        Archive, check(OTF2_Archive_GetDefWriter(Archive, Location))));
  check(OTF2_Archive_CloseDefFiles(Archive));
}

} // namespace instr
