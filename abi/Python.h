// Which files are Python itself. The runtime looks past them for the line that
// makes an MPI call, and the reader for the function to blame.
#ifndef INSTR_ABI_PYTHON_H
#define INSTR_ABI_PYTHON_H

#include <string_view>

namespace instr::abi {

/// As python3.11 or libpython3.13t.so.1.0; not a program that embeds it.
constexpr bool isPythonInterpreter(std::string_view Path) {
  Path.remove_prefix(Path.rfind('/') + 1);
  return Path == "python" || Path.starts_with("python3") ||
         Path.starts_with("libpython3");
}

/// The interpreter, its standard library, NumPy or mpi4py: either a binary or a
/// file of Python.
constexpr bool isPythonRuntime(std::string_view Path) {
  const auto Has = [&](std::string_view Part) {
    return Path.find(Part) != Path.npos;
  };
  if (Has("-packages/"))
    return Has("-packages/numpy/") || Has("-packages/numpy.libs/") ||
           Has("-packages/mpi4py/");
  return Has("/lib/python3.") || Has("/lib64/python3.") ||
         Path.starts_with("<frozen ") ||
         Path.starts_with("<__array_function__ ") ||
         // GCC 9's `ends_with` may need libstdc++, which the runtime lacks.
         (isPythonInterpreter(Path) && Path.rfind(".py") != Path.size() - 3);
}

} // namespace instr::abi

#endif
