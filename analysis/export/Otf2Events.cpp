// Writes the events of an OTF2 archive. Regions keep the ids that they have in
// the `Trace`.
#include "analysis/export/Otf2Mpi.h"
#include "analysis/model/Replay.h"

namespace instr {

namespace {

class EventWriter : public Visitor {
public:
  EventWriter(OTF2_Archive *Archive, const Trace &T, const Process &P,
              Otf2Plan &Plan)
      : Archive(Archive), T(T), P(P), Plan(Plan), Writers(P.Threads.size()),
        Written(P.Threads.size()), Mpi(T, P, Plan) {}

  void beginThread(const ThreadState &S, Time) {
    Writers[S.Info->Number] =
        check(OTF2_Archive_GetEvtWriter(Archive, locationOf(S)));
  }
  void endThread(const ThreadState &S, Time) {
    check(OTF2_EvtWriter_GetNumberOfEvents(to(S),
                                           &Plan.EventCounts[locationOf(S)]));
    check(OTF2_Archive_CloseEvtWriter(Archive, to(S)));
  }
  void enter(const ThreadState &S, Frame &F, bool, Time Now) {
    check(OTF2_EvtWriter_Enter(to(S), nullptr, at(S, Now),
                               T.Sites[F.Site].Region));
  }
  void leave(const ThreadState &S, const Frame &F, Time Now) {
    check(OTF2_EvtWriter_Leave(to(S), nullptr, at(S, Now),
                               T.Sites[F.Site].Region));
  }
  void fork(const ThreadState &S, const Team &Of, Time Now) {
    const size_t Size = Plan.TeamComms[teamOf(Of)].Locations.size();
    check(OTF2_EvtWriter_ThreadFork(to(S), nullptr, at(S, Now),
                                    OTF2_PARADIGM_OPENMP,
                                    std::max<size_t>(Of.Requested, Size)));
  }
  void join(const ThreadState &S, const Team &, Time Now) {
    check(OTF2_EvtWriter_ThreadJoin(to(S), nullptr, at(S, Now),
                                    OTF2_PARADIGM_OPENMP));
  }
  void teamBegin(const ThreadState &S, const Team &Of, uint32_t, Time Now) {
    check(OTF2_EvtWriter_ThreadTeamBegin(to(S), nullptr, at(S, Now),
                                         Plan.MpiComms + teamOf(Of)));
  }
  void teamEnd(const ThreadState &S, const Team &Of, Time Now) {
    check(OTF2_EvtWriter_ThreadTeamEnd(to(S), nullptr, at(S, Now),
                                       Plan.MpiComms + teamOf(Of)));
  }

  void event(const ThreadState &S, const abi::Event &E, Time Now) {
    const Time Began = at(S, S.Last);
    Mpi.write(to(S), E, Began, at(S, Now));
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
    return Written[S.Info->Number] = std::max(Written[S.Info->Number], When);
  }
  uint32_t teamOf(const Team &Of) const {
    return Plan.Teams[P.Rank].at(Of.Ordinal);
  }

  OTF2_Archive *Archive;
  const Trace &T;
  const Process &P;
  Otf2Plan &Plan;
  /// By thread: its writer, and the time of its last record.
  std::vector<OTF2_EvtWriter *> Writers;
  std::vector<Time> Written;
  MpiRecordWriter Mpi;
};

} // namespace

void writeOtf2Events(OTF2_Archive *Archive, const Trace &T, Otf2Plan &Plan,
                     Survey &Run) {
  check(OTF2_Archive_OpenEvtFiles(Archive));
  Run = survey(T, {}, [&](const Process &P) {
    EventWriter Writer(Archive, T, P, Plan);
    return replay(T, P, Writer);
  });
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
