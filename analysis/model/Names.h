// Turns symbols into the names that people know.
#ifndef INSTR_ANALYSIS_MODEL_NAMES_H
#define INSTR_ANALYSIS_MODEL_NAMES_H

#include "abi/Definitions.h"

#include <string>
#include <vector>

namespace instr {

/// Longer names of functions are cut here.
inline constexpr size_t LongestName = 16384;

/// Demangles C++ and flang symbols, and gfortran's module procedures.
std::string demangle(std::string_view Symbol);

bool isFortranFile(const std::string &Path);

/// The name in the source, of a function or a part of one that is in `File`.
/// Only the file tells that `hydro_` is Fortran's `hydro`.
std::string functionName(std::string_view Symbol, const std::string &File);

/// The documented name of an API function: `cudaMemcpy` for `cudaMemcpy_ptds`.
std::string plainApiName(std::string_view Symbol);

/// "host-to-device" and so on.
const char *nameOf(abi::CopyDirection Direction);

std::string baseName(std::string_view Path);

/// It lies among the system's libraries or headers.
bool isSystemPath(std::string_view Path);

/// Whether a shared library's name, less its folder, version and `.so`, matches
/// a pattern in the shell's extended syntax.
bool isLibrary(std::string_view Path, const char *Pattern);
/// The library is a language's or a parallel runtime, wherever it lies.
bool isRuntimeLibrary(std::string_view Path);

/// A compiler's flag that bears on the code's speed, and is no default or
/// instr's own.
inline bool isTuningFlag(std::string_view Word) {
  return (Word.starts_with("-O") || Word.starts_with("-m") ||
          Word.starts_with("-f") || Word.starts_with("-std=")) &&
         !Word.starts_with("-fpatchable-") &&
         Word != "-fintrinsic-modules-path" &&
         !Word.ends_with("-unwind-tables") && Word.find('/') == Word.npos;
}

/// As one would type the words into a shell.
std::string quoteForShell(const std::vector<std::string> &Words);

} // namespace instr

#endif
