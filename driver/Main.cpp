// The `instr` command: chooses the subcommand, and turns failures into
// statuses.
#include "driver/Commands.h"

namespace instr {

namespace {

struct Command {
  const char *Name, *Help;
  int (*Run)(const Words &);
};

constexpr Command Commands[] = {
    {"run", "record a command", runCommand},
    {"report", "say where the time went", reportCommand},
    {"view", "show the HTML report in a browser, at any zoom", viewCommand},
    {"whatif", "predict what a change would gain", whatIfCommand},
    {"diff", "say what changed between runs", diffCommand},
    {"scaling", "say how runs of several sizes scale", scalingCommand},
    {"list", "list the traces in a folder", listCommand},
    {"export", "write a trace as OTF2, Perfetto, SQLite or folded stacks",
     exportCommand},
    {"pack", "make one small file of a trace, for any machine", packCommand},
    {"dump", "print every event", dumpCommand},
    {"check", "say whether a trace is whole, cut short or damaged",
     checkCommand},
    {"wrap", "compile with instrumentation, using any compiler", wrapCommand},
    {"doctor", "say what works on this machine, and what to do if not",
     doctorCommand},
    {"reference", "list every command, option and recorded API function",
     referenceCommand},
};

Syntax mainSyntax() {
  Syntax S{"instr COMMAND [OPTIONS]",
           "Shows where a parallel program's time goes.",
           {},
           "  instr-mpicc -O2 -fopenmp app.c -o app\n"
           "  instr run -- mpirun -np 4 ./app\n"
           "  instr report\n\n"
           "`instr COMMAND --help` explains a command.",
           true,
           "Commands"};
  for (const Command &C : Commands)
    S.Keywords.push_back({C.Name, C.Help});
  return S;
}

const Command &findCommand(const std::string &Name) {
  Words Known;
  for (const Command &C : Commands) {
    if (Name == C.Name)
      return C;
    Known.emplace_back(C.Name);
  }
  throw UsageError("unknown command '{}'; the nearest is '{}'", Name,
                   nearest(Name, Known));
}

int runOrExplain(Words Given, std::string &Chosen) try {
  if (!Given.empty() && Given[0] == "help") {
    Given.erase(Given.begin());
    Given.emplace_back("--help");
  }
  Given = parseArguments(mainSyntax(), Given);
  if (Given.empty())
    throw UsageError(
        "a command is needed, such as `instr run` or `instr report`");
  const Command &C = findCommand(Given[0]);
  Chosen = Given[0];
  return C.Run({Given.begin() + 1, Given.end()});
} catch (const HelpWanted &Help) {
  fmt::print("{}", helpText(Help.Of));
  return 0;
}

int dispatch(const Words &Given, std::string &Chosen) {
  const int Status = runOrExplain(Given, Chosen);
  if (fflush(stdout) != 0 || ferror(stdout))
    throw Error("cannot write the output: {}", strerror(errno));
  return Status;
}

} // namespace

Syntax syntaxOf(const std::string &Command) {
  if (Command.empty())
    return mainSyntax();
  try {
    findCommand(Command).Run({"--help"});
  } catch (const HelpWanted &Help) {
    return Help.Of;
  }
  throw Error("`instr {}` has no help", Command);
}

} // namespace instr

int main(int Count, char **Argv) {
  using namespace instr;
  // `instr run` passes its command's status on, so its own must stand out.
  constexpr int Failed = 1, WrongCall = 2, RunFailed = 125;
  std::string Chosen;
  try {
    return dispatch({Argv + 1, Argv + Count}, Chosen);
  } catch (const UsageError &Wrong) {
    say(std::string("error: ") + Wrong.what());
    say("see `instr " + (Chosen.empty() ? "" : Chosen + " ") + "--help`");
    return Chosen == "run" ? RunFailed : WrongCall;
  } catch (const std::exception &Failure) {
    say(std::string("error: ") + Failure.what());
    return Chosen == "run" ? RunFailed : Failed;
  }
}
