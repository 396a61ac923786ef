// What the binaries have said about addresses. A trace stores it, so that it
// outlives them.
#ifndef INSTR_ANALYSIS_IMPORT_SYMBOLS_SYMBOLANSWERS_H
#define INSTR_ANALYSIS_IMPORT_SYMBOLS_SYMBOLANSWERS_H

#include "analysis/import/symbols/Symbolizer.h"

#include <functional>
#include <set>

namespace instr {

class SymbolAnswers {
public:
  /// Nothing is found out about a module that `Wants` refuses.
  using Filter = std::function<bool(const abi::ModuleDef &)>;
  explicit SymbolAnswers(BinaryPlaces Places, Filter Wants = nullptr)
      : Binaries(std::move(Places)), Wants(std::move(Wants)) {}

  /// As `Symbolizer`'s, which these ask only what they do not know.
  CodePosition find(const abi::ModuleDef &Module, uint64_t Address,
                    bool IsEntry);
  CodeExtent scopesAt(const abi::ModuleDef &Module, uint64_t Address);
  InstructionFacts instructionAt(const abi::ModuleDef &Module,
                                 uint64_t Address);
  std::string variableAt(const abi::ModuleDef &Module, uint64_t Address);
  std::vector<std::string> compilersOf(const abi::ModuleDef &Module);
  FortranProgram mainProgramOf(const abi::ModuleDef &Module);
  /// On the binaries that could not be read, as sentences.
  std::vector<std::string> notes() const {
    return {Notes.begin(), Notes.end()};
  }

  std::string save() const;
  /// False if the bytes are damaged; what comes before the damage is known.
  /// Answers that are only a fallback give way to a binary that is found, since
  /// that may have gained a debug file.
  bool load(std::string_view Bytes, bool AsFallback);

private:
  /// The numbers are part of the format of a pack.
  enum Question : uint8_t {
    Call = 0,
    Entry = 1,
    Scopes = 2,
    Variable = 3,
    Compilers = 4,
    Code = 5,
    MainProgram = 6
  };
  /// With a module's path and build id. Each kind of answer fits in an extent.
  using Key = std::tuple<std::string, std::string, Question, uint64_t>;
  CodeExtent ask(Question Asked, const abi::ModuleDef &Module,
                 uint64_t Address);
  const CodeExtent &answer(Question Asked, const abi::ModuleDef &Module,
                           uint64_t Address);

  Symbolizer Binaries;
  Filter Wants;
  std::map<Key, CodeExtent> Known, Fallback;
  std::set<std::string> Notes;
};

} // namespace instr

#endif
