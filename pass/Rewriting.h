// The three changes that the pass makes to code.
#ifndef INSTR_PASS_REWRITING_H
#define INSTR_PASS_REWRITING_H

#include "llvm/IR/InstrTypes.h"
#include "llvm/IR/Module.h"

#include <optional>

namespace instr::pass {

/// An upper bound on the words of `F`'s arguments that x86-64 passes on the
/// stack; nothing if a descriptor cannot hold the number.
std::optional<uint16_t> countStackWords(const llvm::Function &F);

/// Puts a test before `F`'s first instruction that diverts the call to the
/// runtime's trampoline. The function's own code is not changed.
void addGuard(llvm::Function &F, llvm::GlobalVariable &Descriptor);

/// Makes `F` call its descriptor's hook at entry and at every exit.
void addHookCalls(llvm::Function &F, llvm::GlobalVariable &Descriptor);

/// Moves the entry block's allocas to its front, where splitting the block
/// cannot make them dynamic. Returns the first instruction after them.
llvm::Instruction *hoistAllocas(llvm::Function &F);

/// Replaces `Call` by a call through the site's target.
void redirectCall(llvm::CallBase &Call, llvm::GlobalVariable &Site);

} // namespace instr::pass

#endif
