// What is fuzzed. libFuzzer and a unit test both drive these.
#ifndef INSTR_TEST_FUZZ_TARGETS_H
#define INSTR_TEST_FUZZ_TARGETS_H

#include <filesystem>
#include <random>
#include <span>
#include <string>
#include <vector>

namespace instr::fuzz {

struct Target {
  const char *Name;
  /// Returns whether the input was taken as sound. An exception is a bug.
  bool (*Run)(std::string_view Input);
  /// Sound inputs, made of the files under the folder `test`.
  std::vector<std::string> (*Seeds)(const std::filesystem::path &Tests);
  /// A change that keeps the input's form, as changed bytes seldom do.
  void (*Mutate)(std::string &Input, std::mt19937 &Random);
};

extern const Target TraceTarget, PackTarget, FilterTarget;
inline constexpr const Target *AllTargets[] = {&TraceTarget, &PackTarget,
                                               &FilterTarget};

} // namespace instr::fuzz

#endif
