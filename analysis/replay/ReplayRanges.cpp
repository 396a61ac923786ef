// Makes frames of the user's ranges, which need not nest. A range that outlives
// the frame below it is closed with that and resumed, and so is a frame that
// outlives a range.
#include "abi/Roles.h"
#include "analysis/replay/Replay.h"

namespace instr {

void ReplayBase::beginRange(Lane &L, const abi::Event &E, Time Now) {
  using Field = abi::field::RangeBegin;
  // Nothing of the program's runs directly in a fork.
  if (L.Ranges.size() == abi::MostOpenRanges || L.Stack.back().Is == Kind::Fork)
    return;
  L.Ranges.push_back(
      {E[Field::Key], P.Sites[E[Field::Region]], E[Field::Roams] != 0});

  if (L.Ranges.back().Site != None)
    push(Visit, L, L.Stack.back(), L.Ranges.back().Site, Kind::Range, true,
         Now);
}

size_t ReplayBase::liftRanges(Lane &L, Time Now) {
  size_t Count = 0;
  for (; L.Stack.back().Is == Kind::Range; ++Count)
    pop(Visit, L, Now);
  return Count;
}

void ReplayBase::lowerRanges(Lane &L, size_t Count, Time Now) {
  size_t Next = L.Ranges.size();
  while (Count)
    Count -= L.Ranges[--Next].Site != None;
  while (Next < L.Ranges.size())
    if (const Lane::Range &Each = L.Ranges[Next]; Each.IsOver)
      L.Ranges.erase(L.Ranges.begin() + static_cast<ptrdiff_t>(Next));
    else if (++Next; Each.Site != None)
      push(Visit, L, L.Stack.back(), Each.Site, Kind::Range, false, Now);
}

void ReplayBase::endRange(Lane &On, const abi::Event &E, Time Now) {
  using Field = abi::field::RangeEnd;
  for (const std::unique_ptr<Lane> &Slot : Lanes) {
    if (!Slot || (Slot.get() != &On && !E[Field::Roams]))
      continue;
    Lane &L = *Slot;
    const auto Found = std::find_if(
        L.Ranges.rbegin(), L.Ranges.rend(), [&](const Lane::Range &Each) {
          return !Each.IsOver && Each.Key == E[Field::Key] &&
                 Each.Roams == (E[Field::Roams] != 0);
        });
    if (Found == L.Ranges.rend())
      continue;

    if (Found->Site == None) {
      L.Ranges.erase(Found.base() - 1);
      return;
    }
    Found->IsOver = true;
    // Its frame, and those above. Constructs and calls cannot be split, so
    // under one it stays until that ends.
    size_t Depth = L.Stack.size();
    for (auto Left = std::count_if(
             L.Ranges.rbegin(), Found + 1,
             [](const Lane::Range &Each) { return Each.Site != None; });
         Left;) {
      const Kind Is = L.Stack[--Depth].Is;
      if (Is != Kind::Plain && Is != Kind::Range)
        return;
      Left -= Is == Kind::Range;
    }
    const Time When = std::max(Now, L.Last);
    const std::vector<Frame> Above(
        L.Stack.begin() + static_cast<ptrdiff_t>(Depth) + 1, L.Stack.end());
    while (L.Stack.size() > Depth)
      pop(Visit, L, When);
    L.Ranges.erase(Found.base() - 1);
    for (const Frame &F : Above)
      push(Visit, L, L.Stack.back(), F.Site, F.Is, false, When);
    return;
  }
}

} // namespace instr
