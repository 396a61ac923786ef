// Wait states with their causes, and the efficiency, for the views that explain
// a run.
#ifndef INSTR_ANALYSIS_PASSES_DIAGNOSIS_H
#define INSTR_ANALYSIS_PASSES_DIAGNOSIS_H

#include "analysis/passes/Activity.h"
#include "analysis/passes/WaitStates.h"

namespace instr {

/// The selected waits of one kind, by one rank on one path, for one rank and
/// thread.
struct WaitGroup {
  WaitKind Kind;
  uint32_t Rank;
  std::vector<SiteRef> Path;
  Location Cause;
  /// The user function that waited, and the region that made the cause late.
  std::string Function;
  RegionRef Doing = NoRegion;
  uint64_t Count = 0;
  /// By thread.
  std::map<uint32_t, Time> Times;
  Time Total = 0;
  /// The cause had left that region when the wait began.
  bool WasEarlier = false;
  /// If the cause was itself waiting: the group at the end of that chain.
  uint32_t Root = None;
  /// The region to name as the root cause. It is `NoRegion` where the waits
  /// only lead back to each other, and no work explains them.
  RegionRef RootRegion = NoRegion;
  bool IsCircular = false;
  /// From the start of its first wait to the end of its last.
  Time From = UINT64_MAX, To = 0;
  /// If its call is made in a wrapper: the site of `Function`.
  SiteRef CallerSite = NoSite;
  /// Of `LockContention`: as `Dependency::Object`.
  std::set<uint32_t> Locks{};
};

struct Diagnosis {
  static constexpr const char *CacheName = "diagnosis";
  static Results::Finisher plan(Results &Found, Diagnosis &Into);

  /// Longest first.
  std::vector<WaitGroup> Groups;
  /// The window of the efficiency, and what the selected threads did in it.
  /// Those are the ones that could have worked at once: one that starts after
  /// another has ended takes its place, and a main thread that only waits for
  /// the others has none.
  Time From = 0, To = 0;
  std::vector<ThreadUse> Threads;
  Coverage Run;
  /// The length of the run, or of the part of it that is selected and has
  /// events.
  Time Covered = 0;
  bool IsPartial = false;

  const WaitGroup &rootOf(const WaitGroup &G) const {
    // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): G is in Groups.
    return G.Root == None ? G : Groups[G.Root];
  }
};

} // namespace instr

#endif
