// `--by rank` and `--by thread`: a view's tables for each, one after the other.
#ifndef INSTR_ANALYSIS_VIEWS_BREAKDOWN_H
#define INSTR_ANALYSIS_VIEWS_BREAKDOWN_H

#include "analysis/views/Views.h"

namespace instr {

enum class Breakdown : uint8_t { ByRank, ByThread };

/// As `buildReport`. Each row begins with its rank, and perhaps its thread, and
/// is as `--rank` and `--thread` would make it. `Request.Top` holds for each.
Report buildBreakdown(const View &V, Results &Found, const ViewRequest &Request,
                      Breakdown By, Coverage &Run);

} // namespace instr

#endif
