// Recognises template code that runs the user's: that of Kokkos, RAJA and TBB,
// and a function of the user's own that takes a lambda.
#ifndef INSTR_ANALYSIS_IMPORT_UNIFY_TEMPLATES_H
#define INSTR_ANALYSIS_IMPORT_UNIFY_TEMPLATES_H

#include "analysis/import/symbols/Symbolizer.h"

namespace instr {

/// Whether the code is a part of such a library, wherever that is installed.
bool isInTemplateLibrary(const std::string &Symbol, const std::string &File);

/// The first lambda among a function's template arguments, as its name spells
/// that; or "".
std::string lambdaArgumentOf(const std::string &Symbol);

/// If a library's function has the user's inlined in it, drops the library's
/// scopes around that. So the user's kernel counts as the function. Returns
/// whether it did.
bool liftUsersScope(std::vector<CodeScope> &Scopes);

} // namespace instr

#endif
