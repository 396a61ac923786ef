// What a result needs to take part in the pass over the events.
#ifndef INSTR_ANALYSIS_STORE_COLLECTOR_H
#define INSTR_ANALYSIS_STORE_COLLECTOR_H

#include "analysis/model/Selection.h"
#include "analysis/replay/Visitor.h"
#include "analysis/store/CallTree.h"

namespace instr {

class ActivityLog;

/// One process's call tree, which all collectors of a pass share: a frame's
/// `Node` is its place in it. Only a collector that needs one sets the log.
struct CallPaths {
  CallTree Tree;
  ActivityLog *Log = nullptr;
  /// It is shown each node's calls until it clears that node's `IsWatched`,
  /// which costs less than to see every function.
  struct NodeWatcher {
    virtual void entered(const ThreadState &, const Frame &, Time) = 0;
    virtual void left(const ThreadState &, const Frame &, Time) = 0;

  protected:
    ~NodeWatcher() = default;
  } *Watcher = nullptr;
};

/// What a collector works on.
struct Scope {
  const Trace &T;
  const Process &P;
  const Selection &Only;
  /// `Only.sitesOf(T)`.
  const PerSite<bool> &WantedSites;
  CallPaths &Paths;
};

/// Makes one process's part of a result, in a member named `Found`. It sees
/// threads in the order of `Interleaving::Calls`.
class Collector : public Visitor, protected Scope {
public:
  explicit Collector(const Scope &Of) : Scope(Of) {}
  virtual ~Collector() = default;

  /// Before the events, if the process's totals stand for some of them.
  virtual void addTotals(const StoredTotals &) {}
  /// After the events.
  virtual void finish(const ReplayResult &) {}

  /// Most events are one plain function's call of another. A collector is not
  /// shown those unless it sets this.
  bool SeesEveryFunction = false;
  /// Set by the pass, which spares itself the calls of hooks that do nothing.
  bool HasEnter = true, HasLeave = true;

protected:
  bool isSelected(const ThreadState &S, Time When) const {
    return Only.containsTime(When) && Only.Threads.contains(S.Info->Number);
  }
};

/// The part of a trace that a result is made from.
enum class Covers : uint8_t {
  /// The selected ranks, while all of them have events.
  KeptEvents,
  /// The same time on every rank, since any may be the cause of a wait.
  AllRanks,
  /// The selected ranks' whole run, with totals where events are not kept.
  WholeRun,
  /// The events that lead up to the end of the selection.
  LastEvents,
};

} // namespace instr

#endif
