// Who waited for what, who held it, and how well the CPUs were used meanwhile.
#ifndef INSTR_ANALYSIS_STORE_THREADS_LOCKPROFILE_H
#define INSTR_ANALYSIS_STORE_THREADS_LOCKPROFILE_H

#include "analysis/replay/Callers.h"
#include "analysis/store/Results.h"

#include <array>
#include <map>

namespace instr {

/// By the share of its CPUs that a process has running threads for: none, up to
/// a half, up to 85%, up to 115%, and more.
enum Utilisation : uint8_t { Idle, Poor, Ok, Ideal, Over, UtilisationCount };
Utilisation utilisationOf(uint32_t Running, uint32_t Cpus);

struct WaitTotals {
  /// A wait counts in the class that it spent most of its time in.
  std::array<uint64_t, UtilisationCount> Times{}, Counts{};
  void add(const WaitTotals &More);
};

struct WaitKey {
  uint32_t Rank, Thread;
  /// The process's own id, or 0 for a sleep or a construct.
  uint32_t Object;
  /// The call that waited.
  SiteRef Call;
  /// The user's functions that led to it, innermost first.
  std::vector<Caller> Path;
  Caller Holder;
  /// The innermost parallel region or task.
  SiteRef Construct;
  /// The holder's stack as it let go, innermost first. It begins where the lock
  /// was taken, if that function is on it.
  std::vector<Caller> HolderPath{};
  auto tied() const {
    return std::tie(Rank, Thread, Object, Call, Path, Holder, Construct,
                    HolderPath);
  }
};

struct LockProfile {
  static constexpr const char *CacheName = "locks";
  static Results::Finisher plan(Results &Found, LockProfile &Into);

  std::map<WaitKey, WaitTotals> Waits;
  /// By rank and object: the first function that was seen to hold it or to wait
  /// for it.
  std::map<std::pair<uint32_t, uint32_t>, Caller> FirstSeen;
  /// By the number of threads running and the process's CPUs, summed over
  /// processes.
  std::map<std::pair<uint32_t, uint32_t>, Time> Concurrency;
  Coverage Run;
};

} // namespace instr

#endif
