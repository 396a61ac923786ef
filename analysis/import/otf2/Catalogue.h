// What an OTF2 archive's definitions are in the trace.
#ifndef INSTR_ANALYSIS_IMPORT_OTF2_CATALOGUE_H
#define INSTR_ANALYSIS_IMPORT_OTF2_CATALOGUE_H

#include "analysis/import/otf2/Archive.h"
#include "analysis/model/Trace.h"

namespace instr::otf2 {

/// The trace's ids, by the archive's.
struct Catalogue {
  /// `NoSite` is for a region that is left out.
  std::unordered_map<uint32_t, SiteRef> Sites;
  /// For a team or a task whose region the archive does not name.
  SiteRef AnyParallel = NoSite, AnyTask = NoSite;
  /// By metric member: its position in `Counters`, or its site as a value.
  std::map<uint32_t, unsigned> CounterSlots;
  std::vector<std::string> Counters;
  std::map<uint32_t, SiteRef> Values;
  /// Positions in `Trace::Comms`. The files are only MPI's.
  std::map<uint32_t, uint32_t> Comms, Windows, Files, Groups;
};

/// Adds regions and metrics to both.
void catalogueRegions(const Definitions &Defs, Trace &T, Catalogue &Into);
/// Likewise communicators, windows, files and groups. Needs `T.MpiRanks`.
void catalogueComms(const Definitions &Defs, Trace &T, Catalogue &Into);

} // namespace instr::otf2

#endif
