#include "analysis/passes/OpenTrace.h"

#include "analysis/import/Import.h"
#include "analysis/passes/AlignHosts.h"
#include "analysis/store/Results.h"

namespace instr {

Trace openTrace(const std::filesystem::path &Path,
                const std::vector<std::string> &SearchDirs) {
  Trace T = importTrace(Path, SearchDirs);
  checkRanksAgree(T);
  // Nothing is written beside an OTF2 archive.
  T.Stamp = T.Run.Creator.empty() ? stampOf(T) : 0;
  findOrphans(T);
  alignHosts(T);
  return T;
}

} // namespace instr
