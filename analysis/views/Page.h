// Everything that the HTML report holds: the views' reports, a timeline, and
// the source lines that they refer to.
#ifndef INSTR_ANALYSIS_VIEWS_PAGE_H
#define INSTR_ANALYSIS_VIEWS_PAGE_H

#include "analysis/passes/timeline/Timeline.h"
#include "analysis/views/Views.h"

namespace instr {

/// Lines by file and number.
using Excerpts = std::map<std::string, std::map<uint32_t, std::string>>;

struct Page {
  /// The view to open at; and the options that select a part of the trace.
  std::string Start, Selected;
  /// Of a page that `instr view` serves: it can ask for any part of the
  /// timeline; and its reports are not ready yet.
  bool IsServed = false, IsPending = false;
  /// The summary's, which the reports do not repeat.
  std::vector<std::string> Notes;
  struct Part {
    /// Tells the reports of one view apart: a direction, a grouping, a
    /// function.
    std::string Variant;
    Report Shown;
  };
  std::vector<Part> Parts;
  Timeline Lines;
  /// Of the waits that the findings lead to.
  std::vector<CloseUpRequest> CloseUps;
  Excerpts Sources;
};

/// The options that make the selection.
std::string describeSelection(const Selection &Only);

/// All but the timeline and the sources. The size of the tables is divided by
/// `Reduction`.
Page buildReports(Results &Found, const ViewRequest &Request, Coverage &Run,
                  size_t Reduction = 1);

/// For each finding on waits, it adds a close-up, and a report whose variant is
/// the finding's number.
void addEvidence(Page &To, Results &Found, const Table &Findings,
                 size_t MostRows);

inline constexpr size_t PageSourceBytes = 1500000;
/// The lines around each position that the page names, the top rows' first,
/// up to about `MostBytes`.
Excerpts findExcerpts(const Trace &T, const Page &Of,
                      const std::vector<std::string> &SearchDirs,
                      size_t MostBytes);

} // namespace instr

#endif
