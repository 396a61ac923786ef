// What `instr run` says of a run as a whole.
#ifndef INSTR_ANALYSIS_MODEL_ANCHOR_H
#define INSTR_ANALYSIS_MODEL_ANCHOR_H

#include <cstdint>
#include <string>
#include <vector>

namespace instr {

struct Anchor {
  std::string Release, Folder, Host;
  /// The user's name for the run, if any.
  std::string Label;
  std::vector<std::string> Command;
  /// As `name=value`.
  std::vector<std::string> Options;
  /// Shared by the ranks of a launcher that starts `instr run` once for each.
  std::string Job;
  /// Slurm's number for the job, and how often that had been requeued.
  std::string BatchJob;
  uint64_t Restarts = 0;
  /// The filter's, as they were written.
  std::vector<std::string> Rules;
  /// Nanoseconds since 1970.
  uint64_t Started = 0;
  /// Only of an OTF2 archive: the tool that wrote it; and why its figures may
  /// mislead, if they may.
  std::string Creator, Warning;
};

} // namespace instr

#endif
