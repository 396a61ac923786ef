#include "analysis/profiles/CounterProfile.h"

#include "analysis/replay/Gather.h"
#include "analysis/replay/Replay.h"

#include <bit>

namespace instr {

namespace {

class CounterProfiler final : public Visitor {
public:
  CounterProfiler(const Trace &T, const Process &P, const Selection &Only)
      : T(T), P(P), Only(Only), WantedSites(Only.sitesOf(T)),
        Threads(P.Threads.size()) {}

  void beginThread(const ThreadState &S, Time) override {
    Threads[S.Info->Number].Tasks.emplace_back(P.Counters.size());
  }

  void enter(const ThreadState &S, Frame &F, bool IsCall, Time Now) override {
    if (P.Counters.empty())
      return;
    OfThread &Own = Threads[S.Info->Number];
    if (F.Is == Frame::Kind::Task)
      Own.Tasks.emplace_back(P.Counters.size());
    OfTask &In = Own.Tasks.back();
    if (Open &Of = In.Regions[T.Sites[F.Site].Region]; !Of.Depth++)
      Of.AtEntry = In.Running;
    if (IsCall && isWanted(S, F, Now))
      ++totalsOf(S, F).Calls;
  }

  void leave(const ThreadState &S, const Frame &F, Time) override {
    if (P.Counters.empty())
      return;
    OfThread &Own = Threads[S.Info->Number];
    OfTask &In = Own.Tasks.back();
    if (Open &Of = In.Regions[T.Sites[F.Site].Region];
        !--Of.Depth && WantedSites[F.Site] && Of.AtEntry != In.Running) {
      for (size_t I = 0; I < In.Running.size(); ++I)
        Of.AtEntry[I] = In.Running[I] - Of.AtEntry[I];
      totalsOf(S, F).Total.add(Of.AtEntry);
    }
    if (F.Is == Frame::Kind::Task)
      Own.Tasks.pop_back();
  }

  void event(const ThreadState &S, const abi::Event &E, Time Now) override {
    if (!Only.containsTime(Now) || !Only.Threads.contains(S.Info->Number))
      return;
    if (E.Kind == abi::EventKind::Value) {
      const auto Value = std::bit_cast<double>(E[abi::field::Value::Bits]);
      Found.Values[T.Sites[P.Sites[E[abi::field::Value::Region]]].Region].add(
          {1, Value, Value, Value, Value, Now});
    } else if (E.Kind == abi::EventKind::Counts && S.Stack.size() > 1) {
      Change.resize(P.Counters.size());
      for (size_t I = 0; I < Change.size(); ++I)
        Change[I] = E[I];
      Threads[S.Info->Number].Tasks.back().Running.add(Change);
      if (const Frame &In = S.Stack.back(); WantedSites[In.Site])
        totalsOf(S, In).Self.add(Change);
    }
  }

  CounterProfile Found;

private:
  struct Open {
    uint64_t Depth = 0;
    Counts AtEntry;
  };
  /// A task that runs inside another's wait has sums of its own.
  struct OfTask {
    explicit OfTask(size_t Size) { Running.resize(Size); }
    Counts Running;
    std::unordered_map<uint32_t, Open> Regions;
  };
  struct OfThread {
    std::vector<OfTask> Tasks;
  };

  bool isWanted(const ThreadState &S, const Frame &F, Time Now) const {
    return WantedSites[F.Site] && Only.containsTime(Now) &&
           Only.Threads.contains(S.Info->Number);
  }
  CounterTotals &totalsOf(const ThreadState &S, const Frame &F) {
    return Found.Regions[{T.Sites[F.Site].Region, P.Rank, S.Info->Number}];
  }

  const Trace &T;
  const Process &P;
  const Selection &Only;
  const std::vector<bool> WantedSites;
  std::vector<OfThread> Threads;
  Counts Change;
};

} // namespace

void Series::add(const Series &More) {
  Least = Count ? std::min(Least, More.Least) : More.Least;
  Most = Count ? std::max(Most, More.Most) : More.Most;
  Count += More.Count;
  Sum += More.Sum;
  if (More.LastAt >= LastAt) {
    Last = More.Last;
    LastAt = More.LastAt;
  }
}

CounterProfile buildCounterProfile(const Trace &T, const Selection &Only) {
  CounterProfile All;
  All.Run = gather<CounterProfile>(
      T, Only.Ranks,
      [&](const Process &P, CounterProfile &Own) {
        CounterProfiler Profiler(T, P, Only);
        ReplayResult Result = replay(T, P, Profiler);
        Own = std::move(Profiler.Found);
        return Result;
      },
      [&](const Process &P, CounterProfile &Own) {
        if (All.Names.empty())
          All.Names = P.Counters;
        // Ranks that were started with other counters cannot share the columns.
        if (All.Names == P.Counters)
          All.Regions.merge(Own.Regions);
        for (const auto &[Id, More] : Own.Values)
          All.Values[Id].add(More);
      });
  return All;
}

} // namespace instr
