// Parts events into columns, which compress far better: what happened repeats
// itself, and when it did does not.
#ifndef INSTR_ANALYSIS_IMPORT_NATIVE_PACKCOLUMNS_H
#define INSTR_ANALYSIS_IMPORT_NATIVE_PACKCOLUMNS_H

#include "analysis/import/native/PackSections.h"

namespace instr {

/// The rest of a section, in parts that want codes of their own. Bytes that are
/// no events are kept too.
std::vector<std::string> splitIntoColumns(const std::vector<Chunk> &Chunks);
/// Fills the chunks, which have their sizes. False if the columns do not fit
/// them.
bool joinColumns(SectionReader &In, std::vector<Chunk> &Chunks);
/// The same for the columns of formats 1 and 2.
bool joinOldColumns(SectionReader &In, std::vector<Chunk> &Chunks);

} // namespace instr

#endif
