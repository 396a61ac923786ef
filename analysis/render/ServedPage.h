// The HTML report as `instr view` serves it: the page has a coarse timeline,
// and asks for the part that is in view.
#ifndef INSTR_ANALYSIS_RENDER_SERVEDPAGE_H
#define INSTR_ANALYSIS_RENDER_SERVEDPAGE_H

#include "analysis/passes/timeline/TimelineIndex.h"
#include "analysis/views/Views.h"

#include <mutex>

namespace instr {

/// Any thread may use it at any time.
class ServedPage {
public:
  /// Indexes the timeline, which is all that the page has at first.
  explicit ServedPage(Results &Found);
  /// Adds the reports, the arrows and the critical path.
  void complete(const ViewRequest &Request, Coverage &Run);

  std::string html() const { return current()->Html; }
  bool isComplete() const { return current()->IsComplete; }
  /// As JSON.
  std::string timeline(const Viewport &Part) const;

private:
  struct Contents {
    std::string Html;
    TimelineLinks Links;
    bool IsComplete = false;
  };
  std::shared_ptr<const Contents> current() const;

  Results &Found;
  const TimelineIndex Index;
  mutable std::mutex Replacing;
  std::shared_ptr<const Contents> Current;
};

} // namespace instr

#endif
