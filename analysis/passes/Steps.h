// The run's time steps, from the loops that its ranks have.
#ifndef INSTR_ANALYSIS_PASSES_STEPS_H
#define INSTR_ANALYSIS_PASSES_STEPS_H

#include "analysis/store/DependencyGraph.h"
#include "analysis/store/StepCalls.h"

namespace instr {

struct Steps {
  /// When each step begins, and when the last ends; empty if there is no loop.
  /// A step begins when its last rank begins it. So a delay counts once, where
  /// it arises, and not again as it spreads from neighbour to neighbour.
  std::vector<Time> Edges;
  /// By rank: its part. Ranks with another number of steps have none.
  std::map<uint32_t, const LoopCandidate *> Loops;

  /// How many of a loop's repetitions make a step.
  size_t Stride = 1;

  size_t count() const { return Edges.empty() ? 0 : Edges.size() - 1; }
  /// The loop goes on after the last of these.
  bool endsUnseen() const {
    return std::ranges::any_of(
        Loops, [](const auto &Each) { return Each.second->WasSwitchedOff; });
  }
  Time lengthOf(size_t Step) const { return Edges[Step + 1] - Edges[Step]; }
};

/// It refers to `Calls`.
Steps findSteps(const StepCalls &Calls);

/// Some steps that took longer than others, which are like them otherwise.
struct SlowSteps {
  std::vector<size_t> Slow, Usual;
  /// What `explainSlowSteps` finds: who spent most of the extra time, in what,
  /// and how much of it in each step.
  uint32_t Rank = None;
  RegionRef Region = NoRegion;
  Time Excess = 0;
};

void explainSlowSteps(const Trace &T, const DependencyGraph &Graph,
                      const Steps &Of, std::vector<SlowSteps> &Cases);

/// The little of the steps that the summary needs.
struct Phases {
  static constexpr const char *CacheName = "phases";
  static Results::Finisher plan(Results &Found, Phases &Into);

  uint64_t StepCount = 0;
  Time LoopBegin = 0, LoopEnd = 0;
  Coverage Run;
};

} // namespace instr

#endif
