#include "analysis/model/EventCursor.h"

namespace instr {

using abi::EventKind;
namespace field = abi::field;

bool EventCursor::stop(std::string_view Reason) {
  if (!Stopped)
    Fault = Chunks.fault().empty() ? Reason : Chunks.fault();
  Stopped = true;
  Next = End = nullptr;
  return false;
}

bool EventCursor::nextChunk() {
  while (!Stopped && Chunks.next()) {
    if (Chunks.baseTicks() < Ticks)
      return stop("is damaged: its time runs backwards");
    Ticks = Chunks.baseTicks();
    Next = Chunks.bytes().data();
    End = Next + Chunks.bytes().size();
    if (Next != End)
      return true;
  }
  return stop("");
}

bool EventCursor::checkReferences() {
  const abi::Event &E = Current;
  const auto IsComm = [&](uint64_t Id) { return Id && Id < P.Comms.size(); };
  const auto IsPeer = [&](uint64_t Comm, uint64_t Peer) {
    return IsComm(Comm) &&
           Peer < std::max<size_t>(T.peersOf(P, Comm).size(), 1);
  };
  if (abi::eventInfo(E.Kind).Effect == abi::StackEffect::Push) {
    const bool OpensTeam =
        E.Kind == EventKind::Fork || E.Kind == EventKind::TeamBegin;
    if (!isRegion(E[0]) ||
        (OpensTeam && T.Sites[P.Sites[E[0]]].EndBarrier == None))
      return stop("has events of a region that is not defined");
  }
  if ((E.Kind == EventKind::Send &&
       !IsPeer(E[field::Send::Comm], E[field::Send::Peer])) ||
      (E.Kind == EventKind::Receive &&
       !IsPeer(E[field::Receive::Comm], E[field::Receive::Peer])) ||
      (E.Kind == EventKind::Collective && !IsComm(E[field::Collective::Comm])))
    return stop("has events of a communicator or rank that is not defined");
  return true;
}

} // namespace instr
