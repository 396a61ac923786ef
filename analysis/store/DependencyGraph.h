// All that one location of a run needed of another, whether or not it had to
// wait; and what each location was doing meanwhile.
#ifndef INSTR_ANALYSIS_STORE_DEPENDENCYGRAPH_H
#define INSTR_ANALYSIS_STORE_DEPENDENCYGRAPH_H

#include "analysis/store/ActivityLog.h"
#include "analysis/store/Dependency.h"
#include "analysis/store/mpi/MessageTable.h"

namespace instr {

struct PathNode {
  SiteRef Site = NoSite;
  uint32_t Parent = None;
};
/// Outermost first.
std::vector<SiteRef> sitesOn(const std::vector<PathNode> &Paths, uint32_t Path);

/// A thread's part in one barrier, of a team or of pthreads. An edge has only
/// the last thread to come; with all of them, a prediction finds who would be
/// last then.
struct BarrierPart {
  /// Counts the process's barriers.
  uint64_t Barrier;
  /// An arrival has one time. A departure has those of its wait.
  Time Begin, Ready;
  uint32_t Thread, Path, Members;
  bool Departs;
};

struct RankGraph {
  /// Its call tree; node 0 is the root.
  std::vector<PathNode> Paths;
  /// Between its threads, tasks and devices, in no order.
  Spool<Dependency> Edges;
  Spool<BarrierPart> Barriers;
  /// By thread, and then by stream.
  std::vector<LocationLog> Activity;
  /// By path: the main thread's selected time outside parallel regions, while
  /// the other threads of the largest team were idle.
  std::vector<Time> SerialTimes;
  uint32_t LargestTeam = 1;
  /// A call that has launched work on a device.
  struct Launch {
    uint32_t Thread;
    SiteRef Site;
    Time When;
  };
  /// By `DeviceWork::Call`.
  std::unordered_map<uint64_t, Launch> Launches;
  Time End = 0;
  /// The thread whose recorded work ended last.
  uint32_t LastThread = 0;

  std::vector<SiteRef> sitesOn(uint32_t Path) const {
    return instr::sitesOn(Paths, Path);
  }
};

/// When ranks share the analysis, only the root has the lists.
struct DependencyGraph {
  static constexpr const char *CacheName = nullptr;
  static Results::Finisher plan(Results &Found, DependencyGraph &Into);

  /// By rank.
  std::vector<RankGraph> Ranks;
  MessageTable Messages;
  Coverage Run;

  /// A cause may be unknown, or on a rank that was not recorded.
  bool has(Location Where) const {
    return Where.Rank < Ranks.size() &&
           Where.Thread < Ranks[Where.Rank].Activity.size();
  }
  /// Gives every edge, in no order.
  template <class Visitor>
  void forEachEdge(const Trace &T, Visitor &&Visit) const {
    for (const RankGraph &Each : Ranks)
      Each.Edges.forEach(Visit);
    Messages.forEachEdge(T, Visit);
  }
};

} // namespace instr

#endif
