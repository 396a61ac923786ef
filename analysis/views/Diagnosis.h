// Wait states with their causes, and the efficiency, for the views that explain
// a run.
#ifndef INSTR_ANALYSIS_VIEWS_DIAGNOSIS_H
#define INSTR_ANALYSIS_VIEWS_DIAGNOSIS_H

#include "analysis/model/Activity.h"
#include "analysis/views/Views.h"

namespace instr {

/// The selected waits of one kind, by one rank on one path, for one rank and
/// thread.
struct WaitGroup {
  WaitKind Kind;
  uint32_t Rank;
  std::vector<uint32_t> Path;
  Location Cause;
  /// The user function that waited, and the region that the cause spent most of
  /// that time in.
  std::string Function;
  uint32_t Doing = None;
  uint64_t Count = 0;
  /// By thread.
  std::map<uint32_t, Time> Times;
  Time Total = 0;
};

struct Diagnosis {
  /// Longest first.
  std::vector<WaitGroup> Groups;
  /// The window of the efficiency, and what the selected threads did in it.
  Time From = 0, To = 0;
  std::vector<ThreadUse> Threads;
  Survey Run;
  /// The length of the run, or of the part of it that is selected and has
  /// events.
  Time Covered = 0;
  bool IsPartial = false;
};

Diagnosis diagnose(const Trace &T, const Selection &Asked);

/// By name, in the order to show them. Empty if the window is.
std::vector<std::pair<std::string, double>> efficiencyOf(const Trace &T,
                                                         const Diagnosis &D);

/// What is worth fixing, most rewarding first.
Table findingsOf(const Trace &T, const Diagnosis &D);

} // namespace instr

#endif
