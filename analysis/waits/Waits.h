// Follows what each thread of a process is blocked on in MPI.
#ifndef INSTR_ANALYSIS_WAITS_WAITS_H
#define INSTR_ANALYSIS_WAITS_WAITS_H

#include "analysis/replay/Visitor.h"

#include <algorithm>
#include <map>
#include <utility>

namespace instr {

struct Wait {
  abi::Awaited For = abi::Awaited::Receive;
  /// The peer is a rank of the trace, or a collective's root; `None` is any.
  uint32_t Comm = None, Peer = None, Tag = None;
  /// The call that is blocked.
  uint32_t Site = None;
};

class WaitTracker {
public:
  WaitTracker(const Trace &T, const Process &P)
      : T(T), P(P), Blocking(P.Threads.size()), Named(P.Threads.size()) {}

  void add(const ThreadState &S, const abi::Event &E) {
    using abi::Awaited;
    namespace field = abi::field;
    switch (E.Kind) {
    case abi::EventKind::Await:
      if (!E[field::Await::Comm])
        Blocking[S.Info->Number].erase(S.Stack.back().Site);
      else
        Blocking[S.Info->Number][S.Stack.back().Site] =
            waitFor(std::min(static_cast<Awaited>(E[0]), Awaited::Collective),
                    E[field::Await::Comm], E[field::Await::MaybePeer],
                    E[field::Await::MaybeTag]);
      break;
    case abi::EventKind::AwaitRequest: {
      auto &[Entered, Ids] = Named[S.Info->Number];
      if (std::exchange(Entered, S.Stack.back().Entered) !=
          S.Stack.back().Entered)
        Ids.clear();
      Ids.push_back(E[0]);
      break;
    }
    case abi::EventKind::Post:
      Requests[E[0]] =
          waitFor(Awaited::Receive, E[field::Post::Comm],
                  E[field::Post::MaybePeer], E[field::Post::MaybeTag]);
      break;
    case abi::EventKind::Send:
      if (const uint64_t Id = E[field::Send::Request])
        Requests[Id] =
            waitFor(Awaited::Send, E[field::Send::Comm],
                    E[field::Send::Peer] + 1, E[field::Send::Tag] + 1);
      break;
    case abi::EventKind::Collective:
      if (const uint64_t Id = E[field::Collective::Request])
        Requests[Id] = waitFor(Awaited::Collective, E[field::Collective::Comm],
                               E[field::Collective::Root], 0);
      break;
    case abi::EventKind::Receive:
      Requests.erase(E[field::Receive::Request]);
      break;
    case abi::EventKind::Done:
    case abi::EventKind::Cancelled:
      Requests.erase(E[0]);
      break;
    default:
      break;
    }
  }

  /// What the thread's last call at a site has waited for, if anything.
  const Wait *lastAt(const ThreadState &S, uint32_t Site) const {
    const auto &BySite = Blocking[S.Info->Number];
    const auto Found = BySite.find(Site);
    return Found == BySite.end() ? nullptr : &Found->second;
  }

  /// A test, or a wait for many requests, does not name them; so it gets all
  /// that are under way.
  std::vector<Wait> of(const ThreadState &S) const {
    std::vector<Wait> Found;
    size_t Depth = S.Stack.size() - 1;
    while (Depth && T.regionOf(S.Stack[Depth].Site).Model != abi::Paradigm::Mpi)
      --Depth;
    if (!Depth)
      return Found;
    const Frame &Call = S.Stack[Depth];
    const auto &[Entered, Ids] = Named[S.Info->Number];
    const std::string &Name = T.regionOf(Call.Site).Name;
    if (const Wait *Last = lastAt(S, Call.Site))
      Found.push_back(*Last);
    else if (Name == "MPI_Finalize" && P.Comms.size() > 1)
      Found.push_back({abi::Awaited::Collective, P.Comms[1].Comm});
    else if (Name.starts_with("MPI_Wait") || Name.starts_with("MPI_Test"))
      for (const auto &[Id, Request] : Requests)
        if (Entered != Call.Entered || std::ranges::count(Ids, Id))
          Found.push_back(Request);
    for (Wait &W : Found)
      W.Site = Call.Site;
    return Found;
  }

private:
  Wait waitFor(abi::Awaited What, uint64_t Comm, uint64_t MaybePeer,
               uint64_t MaybeTag) const {
    return {What, P.Comms[Comm].Comm,
            MaybePeer ? T.rankOf(P, Comm, MaybePeer - 1) : None,
            MaybeTag ? static_cast<uint32_t>(MaybeTag - 1) : None};
  }

  const Trace &T;
  const Process &P;
  /// By thread and site: what its last call waited for.
  std::vector<std::map<uint32_t, Wait>> Blocking;
  /// By thread: when its last wait began, and the requests of that.
  std::vector<std::pair<Time, std::vector<uint64_t>>> Named;
  std::map<uint64_t, Wait> Requests;
};

} // namespace instr

#endif
