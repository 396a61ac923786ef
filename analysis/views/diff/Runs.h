// The runs that `instr diff` compares, and what it keeps of each.
#ifndef INSTR_ANALYSIS_VIEWS_DIFF_RUNS_H
#define INSTR_ANALYSIS_VIEWS_DIFF_RUNS_H

#include "analysis/passes/Diagnosis.h"
#include "analysis/store/CallBatches.h"
#include "analysis/store/Profile.h"
#include "analysis/views/Report.h"

#include <array>

namespace instr {

struct ComparedRun {
  /// `WithBatches` is for a side of too few runs to show their noise.
  ComparedRun(const Trace &T, const Selection &Only, bool WithBatches);

  /// Times are means over threads, so that runs of different sizes compare.
  double perThread(Time Sum) const {
    return static_cast<double>(Sum) / 1e9 / static_cast<double>(Threads);
  }

  const Trace &T;
  /// With samples in inlined functions as those functions'.
  Profile P;
  Diagnosis D;
  CallBatches Batched;
  /// The selected part of the run.
  Time Length = 0;
  uint64_t Threads = 1;
  bool HasAllEvents = true;
  /// By region: whether it has code of its own, and is not only inlined.
  PerRegion<bool> HasCode;
  /// By region: the row that it counts in, or `None` for its caller's.
  PerRegion<uint32_t> RowOf;
};

/// Those before, and those after.
using Sides = std::array<std::vector<ComparedRun>, 2>;

struct RowName {
  /// The second is of a construct: the function that it is in.
  std::string Name, Function;
  Category Is = Category::Compute;
};

/// Gives like regions of all runs one row, across edits and changes of
/// inlining. Fills each run's `RowOf`.
std::vector<RowName> matchRegions(Sides &Runs);

/// Both sides' call trees as one, with each path's own time per thread. It has
/// only the paths through the rows in `Chosen`, unless that is empty.
/// `Verdicts` is by row.
Table pathsTable(const Sides &Runs, const std::vector<RowName> &Names,
                 const std::set<uint32_t> &Chosen,
                 const std::vector<std::string> &Verdicts);

/// How much a single run's times vary, as a share of them.
struct Noise {
  /// By row, where its calls tell.
  std::map<uint32_t, double> ByRow;
  double OfRun = 0;
};
Noise noiseBetween(const ComparedRun &Before, const ComparedRun &After);

} // namespace instr

#endif
