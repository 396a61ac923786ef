// The activity log by call path, with each span shared among the unrecorded
// functions that samples found in it.
//
// A sample stands for several milliseconds, and a span is often shorter. So a
// span is shared as are all samples of its thread that fell in the same
// function after the same API call, which is nearly always the same code.
// Time that the samples clearly do not cover stays with the recorded function.
#ifndef INSTR_ANALYSIS_PASSES_WORKLOG_H
#define INSTR_ANALYSIS_PASSES_WORKLOG_H

#include "analysis/store/DependencyGraph.h"

namespace instr {

/// The paths that a span's time belongs to, each with its share.
using Split = std::vector<std::pair<uint32_t, double>>;

struct LocationWork {
  std::vector<Split> Splits;
  /// Positions in `Splits`, by the path of the last API call or `None` for any,
  /// and the span's own path.
  std::unordered_map<uint64_t, uint32_t> SplitOf;
  /// By path: the selected time in it alone.
  std::vector<std::pair<uint32_t, Time>> Totals;
};

struct RankWork {
  struct PathFacts {
    bool IsCall = false, IsSplit = false;
  };
  std::vector<PathFacts> Paths;
  std::vector<LocationWork> Locations;

  /// Stands in place of a path while a thread rests.
  uint32_t resting() const { return Paths.size(); }
  /// Of a span on `Path`, after an API call on `LastCall` or `None` for any.
  uint32_t stretchOf(uint32_t Thread, uint32_t LastCall, uint32_t Path) const;
  /// Calls `Visit(Path, Share)` for a stretch of `WorkReader`'s.
  void forEachPath(uint32_t Thread, uint32_t Stretch, auto Visit) const {
    if (Stretch <= resting())
      return Visit(Stretch, 1.0);
    for (const auto &[Path, Share] :
         Locations[Thread].Splits[Stretch - resting() - 1])
      Visit(Path, Share);
  }
};

struct WorkLog {
  static constexpr const char *CacheName = nullptr;
  static Results::Finisher plan(Results &Found, WorkLog &Into);

  /// By rank.
  std::vector<RankWork> Ranks;
};

/// Reads one location's log forwards. It names each span by a *stretch*: a
/// path, or `RankWork::resting()`, or above that one of the location's splits.
class WorkReader {
public:
  WorkReader(const LocationLog &Log, const RankWork &Rank, uint32_t Thread)
      : In(Log.Spans, BytesAtOnce), Rank(Rank), Thread(Thread), Now(Log.Began),
        SpanEnd(Log.Began) {}

  /// Calls `Visit(Stretch, From, To)` for what it has not yet read.
  [[gnu::always_inline]] void readUntil(Time To, auto Visit) {
    while (Now < To && (Now < SpanEnd || nextSpan())) {
      const Time From = std::exchange(Now, std::min(To, SpanEnd));
      Visit(Stretch, From, Now);
    }
  }

private:
  /// A prediction has a reader open for every location.
  static constexpr size_t BytesAtOnce = 4096;

  bool nextSpan();

  Spool<Span>::Reader In;
  const RankWork &Rank;
  const uint32_t Thread;
  Time Now, SpanEnd;
  uint32_t Stretch = 0, LastCall = 0;
};

} // namespace instr

#endif
