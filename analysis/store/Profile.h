// Where the time went and who sent what: the call tree, the totals per region
// and category, and the messages.
#ifndef INSTR_ANALYSIS_STORE_PROFILE_H
#define INSTR_ANALYSIS_STORE_PROFILE_H

#include "analysis/store/Overhead.h"
#include "analysis/store/Results.h"
#include "analysis/store/SampledCallers.h"
#include "analysis/store/mpi/Traffic.h"

#include <array>
#include <map>

namespace instr {

/// A time for each rank, reduced as ranks are added.
class Spread {
public:
  /// The time of a helper process is in the sum alone.
  void add(Time Value, bool IsRank) {
    Sum += Value;
    if (!IsRank)
      return;
    OfRanks += Value;
    Least = Count++ ? std::min(Least, Value) : Value;
    Most = std::max(Most, Value);
  }
  Time mean(size_t Ranks) const { return Ranks ? OfRanks / Ranks : 0; }
  Time sum() const { return Sum; }
  Time max() const { return Most; }
  /// Ranks that added nothing count as 0.
  Time min(size_t Ranks) const { return Count < Ranks ? 0 : Least; }

private:
  Time Sum = 0, OfRanks = 0, Least = 0, Most = 0;
  size_t Count = 0;
};

/// "point-to-point", "collective" and so on.
std::string mpiCategoryOf(const Region &R);
/// Of an MPI function: it moves data between ranks, or holds them together.
bool communicates(const Region &R);

struct Profile {
  static constexpr const char *CacheName = "profile";
  static Results::Finisher plan(Results &Found, Profile &Into);

  /// Node 0 is the root, whose self time lies outside every recorded region.
  /// Parents come before their children.
  struct Node {
    SiteRef Site = NoSite;
    uint32_t Parent = None;
    uint64_t Calls = 0;
    Time Self = 0;
    Spread Total;
    /// Sampled in it alone. `Own` is `Self`, corrected by samples for the
    /// functions that are not recorded.
    Time Cpu = 0, Own = 0;
    bool Throttled = false;
  };
  std::vector<Node> Tree{1};

  struct RegionTotals {
    uint64_t Calls = 0;
    Spread Self;
    /// Recursion counts once.
    Time Total = 0;
    Time Cpu = 0;
    Spread Own;
    bool Throttled = false;
    /// The part of `Own` that samples found in runtimes' libraries, by the
    /// function that it called there.
    std::map<RegionRef, Time> InRuntimes;
  };
  PerRegion<RegionTotals> Regions;
  std::array<Spread, CategoryCount> Categories;
  /// These are no contention, and so are not in the category `Locks`.
  Spread Asleep, Joining;
  /// From samples; and not in the category `Compute`.
  Spread InFaults;

  /// Time in MPI, with whatever it calls that is not MPI again.
  std::map<SiteRef, Spread> MpiBySite;
  std::map<RegionRef, Spread> MpiByRegion;
  std::map<std::string, Spread> MpiByCategory;
  SampledCallers OfMpi;
  Traffic Sent;
  /// All sampled CPU time; and by rank and thread.
  Time Cpu = 0;
  uint64_t Samples = 0;
  std::map<std::pair<uint32_t, uint32_t>, Time> CpuByThread;
  /// CPU time that ran between the kernel's ticks, where no sample could see
  /// it. It is in `CpuByThread`, and not in `Cpu`.
  Time CpuUnobserved = 0;
  /// Of each sampled process: its time in the category `Compute`, and the CPU
  /// time that was sampled there.
  struct Computing {
    uint32_t Rank;
    Time Wall, Cpu;
  };
  std::vector<Computing> ComputingByProcess;
  /// The sum of every node's.
  Time Own = 0;
  Overhead Cost;

  /// The selected processes, less helpers unless there are only those.
  size_t Ranks = 0;
  Coverage Run;

  Time total() const { return Tree[0].Total.sum(); }
};

} // namespace instr

#endif
