// What one thread or stream did over time, in a bounded number of entries.
//
// While entries fit their budget, they are exact. Past it, time is cut into
// cells of one grain, and the entries shorter than a grain that begin in one
// cell are merged. The grain doubles until they fit; longer entries stay exact.
#ifndef INSTR_ANALYSIS_PASSES_TIMELINE_TIMELINEROW_H
#define INSTR_ANALYSIS_PASSES_TIMELINE_TIMELINEROW_H

#include "analysis/model/Selection.h"

#include <array>
#include <span>

namespace instr {

/// The first are those of `Category`.
enum class State : uint8_t {
  Compute,
  Mpi,
  OpenMP,
  Cuda,
  Locks,
  Io,
  Sleep,
  Join,
  Device,
  Idle
};
/// In that order: their keys in render/html/categories.js.
inline constexpr const char *StateKeys[] = {"compute", "mpi", "openmp", "cuda",
                                            "locks",   "io",  "sleep",  "join",
                                            "device",  "idle"};
inline constexpr size_t StateCount = std::size(StateKeys);
State stateOf(const Region &R);

/// A call; or several, with the site of the longest.
struct Slice {
  Time From, To;
  SiteRef Site;
  bool HasOtherSites = false;
  uint64_t Count = 1;
  /// Their sum, and the longest.
  Time Busy = To - From, Longest = Busy;

  void absorb(const Slice &Next) {
    To = Next.To;
    HasOtherSites |= Next.HasOtherSites || Next.Site != Site;
    Count += Next.Count;
    Busy += Next.Busy;
    if (Next.Longest > Longest) {
      Longest = Next.Longest;
      Site = Next.Site;
    }
  }
};

/// A stretch in one state, or in several.
struct Phase {
  Time From, To;
  std::array<Time, StateCount> Spent{};

  void absorb(const Phase &Next);
  /// A bit for each.
  unsigned statesPresent() const;
};

/// Lists of entries in order of time, with one budget and one grain.
template <class Entry> class Levels {
public:
  Levels() = default;
  /// It starts with the coarsest grain that is no more than `Grain`.
  explicit Levels(size_t Budget, Time Grain = 0)
      : Budget(Budget), Shift(63 - __builtin_clzll(Grain | 1)) {}

  [[gnu::always_inline]] void add(size_t Level, const Entry &New) {
    if (Level >= Lists.size() || Lists[Level].empty() ||
        !absorbs(Lists[Level].back(), New))
      append(Level, New);
  }
  /// The same for each, but faster: the entry that grows stays in registers.
  void addAll(size_t Level, std::span<const Entry> All) {
    for (auto Next = All.begin(); Next != All.end();) {
      add(Level, *Next++);
      Entry Last = Lists[Level].back();
      while (Next != All.end() && absorbs(Last, *Next))
        ++Next;
      Lists[Level].back() = Last;
    }
  }
  /// 0 while nothing has been merged.
  Time grain() const { return Shift ? Time{1} << Shift : 0; }

  size_t Budget = 0;
  std::vector<std::vector<Entry>> Lists;

private:
  [[gnu::always_inline]] bool absorbs(Entry &Last, const Entry &New) const {
    if (!Shift || Last.From >> Shift != New.From >> Shift ||
        (New.To - New.From) >> Shift)
      return false;
    Last.absorb(New);
    return true;
  }
  [[gnu::noinline]] void append(size_t Level, Entry New) {
    if (Level >= Lists.size())
      Lists.resize(Level + 1);
    Lists[Level].push_back(New);
    ++Size;
    // Once each level has one entry, nothing is left to merge.
    while (Size > std::max(Budget, Lists.size()) && Shift < 63)
      coarsen();
  }
  void coarsen() {
    ++Shift;
    Size = 0;
    for (std::vector<Entry> &List : Lists) {
      auto Kept = List.begin();
      for (const Entry &Each : List)
        if (Kept == List.begin() || !absorbs(Kept[-1], Each))
          *Kept++ = Each;
      List.erase(Kept, List.end());
      Size += List.size();
    }
  }

  unsigned Shift = 0;
  size_t Size = 0;
};

struct TimelineRow {
  uint32_t Rank = 0;
  /// A device's streams are numbered after the threads.
  uint32_t Thread = 0;
  std::string Label, Name;
  /// By depth.
  Levels<Slice> Calls;
  /// These have one level. The slices are the row's part of the critical path.
  Levels<Phase> States;
  Levels<Slice> Critical;
  /// Calls were nested deeper than the row has room for.
  bool LacksDepth = false;
};
inline constexpr size_t DeepestShown = 500;

/// The row of the process's `Number`th location, with its labels.
TimelineRow emptyRow(const Process &P, uint32_t Number);
/// A selection of threads leaves out the devices' streams.
bool selectsRow(const Selection &Only, const Process &P, uint32_t Number);
bool hasSeveralRows(const Trace &T);

} // namespace instr

#endif
