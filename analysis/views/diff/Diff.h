// Compares two runs, or two sets of repeated runs.
#ifndef INSTR_ANALYSIS_VIEWS_DIFF_DIFF_H
#define INSTR_ANALYSIS_VIEWS_DIFF_DIFF_H

#include "analysis/views/Views.h"

namespace instr {

struct DiffRequest {
  /// Before and after: the user's name for each, and its traces.
  std::array<std::string, 2> Names;
  std::array<std::vector<Trace>, 2> Traces;
  Selection Only;
  /// Only this function and what it calls, unless it is empty.
  std::string Function;
  size_t Top = SIZE_MAX;
  /// Also the table of call paths, for the page's flame graph.
  bool WithPaths = false;
};

struct Comparison {
  Report Shown;
  /// How much longer the second side took, as a share of the first; and whether
  /// that is more than noise.
  double Slowdown = 0;
  bool IsClear = false;
};

Comparison compareRuns(const DiffRequest &Request);

/// Adds what differs in how the runs were built and started.
void addDifferences(Report &R, const DiffRequest &Request);

} // namespace instr

#endif
