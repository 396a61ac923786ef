// The calls on files: by file, by the user's function, and by operation.
#ifndef INSTR_ANALYSIS_STORE_FILEPROFILE_H
#define INSTR_ANALYSIS_STORE_FILEPROFILE_H

#include "analysis/replay/Callers.h"
#include "analysis/store/Results.h"

#include <map>

namespace instr {

struct FileTotals {
  uint64_t Calls = 0, Bytes = 0;
  Time Spent = 0;
  void add(const FileTotals &More) {
    *this = {Calls + More.Calls, Bytes + More.Bytes, Spent + More.Spent};
  }
};

struct FileProfile {
  static constexpr const char *CacheName = "files";
  static Results::Finisher plan(Results &Found, FileProfile &Into);

  /// Past this many rows, further files are counted together, with no name.
  static constexpr size_t MostRows = 200000;
  struct Use {
    std::string File;
    Caller By;
    abi::FileOperation Operation;
    auto tied() const { return std::tie(File, By, Operation); }
  };
  std::map<Use, FileTotals> ByFile;

  /// `SizeClass` is as `abi::sizeClassOf` gives it. A folded process's totals
  /// count as those of its thread 0.
  struct Kind {
    Caller By;
    abi::FileOperation Operation;
    uint32_t SizeClass;
    Location Where;
    auto tied() const { return std::tie(By, Operation, SizeClass, Where); }
  };
  std::map<Kind, FileTotals> ByKind;
  Coverage Run;
};

inline bool usesFiles(const Trace &T) {
  return std::ranges::count(T.Regions, abi::Paradigm::Files, &Region::Paradigm);
}

} // namespace instr

#endif
