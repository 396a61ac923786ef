// The file of a process's totals, into which the runtime folds the events that
// --max-size leaves no room for.
//
//   TotalsHeader | Total | Total | ...
//
// The runtime maps it and changes it in sweeps, each of which ends in a commit.
// An entry that a sweep has touched also holds its values from before, so the
// last commit stands however the process ends.
#ifndef INSTR_ABI_TOTALS_H
#define INSTR_ABI_TOTALS_H

#include "abi/Stream.h"

namespace instr::abi {

inline constexpr char TotalsFile[] = "totals";
/// With `--keep last`, every thread's chunks go here, and the newest replaces
/// the oldest.
inline constexpr char RingFile[] = "ring";
inline constexpr uint64_t TotalsMagic = 0x0a1a0174'74736e69; // "instt\1\x1a\n"

/// Times are ticks. Regions, locations and communicators have the process's own
/// ids. Each comment gives `Parent`; `Key`; and the two values.
enum class TotalKind : uint8_t {
  /// Entry 0. -; -; the samples' free locks, time outside every frame
  Root = 0,
  /// An entry; a region; calls, time in it alone
  Frame = 1,
  /// Likewise, for the barrier that ends that parallel region.
  EndBarrier = 2,
  /// A step of a call stack, outermost first. An entry; a location; samples,
  /// their microseconds
  Caller = 3,
  /// Of OpenMP's workers between regions. -; -; samples, their microseconds
  Idle = 4,
  /// -; a thread's index; microseconds sampled in instr, and in all
  ThreadCpu = 5,
  /// -; a region; -, bytes
  SiteBytes = 6,
  /// A communicator; the peer times 256, plus the bit width of the size;
  /// messages, bytes
  Sent = 7,
  /// A file; 1 for writing; -, bytes
  FileBytes = 8,
  /// A communicator; the peer times 256, plus the tag's class; sends, receives
  Channel = 9,
  /// A communicator or window; -; collectives, -
  Collectives = 10,
  /// These four are by construct. -; a region; instances, the time of their
  /// slowest members
  Instances = 11,
  /// -; a region; chunks, work
  Work = 12,
  /// -; a region; the most work of any member, and that less the mean
  Balance = 13,
  /// -; a parallel region; -, time in its barriers
  TeamWait = 14,
  /// The loop before it, or 0; a barrier's region; time in it, and time in that
  /// parallel region's last barrier
  BarrierWait = 15,
  /// The entry of the team around it, or 0; a region; -, -
  Team = 16,
  /// A team's entry; the members times 2^32, plus the level; instances, time
  TeamSize = 17,
  /// -; -; -, time in which a team of several threads was at work
  InParallel = 18,
  /// The runtime's own note of where tasks continue a path.
  Lineage = 19,
  /// How far the totals reach into the window of a thread that is alive. -; its
  /// index; the window's BaseTicks, bytes
  Position = 20,
  /// The entry of a call on a file; a `fileKeyOf`; calls, bytes
  FileCalls = 21,
  /// Likewise; -, time
  FileTime = 22,
  /// The entry of a `Caller`; -; -, its microseconds in page faults
  Faults = 23,
};

/// Messages are counted by the class of their tag, since counting by tag would
/// take memory without limit.
constexpr uint64_t tagClassOf(uint64_t Tag) { return Tag % 61; }

constexpr uint64_t fileKeyOf(uint64_t Path, unsigned Operation,
                             unsigned SizeClass) {
  return Path << 16 | Operation << 8 | SizeClass;
}

struct Total {
  uint32_t Parent;
  TotalKind Kind;
  /// For the runtime alone: whether callees hang from the parent instead, as in
  /// deep recursion; and the length of the entry's path.
  bool IsLeaf;
  uint16_t Depth;
  uint64_t Key;
  /// The last sweep to touch it. If that is not committed, the values are
  /// `Before`.
  uint64_t Sweep;
  uint64_t Values[2], Before[2];
};

struct TotalsHeader {
  uint64_t Magic;
  uint32_t Version, Reserved;
  /// The last sweep that is committed, or 0. Its parity chooses the commit.
  uint64_t Sweep;
  struct Commit {
    /// The totals cover the process from its start to this time.
    uint64_t UntilTicks, Events, Count;
    /// The entries' checksum, which is 0 until the process has exited.
    uint64_t Checksum;
  } Commits[2];
};
static_assert(sizeof(Total) == 56 && sizeof(TotalsHeader) == 88);

inline uint64_t checksumOf(const Total *Entries, uint64_t Count) {
  return checksum(reinterpret_cast<const uint8_t *>(Entries),
                  Count * sizeof(Total), 0) |
         1;
}

} // namespace instr::abi

#endif
