// Sums what one location does within intervals of time, which may overlap by
// the thousand.
#ifndef INSTR_ANALYSIS_PASSES_INTERVALSUMS_H
#define INSTR_ANALYSIS_PASSES_INTERVALSUMS_H

#include "analysis/passes/Activity.h"

#include <array>
#include <queue>

namespace instr {

/// It keeps running totals while any interval is open, and gives each the
/// difference between those at its end and at its start.
class IntervalSums {
public:
  /// A tag and a recorded region; and for samples, the unrecorded region that
  /// they fell in, which is else `NoRegion`.
  using TotalKey = std::tuple<uint32_t, RegionRef, RegionRef>;
  using Totals = std::map<TotalKey, Time>;

  /// Takes the intervals of `Where` from `Ahead`. Of `Whole`, if that has a
  /// tag, the sums are taken directly.
  IntervalSums(Sorter<Interval>::Reader &Ahead, const Interval &Whole,
               Totals &Into)
      : Ahead(Ahead), Whole(Whole), Into(Into) {
    while (Ahead.peek() && Ahead.peek()->Where < Whole.Where)
      Ahead.pop();
    findEdge();
  }

  void spend(RegionRef Region, Time From, Time To) {
    if (Whole.Tag != None &&
        std::max(From, Whole.From) < std::min(To, Whole.To))
      totalOf({Whole.Tag, Region, NoRegion}) +=
          std::min(To, Whole.To) - std::max(From, Whole.From);
    while (Edge <= To) {
      if (Edge > From)
        add(Region, NoRegion, Edge - std::exchange(From, Edge));
      crossEdge();
    }
    if (To > From)
      add(Region, NoRegion, To - From);
  }
  /// `When` is the end of the time that was last spent.
  void addSample(RegionRef Region, RegionRef Sampled, Time When, Time Weight) {
    if (Whole.Tag != None && When >= Whole.From && When < Whole.To)
      totalOf({Whole.Tag, Region, Sampled}) += Weight;
    add(Region, Sampled, Weight);
  }
  void finish() {
    while (!Open.empty())
      close();
  }
  /// The sums so far, which then begin again from 0.
  Totals takeTotals() {
    Recent = {};
    return std::exchange(Into, {});
  }

private:
  static constexpr size_t FewKeys = 16;
  struct Opened {
    Time To;
    uint32_t Tag;
    /// The running totals at its start.
    std::vector<Time> Before;
    bool operator<(const Opened &Other) const { return To > Other.To; }
  };

  [[gnu::always_inline]] Time &totalOf(const TotalKey &Key) {
    Totals::value_type *&Known =
        Recent[(5 * std::get<0>(Key) + std::get<1>(Key)) % Recent.size()];
    if (!Known || Known->first != Key)
      Known = &*Into.try_emplace(Key).first;
    return Known->second;
  }
  [[gnu::always_inline]] void add(RegionRef Region, RegionRef Sampled,
                                  Time Amount) {
    if (Newest.Tag != None)
      totalOf({Newest.Tag, Region, Sampled}) += Amount;
    if (Open.empty())
      return;
    const uint64_t Key = uint64_t{Region} << 32 | Sampled;
    const size_t At = Keys.size() > FewKeys
                          ? findAmongMany(Key)
                          : std::ranges::find(Keys, Key) - Keys.begin();
    if (At == Keys.size()) {
      Keys.push_back(Key);
      Running.push_back(0);
    }
    Running[At] += Amount;
  }
  [[gnu::always_inline]] void findEdge() {
    const Interval *Next = Ahead.peek();
    Edge =
        std::min({Next && Next->Where == Whole.Where ? Next->From : UINT64_MAX,
                  Newest.To, Open.empty() ? UINT64_MAX : Open.top().To});
  }
  [[gnu::always_inline]] void crossEdge() {
    if (Newest.To == Edge) {
      Newest = {};
    } else if (!Open.empty() && Open.top().To == Edge) {
      close();
    } else {
      const Interval &Next = *Ahead.peek();
      if (Newest.Tag != None)
        Open.push({Newest.To, Newest.Tag, Running});
      Newest = {Next.To, static_cast<uint32_t>(Next.Tag)};
      Ahead.pop();
    }
    findEdge();
  }
  size_t findAmongMany(uint64_t Key) {
    while (Index.size() < Keys.size())
      Index.try_emplace(Keys[Index.size()], Index.size());
    const auto Found = Index.find(Key);
    return Found == Index.end() ? Keys.size() : Found->second;
  }
  void close() {
    const Opened &Own = Open.top();
    for (size_t I = 0; I < Keys.size(); ++I)
      if (const Time Part =
              Running[I] - (I < Own.Before.size() ? Own.Before[I] : 0))
        totalOf({Own.Tag, static_cast<RegionRef>(Keys[I] >> 32),
                 static_cast<RegionRef>(Keys[I])}) += Part;
    Open.pop();
    if (!Open.empty())
      return;
    Keys.clear();
    Running.clear();
    if (!Index.empty())
      Index = {};
  }

  Sorter<Interval>::Reader &Ahead;
  const Interval Whole;
  Totals &Into;
  /// The entries of `Into` that were last used, by a hash.
  std::array<Totals::value_type *, 64> Recent{};
  /// Most intervals end before the next begins. So the newest is summed
  /// directly, and only older ones go by the running totals.
  struct {
    Time To = UINT64_MAX;
    uint32_t Tag = None;
  } Newest;
  std::priority_queue<Opened> Open;
  /// When the next interval opens or closes.
  Time Edge = 0;
  /// Each is a region and a sampled region; `Running` has their totals.
  std::vector<uint64_t> Keys;
  std::vector<Time> Running;
  std::unordered_map<uint64_t, size_t> Index;
};

} // namespace instr

#endif
