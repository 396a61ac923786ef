// Reads an OTF2 archive as a trace. All its events are translated at once, and
// are kept as base/Spool.h keeps lists.
#ifndef INSTR_ANALYSIS_IMPORT_OTF2_IMPORTOTF2_H
#define INSTR_ANALYSIS_IMPORT_OTF2_IMPORTOTF2_H

#include "analysis/model/Trace.h"

namespace instr {

/// `Path` itself if it is named as an anchor is, or the one anchor in that
/// folder. Empty if there is none, and for instr's own traces.
std::filesystem::path findOtf2Anchor(const std::filesystem::path &Path);

/// Throws an `Error` that names the anchor, if `Path` is an archive's
/// definitions or its folder of events, or a folder of several archives.
void refuseOtf2Part(const std::filesystem::path &Path);

/// Without events, the processes have no threads.
Trace importOtf2(const std::filesystem::path &Anchor, bool WithEvents);

} // namespace instr

#endif
