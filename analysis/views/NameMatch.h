// Finds the regions that a user means by a name, as typed or as copied from a
// report.
#ifndef INSTR_ANALYSIS_VIEWS_NAMEMATCH_H
#define INSTR_ANALYSIS_VIEWS_NAMEMATCH_H

#include "analysis/model/Trace.h"

namespace instr {

/// By region. A name that is some region's whole name or symbol means only
/// those. Else it may be shortened as in a report, plain, or a shell pattern.
PerRegion<bool> regionsCalled(const Trace &T, std::string Wanted);

/// The one of `Among` that is called so, or that `uniqueName` gives that name.
/// Throws an `Error` with the nearest names if there is none, or several.
RegionRef oneRegionCalled(const Trace &T, const std::string &Wanted,
                          const PerRegion<bool> &Among);
/// Its name; with its position, if another of `Among` has that name too.
std::string uniqueName(const Trace &T, RegionRef Id,
                       const PerRegion<bool> &Among);
/// It and its copies in other modules, which no name tells apart.
std::set<RegionRef> regionsLike(const Trace &T, RegionRef Id);

/// The few of `Known` that are most like `Typed`, quoted and with commas.
std::string listNearest(const std::string &Typed,
                        std::vector<std::string> Known);

} // namespace instr

#endif
