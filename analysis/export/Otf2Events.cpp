// Writes the events of an OTF2 archive. Regions and communicators keep the ids
// that they have in the `Trace`.
#include "analysis/export/Otf2Plan.h"
#include "analysis/model/Replay.h"

namespace instr {

namespace {

using abi::EventKind;
namespace field = abi::field;

class EventWriter : public Visitor {
public:
  EventWriter(OTF2_Archive *Archive, const Trace &T, const Process &P,
              Otf2Plan &Plan)
      : Archive(Archive), T(T), P(P), Plan(Plan), Writers(P.Threads.size()),
        Written(P.Threads.size()) {}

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
                                         T.Comms.size() + teamOf(Of)));
  }
  void teamEnd(const ThreadState &S, const Team &Of, Time Now) {
    check(OTF2_EvtWriter_ThreadTeamEnd(to(S), nullptr, at(S, Now),
                                       T.Comms.size() + teamOf(Of)));
  }

  void event(const ThreadState &S, const abi::Event &E, Time Now) {
    switch (E.Kind) {
    case EventKind::Send:
      return transfer<field::Send>(S, E, Now, OTF2_EvtWriter_MpiSend,
                                   OTF2_EvtWriter_MpiIsend);
    case EventKind::Receive:
      return transfer<field::Receive>(S, E, Now, OTF2_EvtWriter_MpiRecv,
                                      OTF2_EvtWriter_MpiIrecv);
    case EventKind::SendDone:
      return check(
          OTF2_EvtWriter_MpiIsendComplete(to(S), nullptr, at(S, Now), E[0]));
    case EventKind::Post:
      return check(
          OTF2_EvtWriter_MpiIrecvRequest(to(S), nullptr, at(S, Now), E[0]));
    case EventKind::Cancelled:
      return check(
          OTF2_EvtWriter_MpiRequestCancelled(to(S), nullptr, at(S, Now), E[0]));
    case EventKind::Collective:
      return collective(S, E, Now);
    default:
      return;
    }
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

  template <class Field>
  void transfer(const ThreadState &S, const abi::Event &E, Time Now,
                auto WriteBlocking, auto WriteNonblocking) {
    if (!Plan.IsNameable[P.Comms[E[Field::Comm]].Comm])
      return;
    const OTF2_CommRef Comm = P.Comms[E[Field::Comm]].Comm;
    check(E[Field::Request]
              ? WriteNonblocking(to(S), nullptr, at(S, Now), E[Field::Peer],
                                 Comm, E[Field::Tag], E[Field::Bytes],
                                 E[Field::Request])
              : WriteBlocking(to(S), nullptr, at(S, Now), E[Field::Peer], Comm,
                              E[Field::Tag], E[Field::Bytes]));
  }

  /// The trace has one record, at the end; so no begin is ever left open.
  void collective(const ThreadState &S, const abi::Event &E, Time Now) {
    using Field = field::Collective;
    constexpr OTF2_CollectiveOp Operations[] = {
        OTF2_COLLECTIVE_OP_BARRIER, OTF2_COLLECTIVE_OP_BCAST,
        OTF2_COLLECTIVE_OP_REDUCE, OTF2_COLLECTIVE_OP_ALLREDUCE};
    const OTF2_CommRef Comm = P.Comms[E[Field::Comm]].Comm;
    if (E[Field::Operation] >= std::size(Operations) || !Plan.IsNameable[Comm])
      return;
    check(OTF2_EvtWriter_MpiCollectiveBegin(to(S), nullptr, at(S, S.Last)));
    check(OTF2_EvtWriter_MpiCollectiveEnd(
        to(S), nullptr, at(S, Now), Operations[E[Field::Operation]], Comm,
        E[Field::Root] == abi::NoRoot ? OTF2_COLLECTIVE_ROOT_NONE
                                      : E[Field::Root] - 1,
        E[Field::Sent], E[Field::Received]));
  }

  OTF2_Archive *Archive;
  const Trace &T;
  const Process &P;
  Otf2Plan &Plan;
  /// By thread: its writer, and the time of its last record.
  std::vector<OTF2_EvtWriter *> Writers;
  std::vector<Time> Written;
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
