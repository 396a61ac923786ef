// Changes to a run, whose effect on its length is to be predicted.
#ifndef INSTR_ANALYSIS_PASSES_PREDICTION_SCENARIO_H
#define INSTR_ANALYSIS_PASSES_PREDICTION_SCENARIO_H

#include "analysis/model/Selection.h"
#include "analysis/store/Dependency.h"

namespace instr {

/// A part of the program's time.
struct Code {
  /// With all that they call; empty for the whole program.
  std::set<RegionRef> Regions;
  enum class Part : uint8_t {
    /// Computing, file I/O and sleeping; and an API function's own time, if it
    /// is one of `Regions`.
    Work,
    /// The same, outside parallel regions.
    SerialWork,
    /// `Work`, and what OpenMP's runtime takes for the constructs in it.
    WorkWithOpenMP,
    /// MPI's calls that move data or hold ranks together.
    Communication,
    All,
  } Only = Part::Work;
  NumberSet Ranks{};
  /// Only on the ranks that have run this region.
  RegionRef OnRanksWith = NoRegion;
};

/// New durations for some code. Waits are never changed, but follow.
struct Change {
  Code Of;
  /// What is left of each duration.
  double Scale = 1;
  /// Or this much of its time goes, from all of its calls alike. `None` for a
  /// thread is all of a rank's together. If the activity log knows too little
  /// of that code, the time goes from all of their work.
  std::map<Location, Time> Cuts{};
  /// Who would take over that time. A cut leaves at least their mean time in
  /// the code. Among ranks, all threads of one lose the same share.
  enum class Takers : uint8_t {
    Nobody,
    Ranks,
    Threads
  } CutsGoTo = Takers::Nobody;
  /// Or each takes the mean time in it, from one synchronisation to the next.
  bool BalancesRanks = false, BalancesThreads = false;
};

struct Network {
  Time Latency = 0;
  /// In bytes a second; 0 for no limit.
  uint64_t Bandwidth = 0;
};

struct Scenario {
  std::vector<Change> Changes;
  /// It takes the place of the time in MPI's communication.
  std::optional<Network> Over{};
  /// Nobody waits for these locks, each a rank and a `Dependency::Object`; nor
  /// at these calls.
  std::set<std::pair<uint32_t, uint32_t>> FreeLocks{};
  std::set<std::pair<WaitKind, SiteRef>> FreeCalls{};
};

/// The scenario in which `Cuts` of the time in that code would go.
inline Scenario without(Code Of, std::map<Location, Time> Cuts) {
  return {{{std::move(Of), 1, std::move(Cuts)}}};
}

/// One scenario may have this many changes, the network included.
inline constexpr size_t MostChanges = 64;

} // namespace instr

#endif
