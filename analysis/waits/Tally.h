// Sums what one thread does within stretches of time, which may overlap by the
// thousand.
#ifndef INSTR_ANALYSIS_WAITS_TALLY_H
#define INSTR_ANALYSIS_WAITS_TALLY_H

#include "analysis/waits/Activity.h"

#include <queue>

namespace instr {

/// It keeps running totals while any stretch is open, and gives each the
/// difference between those at its end and at its start.
class Tally {
public:
  /// The region that is recorded; and for a sample, the unrecorded one that it
  /// fell in.
  using Key = std::pair<uint32_t, uint32_t>;
  using Sums = std::map<std::pair<uint32_t, Key>, Time>;

  /// The stretches are in the order of their starts. The sums are by tag and
  /// key.
  Tally(const Spool<Stretch> &Stretches, Sums &Into)
      : Ahead(Stretches), Into(Into) {
    findDue();
  }

  /// Nothing before this time matters.
  Time due() const { return Due; }

  void spend(uint32_t Region, Time From, Time To) {
    while (Due < To) {
      const Time Edge = std::min(Ahead.peek() ? Ahead.peek()->From : UINT64_MAX,
                                 Open.empty() ? UINT64_MAX : Open.top().To);
      if (const Time Until = std::min(Edge, To); Until > From)
        add({Region, None}, Until - std::exchange(From, Until));
      if (Edge > To)
        break;
      if (!Open.empty() && Open.top().To == Edge) {
        close();
      } else {
        Open.push({Ahead.peek()->To, Ahead.peek()->Tag, Totals});
        Ahead.pop();
      }
      findDue();
    }
  }
  void add(Key Of, Time Amount) {
    if (Open.empty())
      return;
    if (Last >= Keys.size() || Keys[Last] != Of)
      Last = Keys.size() > FewKeys ? findAmongMany(Of)
                                   : std::ranges::find(Keys, Of) - Keys.begin();
    if (Last == Keys.size()) {
      Keys.push_back(Of);
      Totals.push_back(0);
    }
    Totals[Last] += Amount;
  }
  void finish() {
    while (!Open.empty())
      close();
  }

private:
  static constexpr size_t FewKeys = 16;
  struct Opened {
    Time To;
    uint32_t Tag;
    std::vector<Time> Before;
    bool operator<(const Opened &Other) const { return To > Other.To; }
  };

  void findDue() {
    Due = !Open.empty() ? 0 : Ahead.peek() ? Ahead.peek()->From : UINT64_MAX;
  }
  size_t findAmongMany(Key Of) {
    const auto Packed = [](Key Each) {
      return uint64_t{Each.first} << 32 | Each.second;
    };
    while (Index.size() < Keys.size())
      Index.try_emplace(Packed(Keys[Index.size()]), Index.size());
    const auto Found = Index.find(Packed(Of));
    return Found == Index.end() ? Keys.size() : Found->second;
  }
  void close() {
    const Opened &Own = Open.top();
    for (size_t I = 0; I < Keys.size(); ++I)
      if (const Time Part =
              Totals[I] - (I < Own.Before.size() ? Own.Before[I] : 0))
        Into[{Own.Tag, Keys[I]}] += Part;
    Open.pop();
    if (!Open.empty())
      return;
    Keys.clear();
    Totals.clear();
    if (!Index.empty())
      Index = {};
  }

  Spool<Stretch>::Reader Ahead;
  Sums &Into;
  std::priority_queue<Opened> Open;
  std::vector<Key> Keys;
  std::vector<Time> Totals;
  std::unordered_map<uint64_t, size_t> Index;
  size_t Last = 0;
  Time Due = 0;
};

} // namespace instr

#endif
