#include "analysis/model/Activity.h"

#include "analysis/model/Callers.h"
#include "analysis/model/Profile.h"
#include "analysis/model/Replay.h"

#include <mutex>

namespace instr {

namespace {

class ActivityFinder final : public Visitor {
public:
  ActivityFinder(const Trace &T, const Process &P,
                 std::span<const Stretch> Stretches, Time From, Time To)
      : Threads(P.Threads.size()), T(T), P(P), From(From), To(To) {
    for (const Stretch &Each : Stretches)
      if (Each.Where.Thread < Threads.size())
        Threads[Each.Where.Thread].Ahead.push_back(Each);
    How.ChargesUser = true;
  }

  /// `Node` is the site that time goes to, and `Anchor` its `Category`.
  void enter(const ThreadState &S, Frame &F, bool, Time Now) override {
    charge(S, S.Stack.back(), Now);
    const bool InMpi =
        S.Stack.back().Site != None &&
        S.Stack.back().Anchor == static_cast<uint32_t>(Category::Mpi);
    const bool IsPlain = F.Is == Frame::Kind::Plain;
    F.Node = IsPlain && T.Sites[F.Site].IsSystem && S.Stack.size() > 1
                 ? S.Stack.back().Node
                 : F.Site;
    F.Anchor =
        static_cast<uint32_t>(InMpi     ? Category::Mpi
                              : IsPlain ? Category::Compute
                                        : categoryOf(T.regionOf(F.Site)));
  }
  void leave(const ThreadState &S, const Frame &F, Time Now) override {
    charge(S, F, Now);
  }
  void endThread(const ThreadState &S, Time Now) override {
    charge(S, S.Stack.back(), Now);
  }

  void event(const ThreadState &S, const abi::Event &E, Time Now) override {
    OfThread &Own = Threads[S.Info->Number];
    const Frame &In = S.Stack.back();
    if (E.Kind == abi::EventKind::ThreadStart)
      Own.IsPrograms = true;
    if (E.Kind != abi::EventKind::Sample ||
        (In.Site != None &&
         In.Anchor != static_cast<uint32_t>(Category::Compute)))
      return;
    unrecordedCalls(T, S, S.Stack.size(), How, Path);
    const Time When = sampleTime(P, E, Now);
    if (Path.empty() || Path.back() == T.OwnSite)
      return;
    const auto Lend = [&](const Stretch &Each) {
      if (Each.From <= When && When < Each.To)
        Shares[{Each.Tag, regionOf(In)}].Lent[T.Sites[Path.back()].Region] +=
            sampleWeight(E);
    };
    std::ranges::for_each(Own.Open, Lend);
    // A frame may last long, so those that have ended since its stack changed
    // are passed over for good.
    while (Own.Sampled < Own.Ahead.size() &&
           (Own.Sampled < Own.Next || Own.Ahead[Own.Sampled].To <= When))
      ++Own.Sampled;
    for (size_t I = Own.Sampled;
         I < Own.Ahead.size() && Own.Ahead[I].From <= When; ++I)
      Lend(Own.Ahead[I]);
  }

  void addTo(Activity &All) const {
    for (const auto &[Key, Of] : Shares) {
      Time Lent = 0, Left = Of.Self;
      for (const auto &[Id, Weight] : Of.Lent)
        Lent += Weight;
      for (const auto &[Id, Weight] : Of.Lent) {
        const auto Part = static_cast<Time>(static_cast<__uint128_t>(Weight) *
                                            std::min(Lent, Of.Self) /
                                            std::max<Time>(Lent, 1));
        All.ByTag[Key.first][Id] += Part;
        Left -= Part;
      }
      All.ByTag[Key.first][Key.second] += Left;
    }
    for (uint32_t Number = 0; Number < Threads.size(); ++Number)
      if (const OfThread &Own = Threads[Number]; !Number || Own.HasWorked)
        All.Threads.push_back({{P.Rank, Number}, Own.Useful, Own.OutsideMpi});
  }

private:
  struct OfThread {
    /// By their beginnings, of which `Next` have been reached.
    std::vector<Stretch> Ahead, Open;
    size_t Next = 0, Sampled = 0;
    Time Useful = 0, OutsideMpi = 0;
    /// The program has made it; it has been in a frame or is the program's.
    bool IsPrograms = false, HasWorked = false;
  };
  struct Share {
    Time Self = 0;
    RegionTimes Lent;
  };

