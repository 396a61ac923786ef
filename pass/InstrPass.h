// The module pass: collects functions and calls, then instruments them.
#ifndef INSTR_PASS_INSTRPASS_H
#define INSTR_PASS_INSTRPASS_H

#include "llvm/IR/PassManager.h"

namespace instr::pass {

struct InstrPass : llvm::PassInfoMixin<InstrPass> {
  static llvm::PreservedAnalyses run(llvm::Module &M,
                                     llvm::ModuleAnalysisManager &);
  /// Also runs on the optnone functions of -O0.
  static bool isRequired() { return true; }
};

} // namespace instr::pass

#endif
