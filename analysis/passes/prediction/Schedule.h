// The dependency graph as steps in the order of their measured times, which is
// an order in which a prediction can take them.
//
// A *link* is a message, a collective instance, a barrier, or any other edge.
// Some locations signal it, and some await it; those go on once all have
// signalled.
#ifndef INSTR_ANALYSIS_PASSES_PREDICTION_SCHEDULE_H
#define INSTR_ANALYSIS_PASSES_PREDICTION_SCHEDULE_H

#include "analysis/store/DependencyGraph.h"

namespace instr {

struct LinkStep {
  /// Of an await: when it could go on. It had waited for `Before`, and its call
  /// went on for `After`.
  Time When = 0, Before = 0, After = 0;
  /// 0 if what it waited for is not known.
  uint64_t Link = 0;
  uint64_t Bytes = 0;
  Location Where;
  /// The link's steps in all.
  uint32_t Signals = 0, Awaits = 0;
  /// Of an await, as in `Dependency`.
  uint32_t Path = 0;
  /// Of an await, its `Dependency::Object`; of a message's signal, the sender.
  uint32_t Object = None;
  enum class Role : uint8_t {
    Signal,
    /// A signal that makes a thread or a team's member.
    Fork,
    /// A signal at a barrier of threads; and at one that holds all ranks.
    ThreadsMeet,
    RanksMeet,
    Await,
    /// An await whose location had nothing to do before.
    Start,
  } Is = Role::Signal;
  WaitKind Kind = WaitKind::LateSender;
  /// How often it takes the network's latency.
  uint8_t Hops = 0;

  bool isSignal() const { return Is < Role::Await; }
  /// Of a location's awaits at one time, the one that has waited comes first.
  auto key() const {
    return std::pair(When,
                     __uint128_t{uint64_t{!isSignal()} << 63 |
                                 uint64_t{Where.Rank} << 32 | Where.Thread}
                             << 1 |
                         !Before);
  }
};

struct Schedule {
  static constexpr const char *CacheName = nullptr;
  static Results::Finisher plan(Results &Found, Schedule &Into);

  Sorter<LinkStep> Steps;
  /// When all ranks were inside one collective.
  struct Moment {
    Time When;
    Time key() const { return When; }
  };
  Sorter<Moment> InStep;
  /// Without one, messages keep them in step over stretches of this length.
  Time LongestPhase = UINT64_MAX;
  /// The run lasts until each of these has reached its time.
  std::vector<std::pair<Location, Time>> Ends;
};

} // namespace instr

#endif
