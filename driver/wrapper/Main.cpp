// instr-cc and its kin: one small program that acts by the name it is called
// by.
#include "driver/wrapper/Compiler.h"
#include "driver/wrapper/Invocation.h"
#include "driver/wrapper/Wrap.h"

#include <fmt/format.h>

namespace fs = std::filesystem;

namespace instr {

namespace {

struct Wrapper {
  const char *Name;
  /// Chooses the compiler, which is otherwise LLVM's `Default`.
  const char *Variable, *Default;
  /// The program that calls that compiler, if any, and the variable that
  /// chooses it.
  const char *Outer = nullptr, *OuterVariable = nullptr;
  /// How that program is told the compiler.
  const char *Passes[2] = {};
};

/// mpifort keeps its own compiler, which alone can read its `mpi` modules.
constexpr Wrapper Wrappers[] = {
    {"instr-cc", "INSTR_CC", "clang"},
    {"instr-c++", "INSTR_CXX", "clang++"},
    {"instr-fc", "INSTR_FC", FlangName},
    {"instr-mpicc",
     "INSTR_CC",
     "clang",
     "mpicc",
     "INSTR_MPICC",
     {"OMPI_CC", "MPICH_CC"}},
    {"instr-mpicxx",
     "INSTR_CXX",
     "clang++",
     "mpicxx",
     "INSTR_MPICXX",
     {"OMPI_CXX", "MPICH_CXX"}},
    {"instr-mpifort",
     "INSTR_FC",
     nullptr,
     "mpifort",
     "INSTR_MPIFORT",
     {"OMPI_FC", "MPICH_FC"}},
    {"instr-nvcc",
     "INSTR_CXX",
     "clang++",
     "nvcc",
     "INSTR_NVCC",
     {"NVCC_CCBIN"}},
};

/// A variable holds a program's path, or a few words such as `ccache gcc`.
Words commandFrom(const char *Variable) {
  const std::string Value = environment(Variable);
  Words Command = findProgram(Value).empty() ? splitWords(Value) : Words{Value};
  for (const std::string &Word : Command)
    if (isOurWrapper(Word))
      throw Error("{} must name the real compiler, not '{}'", Variable, Word);
  return Command;
}

Words commandFor(const Wrapper &W) {
  Words Compiler = commandFrom(W.Variable);
  const bool IsChosen = !Compiler.empty();
  if (!IsChosen && W.Default)
    Compiler = {llvmProgram(W.Default)};
  if (!W.Outer)
    return Compiler;
  // The user's own setting for the outer program beats our default.
  for (const char *Variable : W.Passes)
    if (Variable && !Compiler.empty())
      setenv(Variable, fmt::format("{}", fmt::join(Compiler, " ")).c_str(),
             IsChosen || isOurWrapper(environment(Variable)));
  const Words Outer = commandFrom(W.OuterVariable);
  return Outer.empty() ? Words{W.Outer} : Outer;
}

/// Follows links such as `cc -> instr-cc` until a name is one of ours.
const Wrapper &findWrapper(const std::string &CalledAs) {
  fs::path Path = CalledAs;
  constexpr int LongestChain = 40;
  for (int Hops = 0; Hops < LongestChain; ++Hops) {
    for (const Wrapper &W : Wrappers)
      if (Path.filename() == W.Name)
        return W;
    Path = Hops ? Path : findProgram(Path);
    if (!fs::is_symlink(Path))
      break;
    Path = Path.parent_path() / fs::read_symlink(Path);
  }
  throw Error("call this program as instr-cc or one of its kin, not as '{}'",
              CalledAs);
}

} // namespace

} // namespace instr

int main(int Count, char **Argv) {
  using namespace instr;
  try {
    const Words Given(Argv + 1, Argv + Count);
    if (!Given.empty() && looksLikeCompiler(Given[0]))
      return wrapCompiler(Given);
    Words Command = commandFor(findWrapper(Argv[0]));
    Command.insert(Command.end(), Given.begin(), Given.end());
    return wrapCompiler(Command);
  } catch (const std::exception &Failure) {
    say(std::string("error: ") + Failure.what());
    return 1;
  }
}
