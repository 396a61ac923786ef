// Finds what a user may have meant by a word that is not known.
#ifndef INSTR_ANALYSIS_BASE_NEAREST_H
#define INSTR_ANALYSIS_BASE_NEAREST_H

#include <string>
#include <vector>

namespace instr {

size_t editDistance(std::string_view A, std::string_view B);
std::string nearest(std::string_view Typed,
                    const std::vector<std::string> &Known);

} // namespace instr

#endif
