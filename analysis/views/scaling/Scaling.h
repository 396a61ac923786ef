// Compares runs of one program at several sizes.
#ifndef INSTR_ANALYSIS_VIEWS_SCALING_SCALING_H
#define INSTR_ANALYSIS_VIEWS_SCALING_SCALING_H

#include "analysis/views/Views.h"

namespace instr {

/// All that is kept of a run, so that only one trace is open at a time.
struct ScalingRun {
  std::string Name, Program;
  /// The threads are those of all ranks.
  uint64_t Ranks = 0, Threads = 0;
  double Seconds = 0;
  /// The POP model's factors, by the names that `efficiency` has; and the
  /// computing time of all threads.
  std::map<std::string, double> Factors;
  double Useful = 0;
  /// Seconds as means over the threads: by function; and by the kind of wait
  /// and the function that waits.
  std::map<std::string, double> Functions;
  std::map<std::pair<std::string, std::string>, double> Waits;
  /// The part of each of the `Functions` that is waiting.
  std::map<std::string, double> Waiting;
  std::vector<std::string> Notes;
};

ScalingRun measureScalingRun(const Trace &T, const Selection &Only);

struct ScalingRequest {
  std::vector<ScalingRun> Runs;
  /// The problem grows with the threads, so that at best the time stays.
  bool IsWeak = false;
  /// The threads to extrapolate to; 0 for twice the most that were run.
  uint64_t Predict = 0;
  size_t Top = SIZE_MAX;
};

/// Throws an `Error` unless there are runs of two sizes.
Report compareSizes(const ScalingRequest &Request);

} // namespace instr

#endif
