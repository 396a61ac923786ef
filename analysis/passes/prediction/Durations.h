// The changed durations of each location's work, in several scenarios at once.
#ifndef INSTR_ANALYSIS_PASSES_PREDICTION_DURATIONS_H
#define INSTR_ANALYSIS_PASSES_PREDICTION_DURATIONS_H

#include "analysis/passes/WorkLog.h"
#include "analysis/passes/prediction/CodeMasks.h"
#include "analysis/passes/prediction/Schedule.h"

#include <deque>

namespace instr {

/// A location, as far as the prediction has come with it.
struct ReplayedLocation {
  Location Where;
  WorkReader Log;
  /// The measured time that it has reached.
  Time Now = 0;
  /// By scenario: its predicted time less that.
  std::vector<double> Shifts;

  /// By change: what is left of a duration; and the location's time in that
  /// code since its team was last in step.
  std::vector<double> Scales, SinceBarrier;
  /// `LocationWork::Splits`, by the changes that apply.
  std::vector<std::vector<std::pair<CodeMask, double>>> Splits{};
  /// Up to here, it has done its part of the work that its rank takes over.
  Time TookOverUntil = 0;
  /// A worker rests from a fork until it joins the team, but that time belongs
  /// to the code that follows.
  Time Forked = 0, Joins = UINT64_MAX;
};

class Durations {
public:
  /// The scenarios have at most `MostChanges` in all.
  Durations(Results &Found, std::span<const Scenario> Scenarios);

  ReplayedLocation &at(Location Where) {
    return Locations[FirstOfRank[Where.Rank] + Where.Thread];
  }
  /// The location works until that measured time, if it is not there yet.
  void work(ReplayedLocation &L, Time To);
  /// It waits instead, and its shifts stay as they are.
  static void wait(ReplayedLocation &L, Time To);

  /// A team's members get the mean of their time in balanced code.
  void balanceThreads(const std::vector<ReplayedLocation *> &Members);
  /// The location comes to a collective of all ranks, or to its end.
  void endPhase(ReplayedLocation &L);
  /// All ranks are in that collective `Now`.
  void beginPhase(Time Now);
  /// All steps before that time are taken.
  void reach(Time Now) {
    while (CutsPhase && PhaseEnd <= Now)
      beginPhase(PhaseEnd);
  }

private:
  /// Calls `Visit(Mask, Selected, End)` for each span, or share of one.
  void read(const ReplayedLocation &L, WorkReader &Log, Time To,
            auto Visit) const;
  void spend(ReplayedLocation &L, CodeMask Mask, double Length);
  void addLocation(Location Where, const LocationLog &Log);
  void findMasks();
  /// See `Change::Cuts`. Returns whether there was any.
  bool widenUnknownCode();
  // `Which` is a position in `Changes`.
  double totalOf(Location Where, size_t Which) const;
  /// Over those that `Change::CutsGoTo` names, and the location itself.
  double meanBeside(Location Where, size_t Which) const;
  void planCuts(size_t Which);
  void planThreadsWithoutBarriers(size_t Which);
  void planRanks(size_t Which);
  void takeOver(ReplayedLocation &L, double Share);

  const Trace &T;
  const Selection &Only;
  const DependencyGraph &Graph;
  const WorkLog &Work;
  const size_t ScenarioCount;
  /// Of all scenarios; and for each, its scenario and that one's changes.
  std::vector<Change> Changes;
  std::vector<size_t> ScenarioOf;
  std::vector<CodeMask> Together;
  CodeMask AmongThreads = 0, AmongRanks = 0, WithOpenMP = 0;
  /// By rank and path.
  std::vector<std::vector<CodeMask>> Masks;
  std::deque<ReplayedLocation> Locations;
  /// By rank: its first of those.
  std::vector<size_t> FirstOfRank;

  // Ranks are balanced in each phase between two collectives that hold them
  // all. That takes a look ahead at the phase's work.
  struct Ahead {
    WorkReader Log;
    /// Where its last balanced work ends.
    Time Worked = 0;
  };
  std::deque<Ahead> Aheads;
  Sorter<Schedule::Moment>::Reader PhaseEnds;
  const Time LongestPhase;
  Time PhaseEnd = 0;
  /// The phase ends before its collective, so that a drifting load is followed.
  bool CutsPhase = false;
  struct RankShare {
    bool TakesPart = false;
    double Scale = 1;
    /// A rank with next to no such work in the phase takes over this much.
    double Owed = 0;
  };
  /// By change and rank.
  std::vector<std::vector<RankShare>> Shares;
};

} // namespace instr

#endif
