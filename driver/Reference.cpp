// `instr reference`, which the build also runs to make the manual's files.
#include "driver/reference/Reference.h"

#include "driver/Commands.h"

namespace instr {

int referenceCommand(const Words &Given) {
  constexpr std::string (*Formats[])(const Reference &) = {
      markdownPage, manPage, bashCompletion};
  size_t Format = 0;
  const Syntax S{
      "instr reference [--format FORMAT]",
      "Prints every command, option and recorded API function, or a script\n"
      "that completes the commands and options.",
      {{"format", "markdown|man|bash", "default markdown",
        [&](auto &Text) {
          Format = parseChoice(Text, {"markdown", "man", "bash"});
        }}},
      "  instr reference | grep -w MPI_Ibcast\n"
      "  instr reference --format man | man -l -\n"
      "  source <(instr reference --format bash)"};
  if (!parseArguments(S, Given).empty())
    throw UsageError("instr reference takes no arguments");
  Reference All{syntaxOf(""), {}};
  for (const Keyword &Command : All.Main.Keywords)
    All.Commands.emplace_back(Command.Name, syntaxOf(Command.Name));
  fmt::print("{}", Formats[Format](All));
  return 0;
}

} // namespace instr
