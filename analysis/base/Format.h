// Numbers and names as people read them.
#ifndef INSTR_ANALYSIS_BASE_FORMAT_H
#define INSTR_ANALYSIS_BASE_FORMAT_H

#include <cstdint>
#include <string>

namespace instr {

/// Three digits and a unit: "1.25 ms".
std::string formatSeconds(double Seconds);
std::string formatBytes(uint64_t Bytes);
/// "1,234,567".
std::string formatCount(uint64_t Count);

/// Writes control characters and bytes that are no UTF-8 as `\xNN`, so that a
/// name cannot steer a terminal or start a line.
std::string printable(std::string_view Text);
/// The columns that UTF-8 text takes on a terminal.
size_t widthOf(std::string_view Text);

/// Makes a function's name fit, giving up the least telling parts first:
/// template arguments from the inside out, the result, parameters, outer
/// scopes, and then the middle.
std::string shortenName(std::string Name, size_t Width);
/// With its scopes, but without result, template arguments and parameters.
std::string plainName(const std::string &Name);
/// The same without its scopes too.
std::string unqualifiedName(const std::string &Name);
/// Cuts out the middle.
std::string shortenText(const std::string &Text, size_t Width);

inline double shareOf(uint64_t Part, uint64_t Whole) {
  return Whole ? static_cast<double>(Part) / static_cast<double>(Whole) : 0;
}

} // namespace instr

#endif
