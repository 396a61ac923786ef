// What each thread of a process was doing at every moment: the store's index by
// time. With it, the cause of a wait is found without reading the events again.
#ifndef INSTR_ANALYSIS_STORE_ACTIVITYLOG_H
#define INSTR_ANALYSIS_STORE_ACTIVITYLOG_H

#include "analysis/base/Spool.h"
#include "analysis/store/Collector.h"

namespace instr {

/// A stretch of a location's time in one region, which follows the span before
/// it. Or a sample, which was taken at the end of the span before it.
struct Span {
  /// In place of a region, while a stream has no work or a thread rests.
  static constexpr RegionRef Resting{NoRegion - 1};

  /// A `Category`; and nanoseconds, or the sample's weight.
  uint64_t CountsAs : 3, Length : 61;
  /// `NoRegion` is outside every region.
  RegionRef Region;
  /// Only of a sample: the region that it fell in. That is not recorded, or is
  /// `Region` itself.
  RegionRef Sampled;
  /// The same two, as nodes of the process's `CallTree`.
  uint32_t Path = 0, SampledPath = 0;
};

/// Runtimes' functions, sleeps and calls on files count as their callers.
inline bool ownsItsTime(const Trace &T, const Site &At) {
  const Region &R = T.Regions[At.Region];
  return R.Role == abi::Role::Function
             ? !At.ServesCaller
             : R.Role != abi::Role::Sleep && R.Paradigm != abi::Paradigm::Files;
}

/// Of a thread, or of a device's stream.
struct LocationLog {
  Time Began = 0, Ended = 0;
  /// It has been in a frame, or is the program's.
  bool HasWorked = false;
  Spool<Span> Spans;
};

/// The log is exact at every API call and construct. Between those, the spans
/// of plain functions that begin and end within one `Grain` are summed by
/// call path, so that the log does not grow with the number of calls.
class ActivityLog {
public:
  explicit ActivityLog(const Scope &Of);

  void beginThread(const ThreadState &S, Time Now);
  /// `In` has been the thread's innermost frame since its stack last changed.
  /// `MayMerge` says that it now goes from one plain function to another.
  [[gnu::always_inline]] void spend(const ThreadState &S, const Frame &In,
                                    Time Now, bool MayMerge, bool Leaves) {
    OfThread &Own = Threads[S.Info->Number];
    if (Own.CountsSerialTime)
      addSerialTime(S, In, Now, Leaves);
    if (!MayMerge || In.CountsAs != Category::Compute || Now < Own.Until ||
        Now >= Own.MergesUntil)
      return addSpan(S, In, Now);
    if (In.Node >= Slots.size()) [[unlikely]]
      Slots.resize(Tree.Nodes.size());
    uint32_t &Slot = Slots[In.Node];
    if (Slot >= Own.Merged.size() || Own.Merged[Slot].Path != In.Node) {
      Slot = Own.Merged.size();
      Own.Merged.push_back({In.Node, In.Owner, 0});
    }
    Own.Merged[Slot].Length += Now - std::exchange(Own.Until, Now);
  }
  /// Any record ends a grain, since another thread may have waited for it.
  void event(const ThreadState &S, const abi::Event &E, Time Now);
  void endThread(const ThreadState &S, Time Now);

  /// By thread, and then by stream.
  std::vector<LocationLog> Locations;
  /// By call path: the main thread's selected time outside parallel regions.
  std::vector<Time> SerialTimes;

private:
  static constexpr Time Grain = 10000;
  /// A thread's first spans are all exact, and so is all of a small trace.
  static constexpr uint64_t ExactSpans = 10000;

  void addSpan(const ThreadState &S, const Frame &In, Time Now);
  void addSerialTime(const ThreadState &S, const Frame &In, Time Now,
                     bool Leaves) {
    // A parallel region's team is there before its frame is.
    if (!S.Teams.empty() &&
        (Leaves || S.Teams.size() > 1 || S.Teams[0]->Forked != Now))
      return;
    if (In.Node >= SerialTimes.size())
      SerialTimes.resize(In.Node + 1);
    SerialTimes[In.Node] += std::clamp(Now, Only.From, Only.To) -
                            std::clamp(S.Last, Only.From, Only.To);
  }

  const Trace &T;
  const Process &P;
  const Selection &Only;
  CallTree &Tree;
  struct Sum {
    uint32_t Path;
    RegionRef Region;
    Time Length;
  };
  struct OfThread {
    /// All before this is in the log or in `Merged`.
    Time Until = 0;
    /// The end of the grain, whose sums by path are not in the log yet.
    Time MergesUntil = 0;
    std::vector<Sum> Merged;
    uint64_t Spans = 0;
    bool CountsSerialTime = false;
  };
  std::vector<OfThread> Threads;
  /// Where each path last was in some thread's `Merged`.
  std::vector<uint32_t> Slots;
  std::vector<SiteRef> Path;
};

} // namespace instr

#endif
