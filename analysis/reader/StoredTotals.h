// Reads the file of abi/Totals.h, also while it is being written.
#ifndef INSTR_ANALYSIS_READER_STOREDTOTALS_H
#define INSTR_ANALYSIS_READER_STOREDTOTALS_H

#include "abi/Totals.h"

#include <filesystem>
#include <vector>

namespace instr {

struct StoredTotals {
  struct Entry {
    uint32_t Parent;
    abi::TotalKind Kind;
    uint64_t Key, First, Second;
  };
  /// Empty if nothing has been committed. What they refer to is defined.
  std::vector<Entry> Entries;
  uint64_t UntilTicks = 0, Events = 0;
  bool IsFinal = false;
};

struct ProcessFiles;
/// Sets `TotalsBytes`, or `TotalsFault`.
void loadTotals(const std::filesystem::path &File, ProcessFiles &Into);
/// Needs the definitions.
void parseTotals(ProcessFiles &Of);

} // namespace instr

#endif
