// Applies the rules that `instr run` made of the user's filter file.
#ifndef INSTR_RUNTIME_CORE_FILTER_H
#define INSTR_RUNTIME_CORE_FILTER_H

#include <string_view>

namespace instr::rt {

/// Reads the trace folder's rules, if it has any.
void loadFilter();

/// Both texts must be zero-terminated. Needs a `Critical`.
bool passesFilter(std::string_view Symbol, std::string_view File);

} // namespace instr::rt

#endif
