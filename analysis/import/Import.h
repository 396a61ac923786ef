// Reads a trace's definitions, and gives each thread the source of its events.
#ifndef INSTR_ANALYSIS_IMPORT_IMPORT_H
#define INSTR_ANALYSIS_IMPORT_IMPORT_H

#include "analysis/model/Trace.h"

namespace instr {

/// As `openTrace`, but without the steps that read events.
Trace importTrace(const std::filesystem::path &Path,
                  const std::vector<std::string> &SearchDirs);
/// Quicker, where neither the names of the code nor the events matter.
Trace importWithoutSymbols(const std::filesystem::path &Path);

} // namespace instr

#endif
