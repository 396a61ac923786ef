// Reads binaries for what the pass could not say: the functions, lines and
// variables at addresses.
#ifndef INSTR_ANALYSIS_IMPORT_SYMBOLS_SYMBOLIZER_H
#define INSTR_ANALYSIS_IMPORT_SYMBOLS_SYMBOLIZER_H

#include "abi/Definitions.h"
#include "analysis/model/InstructionFacts.h"

#include <map>
#include <memory>
#include <string>
#include <vector>

namespace instr {

/// Each part is empty or 0 if unknown.
struct CodePosition {
  std::string Symbol, File;
  uint32_t Line = 0;
};

struct CodeScope : CodePosition {
  /// Where the function itself is defined.
  std::string OwnFile;
  uint32_t OwnLine = 0;
  bool IsLocal = false;
};

struct CodeExtent {
  /// Inlined functions first. Never empty.
  std::vector<CodeScope> Scopes{1};
  std::string Binary;
  uint64_t Start = 0, Size = 0;
};

struct FortranProgram {
  /// That in its `program` statement; "" if there is none.
  std::string Name;
  /// Else the compiler has inlined it into the `main` that starts it.
  bool HasSymbol = false;
};

/// Where the binaries of a run may be.
struct BinaryPlaces {
  std::vector<std::string> SearchDirs;
  /// The trace's folder, which may have copies.
  std::string Trace;
  uint64_t RunStarted = 0;

  std::string copyOf(const abi::ModuleDef &Module) const;
  /// The file that ran, or one like it; "" if there is none.
  std::string find(const abi::ModuleDef &Module) const;
};

/// Nothing is known of a binary that is not found.
class Symbolizer {
public:
  explicit Symbolizer(BinaryPlaces Places) : Places(std::move(Places)) {}

  bool finds(const abi::ModuleDef &Module);
  /// For `IsEntry`, the address is that of a function, not of a call.
  CodePosition find(const abi::ModuleDef &Module, uint64_t Address,
                    bool IsEntry);
  CodeExtent scopesAt(const abi::ModuleDef &Module, uint64_t Address);
  InstructionFacts instructionAt(const abi::ModuleDef &Module,
                                 uint64_t Address);
  /// "table" or "table+40"; or "".
  std::string variableAt(const abi::ModuleDef &Module, uint64_t Address);

  /// Each with its flags, the commonest first.
  std::vector<std::string> compilersOf(const abi::ModuleDef &Module);
  FortranProgram mainProgramOf(const abi::ModuleDef &Module);

private:
  class Binary;
  Binary &open(const abi::ModuleDef &Module);

  BinaryPlaces Places;
  std::map<std::pair<std::string, std::string>, std::shared_ptr<Binary>> Opened;
};

} // namespace instr

#endif
