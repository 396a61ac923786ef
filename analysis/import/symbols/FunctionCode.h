// What a function's machine code shows: which instruction a sample stands for,
// which loops are scalar, and whether it was optimised.
#ifndef INSTR_ANALYSIS_IMPORT_SYMBOLS_FUNCTIONCODE_H
#define INSTR_ANALYSIS_IMPORT_SYMBOLS_FUNCTIONCODE_H

#include "analysis/import/symbols/Instructions.h"

namespace instr {

class FunctionCode {
public:
  explicit FunctionCode(const std::vector<Instruction> &Code);

  struct Sampled {
    /// The instruction at work, as `InstructionFacts` explains.
    uint64_t Address = 0;
    Arithmetic Does = Arithmetic::Unknown;
    bool AccessesMemory = false, WalksArray = false;
    /// As in `InstructionFacts::ScalarLoop`.
    bool LoopReduces = false, LoopCalls = false;
    uint64_t LoopTest = 0;
  };
  /// Of an address inside an instruction, as a caller's is, only the loop is
  /// known.
  Sampled sampledAt(uint64_t Address) const;

  /// It keeps its variables in its stack frame, as compilers do at -O0.
  bool looksUnoptimised() const { return LooksUnoptimised; }

private:
  /// Both have an entry for each instruction.
  std::vector<uint64_t> Addresses;
  std::vector<Sampled> Samples;
  bool LooksUnoptimised = false;
};

} // namespace instr

#endif
