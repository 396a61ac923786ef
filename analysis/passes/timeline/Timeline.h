// The run as rows of states and calls, with arrows between them, at a size that
// does not depend on the trace's length.
#ifndef INSTR_ANALYSIS_PASSES_TIMELINE_TIMELINE_H
#define INSTR_ANALYSIS_PASSES_TIMELINE_TIMELINE_H

#include "analysis/passes/timeline/Arrows.h"
#include "analysis/passes/timeline/TimelineRow.h"
#include "analysis/store/Results.h"

namespace instr {

struct Timeline {
  Time From = 0, To = 0;
  /// By rank and thread.
  std::vector<TimelineRow> Rows;
  /// By their starts; a fair sample of one in `ArrowStride`.
  std::vector<Arrow> Arrows;
  uint64_t ArrowStride = 1;
  /// There are too many to give any.
  bool LacksArrows = false;
  /// What was merged or left out, as sentences.
  std::vector<std::string> Notes;
  /// Parts of it in finer detail. They have no critical path, and only the
  /// arrows among their own rows, which they number as the whole does.
  std::vector<Timeline> CloseUps;
};

/// A stretch of a few rows that must stay readable however long the run is.
struct CloseUpRequest {
  std::vector<Location> Rows;
  Time From, To;
};

/// Asks for what the arrows and the critical path are made from.
void wantTimelineLinks(Results &Found);
/// Asks for all that `buildTimeline` needs but its own pass.
void wantTimeline(Results &Found);
/// `End` is the run's. The rows have about `Detail` calls in all, and as many
/// phases.
Timeline buildTimeline(Results &Found, Time End, size_t Detail,
                       const std::vector<CloseUpRequest> &CloseUps = {});

} // namespace instr

#endif
