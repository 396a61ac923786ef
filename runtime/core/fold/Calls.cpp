// Folds the entries and exits of plain functions, which are most of what there
// is to fold. They need no merging with other threads, and no decoding but that
// of the two short forms in abi/Events.h.
#include "runtime/core/Regions.h"
#include "runtime/core/fold/Aggregator.h"

namespace instr::rt::fold {

/// Returns false if the region is no function, or there is no room for it.
[[gnu::noinline]] bool Aggregator::learnCall(KnownCall &Into, uint32_t Anchor,
                                             uint32_t Region) {
  if (regionAt(Region).Def.Paradigm != abi::Paradigm::User || Totals.reserve(1))
    return false;
  OpenFrame New{.Region = Region, .Anchor = Anchor};
  descend(New, TotalKind::Frame);
  Into = {Anchor, Region, New.Node, New.Anchor};
  return true;
}

void Aggregator::foldCalls(ThreadReplay &T, uint64_t Until) {
  constexpr size_t EnterSize = 4, ExitSize = 2, MostNewFrames = 64;
  OpenFrame *Top = &T.Stack.back();
  if (Top->Is != Kind::Plain || !Top->Region || T.Ranges.Size ||
      T.Last > T.Ticks || !T.Stack.reserve(MostNewFrames))
    return;
  Top = &T.Stack.back();
  const OpenFrame *const First = Top, *const Highest = Top + MostNewFrames;
  const uint8_t *Next = T.unread().data(), *const End =
                                               Next + T.unread().size();
  uint64_t Ticks = T.Ticks, Last = T.Last, Count = 0;
  for (; Next + EnterSize + ExitSize <= End; ++Count) {
    const auto Word = abi::getRaw<uint32_t>(Next);
    const bool IsExit = Word & 1;
    const uint64_t Now = Ticks + ((Word & 0xffff) >> (IsExit ? 1 : 2));
    if (!(Word & 3) || Now > Until)
      break;
    if (IsExit) {
      if (Top[-1].Is != Kind::Plain || !Top[-1].Region)
        break;
      Totals.add((Top--)->Node, 0, Now - Last);
      Last = Ticks = Now;
      Next += ExitSize;
      continue;
    }
    const uint32_t Region = Word >> 16;
    KnownCall &Call =
        KnownCalls[(Top->Anchor * 37 + Region) % std::size(KnownCalls)];
    if (Top == Highest ||
        ((Call.From != Top->Anchor || Call.Region != Region) &&
         !learnCall(Call, Top->Anchor, Region)))
      break;
    Totals.add(Top->Node, 0, Now - Last);
    Last = Ticks = Now;
    Next += EnterSize;
    // A call that makes no other needs no frame.
    if (const auto After = abi::getRaw<uint16_t>(Next);
        After & 1 && Now + (After >> 1) <= Until) {
      Totals.add(Call.Node, 1, After >> 1);
      Last = Ticks += After >> 1;
      Next += ExitSize;
      ++Count;
      continue;
    }
    Totals.add(Call.Node, 1, 0);
    Top[1] = {Region,    Call.Node,     Call.Anchor, Top->Lineage, Kind::Plain,
              Top->Role, Top->CountsAs, Now,         Top->Id};
    ++Top;
  }
  T.skipTo(Next, Ticks);
  T.Last = Last;
  T.Depth += Top - First;
  T.Stack.Size += Top - First;
  Events += Count;
}

} // namespace instr::rt::fold
