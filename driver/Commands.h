// The subcommands of `instr`, one file each, and what several of them share.
#ifndef INSTR_DRIVER_COMMANDS_H
#define INSTR_DRIVER_COMMANDS_H

#include "analysis/model/Coverage.h"
#include "analysis/passes/OpenTrace.h"
#include "driver/support/System.h"

namespace instr {

/// Each returns the exit status, or throws.
int runCommand(const Words &Given);
int reportCommand(const Words &Given);
int viewCommand(const Words &Given);
int diffCommand(const Words &Given);
int scalingCommand(const Words &Given);
int whatIfCommand(const Words &Given);
int listCommand(const Words &Given);
int dumpCommand(const Words &Given);
int checkCommand(const Words &Given);
int exportCommand(const Words &Given);
int packCommand(const Words &Given);
int wrapCommand(const Words &Given);
int doctorCommand(const Words &Given);
int referenceCommand(const Words &Given);

/// The syntax of that subcommand, or for "" of `instr` itself.
Syntax syntaxOf(const std::string &Command);

/// The traces and packs in a folder that is no trace itself, by name; or if it
/// has none, its OTF2 archives.
std::vector<std::filesystem::path>
tracesIn(const std::filesystem::path &Folder);
/// The one trace in `Operands`, or the newest here if there is none. Of the
/// runs of `--repeat`, it is the last.
std::filesystem::path traceOperand(const Words &Operands);
Trace openOperand(const Words &Operands, const Words &SearchDirs = {});
/// Opens each operand, or each trace in it if it is a folder of them. A run
/// that is there twice, as a trace and as its pack, is given once.
void forEachRun(const Words &Operands, const Words &SearchDirs,
                const std::function<void(Trace)> &Take);
Option searchOption(Words &Into);

/// --rank, --thread, --module, --from and --to.
std::vector<Option> selectionOptions(Selection &Into);

/// Damage is an outcome that must not go unseen, wherever the output goes.
void warnOfFaults(const Coverage &Run);

} // namespace instr

#endif
