// Finds the source position of a call that the pass did not see, in the binary.
#ifndef INSTR_ANALYSIS_MODEL_SYMBOLIZER_H
#define INSTR_ANALYSIS_MODEL_SYMBOLIZER_H

#include "abi/Definitions.h"

#include <map>
#include <memory>
#include <string>

namespace instr {

/// Each part is empty or 0 if unknown.
struct CodePosition {
  std::string Symbol, File;
  uint32_t Line = 0;
};

class Symbolizer {
public:
  /// Nothing is known of a binary that is gone, or whose build id has changed.
  /// For `IsEntry`, the address is that of a function, not of a call.
  CodePosition find(const abi::ModuleDef &Module, uint64_t Address,
                    bool IsEntry);

private:
  class Binary;
  std::map<std::pair<std::string, std::string>, std::shared_ptr<Binary>> Opened;
};

} // namespace instr

#endif
