// The programming models that regions belong to, from abi/Paradigms.def.
#ifndef INSTR_ABI_PARADIGMS_H
#define INSTR_ABI_PARADIGMS_H

#include <cstdint>
#include <iterator>

namespace instr::abi {

enum class Paradigm : uint8_t {
#define INSTR_PARADIGM_ROW(Name, ...) Name,
#include "abi/Paradigms.def"
};

inline constexpr const char *ParadigmNames[] = {
#define INSTR_PARADIGM_ROW(Name, Text, ...) Text,
#include "abi/Paradigms.def"
};
inline constexpr unsigned ParadigmCount = std::size(ParadigmNames);

/// What time counts as. For a paradigm whose row says `Compute`, each region's
/// role decides; see abi/Roles.h.
enum class Category : uint8_t { Compute, Mpi, OpenMP, Cuda, Locks, Io };

/// Whose code runs inside a paradigm's API calls. API calls and waits that are
/// made there are recorded only if they are the program's.
enum class ApiCalls : uint8_t {
  /// The paradigm has no table in abi/apis/.
  None,
  /// The library's alone, which may be linked into the executable.
  RunLibrary,
  /// A shared library's, and now and then a callback of the program's.
  RunCallbacks,
  /// Mostly the program's, such as the body of a parallel region.
  RunProgram,
};

struct ParadigmInfo {
  Category CountsAs;
  ApiCalls Calls;
};

inline constexpr ParadigmInfo ParadigmTable[] = {
#define INSTR_PARADIGM_ROW(Name, Text, CountsAs, Calls)                        \
  {Category::CountsAs, ApiCalls::Calls},
#include "abi/Paradigms.def"
};

constexpr const ParadigmInfo &paradigmInfo(Paradigm Of) {
  return ParadigmTable[static_cast<unsigned>(Of)];
}

/// Calls of libc have no sites. Each comes with its call stack instead, and so
/// hangs from the function that really made it.
constexpr bool comesWithStack(Paradigm Of) {
  return Of == Paradigm::Threads || Of == Paradigm::Files;
}

} // namespace instr::abi

#endif
