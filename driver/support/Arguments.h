// A command's options are one table, which yields its parser and its help.
#ifndef INSTR_DRIVER_SUPPORT_ARGUMENTS_H
#define INSTR_DRIVER_SUPPORT_ARGUMENTS_H

#include "analysis/base/Error.h"
#include "analysis/base/Nearest.h"

#include <functional>
#include <map>
#include <span>
#include <string>
#include <vector>

namespace instr {

using Words = std::vector<std::string>;

/// A wrong call, as opposed to a failure.
struct UsageError : Error {
  using Error::Error;
};

struct Option {
  /// Without dashes.
  std::string Name;
  /// How the help names its value; empty for a switch.
  std::string Value;
  std::string Help;
  /// Throws a `UsageError` that says what it expects.
  std::function<void(const std::string &)> Set;
  char Letter = 0;
  /// What it means to give the option again, with another value.
  enum class Repeat : uint8_t {
    IsWrong,
    /// `Set` gets all the values so far, with commas between them.
    ExtendsList,
    SetsAgain
  } Again = Repeat::IsWrong;
  /// For most options an empty value is a shell variable that was not set.
  bool MayBeEmpty = false;
};

/// An option whose value is a list with commas, which may come in parts.
inline Option listOption(Option O) {
  O.Again = Option::Repeat::ExtendsList;
  return O;
}

/// A word that the first operand may be: a command, or a view.
struct Keyword {
  std::string Name, Help;
};

struct Syntax {
  std::string Usage, About;
  std::vector<Option> Options;
  std::string Examples;
  /// The first word that is no option begins another program's command line.
  bool EndsWithCommand = false;
  std::string KeywordsTitle{};
  std::vector<Keyword> Keywords{};
  /// By name: the command that has an option which this one may be given by
  /// mistake.
  std::map<std::string, std::string> OptionsOfOthers{};
};

/// Thrown at `--help`, which is thus also how the manual learns a command's
/// syntax. Its options can no longer be set.
struct HelpWanted {
  Syntax Of;
};
std::string helpText(const Syntax &S);
/// Such as "-o, --output DIR".
std::string spell(const Option &O);
/// --help and --version.
std::vector<Option> commonOptions();

/// Applies the options and returns the other words. Prints the version and
/// exits, if asked to.
Words parseArguments(const Syntax &S, const Words &Given);

/// Applies `O`, naming it as `Spelling` if the value is wrong.
void applyOption(const Option &O, std::string_view Spelling,
                 const std::string &Value);

/// The position of `Text` among `Choices`.
size_t parseChoice(const std::string &Text, const Words &Choices);
uint64_t parseCount(const std::string &Text);
/// "500M" or "2GiB"; powers of 1024.
uint64_t parseSize(const std::string &Text);
/// "12GB/s" or "100Gbit/s", in powers of 1000; as bytes a second.
uint64_t parseBandwidth(const std::string &Text);
/// "1.5", in seconds, or "20ms"; as nanoseconds.
uint64_t parseTime(const std::string &Text);
/// "10", in milliseconds, or "0.5s"; as nanoseconds.
uint64_t parsePeriod(const std::string &Text);

} // namespace instr

#endif
