// Every entry of the timeline, stored so that any part of it can be had at the
// resolution of a screen, without reading the events again.
#ifndef INSTR_ANALYSIS_PASSES_TIMELINE_TIMELINEINDEX_H
#define INSTR_ANALYSIS_PASSES_TIMELINE_TIMELINEINDEX_H

#include "analysis/passes/timeline/Series.h"
#include "analysis/passes/timeline/Timeline.h"

namespace instr {

/// The part of the timeline that a screen shows.
struct Viewport {
  Time From = 0, To = 0;
  /// Entries shorter than one of these may be merged.
  uint64_t Columns = 1;
  /// Positions among the rows; and how many levels of calls they show.
  NumberSet Rows;
  size_t Depth = 0;
  bool WithArrows = false;
};

struct IndexedRow {
  void addPhase(const Phase &New) { States.add(New, OfStates); }
  [[gnu::always_inline]] void addCall(size_t Depth, const Slice &New) {
    if (Depth < Calls.size() || deepen(Depth)) [[likely]]
      Calls[Depth].add(New, OfCalls);
  }
  /// Returns false for a depth that no timeline shows.
  bool deepen(size_t Depth);
  void seal();

  Location Where;
  Series<Phase> States;
  /// By depth.
  std::vector<Series<Slice>> Calls;
  /// Apart, since a heat map reads the states of all rows and no calls.
  NodeStore OfStates, OfCalls;
  bool LacksDepth = false;
};

/// What lies between rows. It comes from the dependency graph, and so takes
/// longer to find than the rows do.
struct TimelineLinks {
  struct ArrowGroup {
    Time From = UINT64_MAX, To = 0;
    Spool<Arrow> Arrows;
  };
  std::vector<ArrowGroup> Groups;
  /// By row: its part of the critical path.
  std::vector<Series<Slice>> Critical;
  NodeStore OfCritical;
};

class TimelineIndex {
public:
  /// Reads the events, in a pass that does nothing else.
  explicit TimelineIndex(const Results &Found);

  /// Other threads may call `read` meanwhile.
  TimelineLinks findLinks(Results &Found) const;

  /// It has the rows that `Part` names, with entries that reach into it.
  Timeline read(const Viewport &Part, const TimelineLinks &Links) const;
  /// All rows and the whole run, coarsely.
  Timeline overview(const TimelineLinks &Links) const;

private:
  void addArrows(const Viewport &Part, const TimelineLinks &Links,
                 Timeline &Out) const;

  const Trace &T;
  Time From = 0, To = 0;
  /// By rank and thread.
  std::vector<IndexedRow> Rows;
  RowNumbers RowOf;
};

} // namespace instr

#endif
