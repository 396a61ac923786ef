// `instr wrap`.
#include "driver/wrapper/Wrap.h"

#include "driver/Commands.h"

namespace instr {

int wrapCommand(const Words &Given) {
  const Syntax S{
      "instr wrap COMPILER ARGS...",
      "Runs COMPILER with instrumentation added. It may be any clang, flang,\n"
      "GCC, MPI wrapper or nvcc.",
      {},
      "  instr wrap gcc -O2 app.c -o app\n"
      "  make CC='instr wrap mpicc'\n"
      "  cmake -DCMAKE_CXX_COMPILER_LAUNCHER='instr;wrap' ..",
      true};
  const Words Command = parseArguments(S, Given);
  if (Command.empty())
    throw UsageError("a compiler is needed: instr wrap gcc -c app.c");
  return wrapCompiler(Command);
}

} // namespace instr
