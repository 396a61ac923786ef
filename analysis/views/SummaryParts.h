// The parts of the summary that have files of their own.
#ifndef INSTR_ANALYSIS_VIEWS_SUMMARYPARTS_H
#define INSTR_ANALYSIS_VIEWS_SUMMARYPARTS_H

#include "analysis/passes/CoreSharing.h"
#include "analysis/passes/Diagnosis.h"
#include "analysis/passes/prediction/Scenario.h"
#include "analysis/replay/Callers.h"
#include "analysis/views/Views.h"

namespace instr {

/// How much shorter the run would be on an ideal network.
struct IdealNetwork {
  static constexpr const char *CacheName = "ideal-network";
  static Results::Finisher plan(Results &Found, IdealNetwork &Into);

  Time Saving = 0;
  Coverage Run;
};

/// By name, in the order to show them. Empty if the window is. With `Ideal`,
/// communication is also split into serialisation and transfer.
std::vector<std::pair<std::string, double>>
efficiencyOf(const Trace &T, const Diagnosis &D,
             const IdealNetwork *Ideal = nullptr);

/// " at heat.c:30"; nothing for a call in an OTF2 archive, which has no
/// position.
inline std::string atPosition(const std::string &Position) {
  return Position.empty() ? "" : " at " + Position;
}

/// The summary's first table. `D` may be of more ranks and threads.
Table categoriesOf(Results &Found, const Diagnosis &D);

/// Adds the facts on what recording has cost, and a warning if that is much.
void addOverhead(Report &R, const Trace &T, const Profile &P,
                 const Diagnosis &D, const Selection &Only);

/// A way to mend what a finding is about.
struct Fix {
  /// Follows "if", as in "nobody waited for that lock".
  const char *Premise;
  Scenario Is;
  /// The scenario may also mend what other findings are about.
  Time AtMost = UINT64_MAX;
  /// It counts only if the finding's first fix gains too little.
  bool IsSecondBest = false;
};

/// Something that may be worth fixing.
struct Advice {
  std::string Text, Kind;
  /// If all of it were on the critical path.
  Time Saving;
  std::string File;
  uint32_t Line;
  /// The view that has the evidence.
  const char *View;
  /// The saving is not measured, so it comes after those that are.
  bool IsGuess = false;
  /// Of a finding on waits: their positions in `Diagnosis::Groups`.
  std::vector<uint32_t> WaitGroups{};
  /// Its gain is that of the best.
  std::vector<Fix> Fixes{};
};

/// The advice that would shorten the run.
struct RankedAdvice {
  static constexpr const char *CacheName = "findings";
  static Results::Finisher plan(Results &Found, RankedAdvice &Into);

  /// As in `Advice` and `Fix`. Without a premise, the gain is not predicted,
  /// and is `Advice::Saving`.
  struct Entry {
    std::string Text, Kind, Premise, File, View;
    Time Gain;
    uint32_t Line;
    bool IsGuess;
    std::vector<uint32_t> WaitGroups;
  };
  /// The largest gain first, but guesses last.
  std::vector<Entry> Rows;
  /// How many are left out.
  uint64_t WithoutGain = 0;
  Coverage Run;
};

/// A smaller share of the run is as likely noise as a fault of the program's.
inline constexpr double LeastSaving = 0.02;

/// The sharing of cores that is worth a finding, worst first.
std::vector<CoreSharing> harmfulSharing(const Trace &T, const Selection &Only,
                                        Time RunTime);
std::vector<Advice> adviseOnCores(const Trace &T,
                                  const std::vector<CoreSharing> &All);
/// It leaves out the waits that `Sharing` explains.
std::vector<Advice> adviseOnWaits(Results &Found,
                                  const std::vector<CoreSharing> &Sharing);
std::vector<Advice> adviseOnSmallConstructs(Results &Found);
std::vector<Advice> adviseOnCode(Results &Found);
std::vector<Advice> adviseOnFiles(Results &Found);
std::vector<Advice> adviseOnMemory(Results &Found);
/// Makes a finding on waits one of `serial_io`, if that is their cause.
void explainByFiles(Results &Found, Advice &Wait);
/// Such as "scatter() at radix.cpp:21".
std::string describeCaller(const Trace &T, const Caller &Of);
/// Short, and with brackets if it is a function.
std::string nameForText(const Region &R);

/// The time in MPI's communication calls that is no wait for another rank.
struct Transfer {
  Time Spent = 0;
  uint64_t Calls = 0, Bytes = 0;
  /// The one that has most of it.
  SiteRef Site = NoSite;
};
Transfer transferOf(const Trace &T, const Profile &P, const Diagnosis &D);
std::vector<Fact> describeTransfer(const Transfer &Of, const Profile &P);
std::vector<Advice> adviseOnTransfer(const Trace &T, const Transfer &Of,
                                     const Profile &P, const Diagnosis &D);

} // namespace instr

#endif