  uint32_t regionOf(const Frame &F) const {
    return F.Site == None ? None : T.Sites[F.Node].Region;
  }

  void charge(const ThreadState &S, const Frame &In, Time Now) {
    OfThread &Own = Threads[S.Info->Number];
    if (In.Site == None && !S.Info->IsMain && (S.IsWorker || !Own.IsPrograms))
      return;
    Own.HasWorked = true;
    const Time Spent = std::clamp(Now, From, To) - std::clamp(S.Last, From, To);
    const auto Is = static_cast<Category>(In.Site == None ? 0 : In.Anchor);
    Own.Useful += Is == Category::Compute ? Spent : 0;
    Own.OutsideMpi += Is == Category::Mpi ? 0 : Spent;
    for (; Own.Next < Own.Ahead.size() && Own.Ahead[Own.Next].From < Now;
         ++Own.Next)
      Own.Open.push_back(Own.Ahead[Own.Next]);
    if (Own.Open.empty())
      return;
    for (const Stretch &Each : Own.Open)
      if (const Time Part = std::clamp(Now, Each.From, Each.To) -
                            std::clamp(S.Last, Each.From, Each.To))
        Shares[{Each.Tag, regionOf(In)}].Self += Part;
    std::erase_if(Own.Open,
                  [&](const Stretch &Each) { return Each.To <= Now; });
  }

  std::vector<OfThread> Threads;
  const Trace &T;
  const Process &P;
  const Time From, To;
  Selection How;
  std::vector<uint32_t> Path;
  /// By tag and region.
  std::map<std::pair<uint32_t, uint32_t>, Share> Shares;
};

} // namespace

Activity findActivity(const Trace &T, std::vector<Stretch> Stretches,
                      size_t Tags, Time WindowFrom, Time WindowTo) {
  std::ranges::sort(Stretches, {}, [](const Stretch &Each) {
    return std::pair(Each.Where.Rank, Each.From);
  });
  Activity All{std::vector<RegionTimes>(Tags), {}};
  std::mutex Merging;
  survey(T, {}, [&](const Process &P) {
    const auto Own = std::ranges::equal_range(
        Stretches, P.Rank, {},
        [](const Stretch &Each) { return Each.Where.Rank; });
    ActivityFinder Finder(T, P, {Own.begin(), Own.end()}, WindowFrom, WindowTo);
    ReplayResult Result = replay(T, P, Finder);
    const std::lock_guard Guard(Merging);
    Finder.addTo(All);
    for (const Stretch &Each : Own)
      if (const size_t Stream = Each.Where.Thread - P.Threads.size();
          Stream < P.Devices.Streams.size()) {
        const std::vector<DeviceWork> &List = P.Devices.Streams[Stream].Work;
        const auto Ended = [&](const DeviceWork &Work) {
          return P.ToTime(Work.EndTicks) <= Each.From;
        };
        Time Reached = Each.From;
        for (auto Next = std::ranges::partition_point(List, Ended);
             Next != List.end() && P.ToTime(Next->StartTicks) < Each.To;
             ++Next) {
          const Time Start =
              std::clamp(P.ToTime(Next->StartTicks), Reached, Each.To);
          Reached = std::clamp(P.ToTime(Next->EndTicks), Start, Each.To);
          All.ByTag[Each.Tag][T.Sites[Next->Site].Region] += Reached - Start;
        }
      }
    return Result;
  });
  std::ranges::sort(All.Threads, {}, &ThreadUse::Where);
  return All;
}

} // namespace instr
