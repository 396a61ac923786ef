// The two text files at the top of a trace, which `instr run` writes: the
// anchor before the command starts, and a line of the outcome when it has
// ended.
#ifndef INSTR_ANALYSIS_READER_ANCHOR_H
#define INSTR_ANALYSIS_READER_ANCHOR_H

#include <cstdint>
#include <filesystem>
#include <iosfwd>
#include <string>
#include <vector>

namespace instr {

struct Anchor {
  std::string Release, Folder, Host;
  std::vector<std::string> Command;
  /// As `name=value`.
  std::vector<std::string> Options;
  /// Shared by the ranks of a launcher that starts `instr run` once for each.
  std::string Job;
  /// Nanoseconds since 1970.
  uint64_t Started = 0;
};

std::string formatAnchor(const Anchor &A);
/// Throws an `Error` that says why `Trace` is not one that can be read.
Anchor readAnchor(const std::filesystem::path &Trace);
Anchor parseAnchor(std::istream &In, const std::string &Name);
/// Throws an `Error` if that is a later format than this release reads.
void checkVersion(const std::string &Name, uint64_t Version);

struct Outcome {
  std::string BootId;
  uint32_t Pid = 0;
  /// CLOCK_MONOTONIC on that boot.
  uint64_t Nanoseconds = 0;
  /// As waitpid gave it.
  int WaitStatus = 0;
};

std::string formatOutcome(const Outcome &O);
std::vector<Outcome> readOutcomes(const std::filesystem::path &Trace);
std::vector<Outcome> parseOutcomes(std::istream &In);

/// Identifies this host's clock; "" if unknown.
std::string currentBootId();
uint64_t monotonicNanoseconds();

} // namespace instr

#endif
