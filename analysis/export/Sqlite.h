// Writes a trace as an SQLite database; docs/sqlite.md has its tables.
#ifndef INSTR_ANALYSIS_EXPORT_SQLITE_H
#define INSTR_ANALYSIS_EXPORT_SQLITE_H

#include "analysis/model/Coverage.h"

namespace instr {

/// `File` is empty or does not exist. The analysis must not be shared.
Coverage exportSqlite(const Trace &T, const Selection &Only,
                      const std::filesystem::path &File);

} // namespace instr

#endif
