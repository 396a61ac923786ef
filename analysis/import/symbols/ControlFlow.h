// A function's basic blocks, and its innermost loops.
#ifndef INSTR_ANALYSIS_IMPORT_SYMBOLS_CONTROLFLOW_H
#define INSTR_ANALYSIS_IMPORT_SYMBOLS_CONTROLFLOW_H

#include "analysis/import/symbols/Instructions.h"

namespace instr {

struct BasicBlock {
  /// Positions among the function's instructions; `End` is past the last.
  size_t Begin = 0, End = 0;
  std::vector<size_t> Successors, Predecessors;
  bool IsJumpedTo = false;
};

/// In the order of their addresses.
std::vector<BasicBlock> findBlocks(const std::vector<Instruction> &Code);

/// Each is a list of blocks, in an order in which an iteration can meet them.
std::vector<std::vector<size_t>>
findInnermostLoops(const std::vector<BasicBlock> &Blocks);

} // namespace instr

#endif
