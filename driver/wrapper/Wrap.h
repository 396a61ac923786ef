// Adds instr's flags to a compiler's command, and becomes that compiler.
#ifndef INSTR_DRIVER_WRAPPER_WRAP_H
#define INSTR_DRIVER_WRAPPER_WRAP_H

#include "driver/support/Arguments.h"

namespace instr {

/// The flags go before the user's arguments, so that the user's have the last
/// word: a `-g` of theirs is never lowered.
Words instrumentCommand(Words Command);

/// Returns an exit status only if the compiler cannot be started.
int wrapCompiler(const Words &Command);

inline constexpr const char *FlangName =
    INSTR_LLVM_MAIN < 20 ? "flang-new" : "flang";

/// The default LLVM's program of that name, such as `clang++`.
std::string llvmProgram(const std::string &Name);

} // namespace instr

#endif
