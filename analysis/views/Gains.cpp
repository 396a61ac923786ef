// Gathers the summary's findings, and ranks them by their predicted gains.
#include "analysis/base/AnalysisRanks.h"
#include "analysis/passes/prediction/Prediction.h"
#include "analysis/store/FileProfile.h"
#include "analysis/store/InstructionMix.h"
#include "analysis/store/MemoryProfile.h"
#include "analysis/store/openmp/TeamProfile.h"
#include "analysis/store/threads/LockProfile.h"
#include "analysis/views/SummaryParts.h"

#include <cmath>

namespace instr {

namespace {

std::vector<Advice> gatherAdvice(Results &Found) {
  const Trace &T = Found.T;
  const auto &P = Found.get<Profile>();
  const auto &D = Found.get<Diagnosis>();
  const std::vector<CoreSharing> Sharing =
      harmfulSharing(T, Found.Asked, P.Run.End);
  std::vector<Advice> All;
  for (const std::vector<Advice> &Some :
       {adviseOnCores(T, Sharing), adviseOnWaits(Found, Sharing),
        adviseOnTransfer(T, transferOf(T, P, D), P, D),
        adviseOnSmallConstructs(Found), adviseOnCode(Found),
        adviseOnFiles(Found), adviseOnMemory(Found)})
    for (const Advice &Each : Some)
      explainByFiles(Found, All.emplace_back(Each));
  return All;
}

/// A finding that is no wait may be made from a folded run's totals, or from
/// only the selected ones of ranks that all need the fix. A replay would then
/// gain too little.
void dropUnfitFixes(const Results &Found, std::vector<Advice> &All) {
  const Selection &Asked = Found.Asked;
  if (Asked.Ranks.Ranges.empty() && Asked.Threads.Ranges.empty() &&
      Found.Kept.From == Asked.From && Found.Kept.To == Asked.To)
    return;
  for (Advice &Each : All)
    if (Each.WaitGroups.empty())
      Each.Fixes.clear();
}

void rankByGain(Results &Found, RankedAdvice &Into) {
  std::vector<Advice> All = gatherAdvice(Found);
  dropUnfitFixes(Found, All);
  std::vector<Scenario> Scenarios;
  for (const Advice &Each : All)
    for (const Fix &One : Each.Fixes)
      Scenarios.push_back(One.Is);
  const std::vector<double> Savings = predictSavings(Found, Scenarios);
  const Time Covered = Found.get<Diagnosis>().Covered;
  auto Next = Savings.begin();
  for (Advice &Each : All) {
    Time Gain = Each.Fixes.empty() ? Each.Saving : 0;
    std::string Premise;
    bool NeedsOthers = true;
    for (const Fix &One : Each.Fixes) {
      const Time Own =
          std::min<Time>(std::llround(std::max(*Next++, 0.0)), One.AtMost);
      if (Own <= Gain || (One.IsSecondBest && !NeedsOthers))
        continue;
      Gain = Own;
      Premise = One.Premise;
      NeedsOthers = One.IsSecondBest || shareOf(Gain, Covered) < LeastSaving;
    }
    if (!Each.Fixes.empty() && shareOf(Gain, Covered) < LeastSaving)
      ++Into.WithoutGain;
    else
      Into.Rows.push_back({Each.Text, Each.Kind, Premise, Each.File, Each.View,
                           Gain, Each.Line, Each.IsGuess, Each.WaitGroups});
  }
  std::ranges::sort(Into.Rows, [](const auto &A, const auto &B) {
    return std::tie(A.IsGuess, B.Gain, A.Text) <
           std::tie(B.IsGuess, A.Gain, B.Text);
  });
}

} // namespace

Results::Finisher RankedAdvice::plan(Results &Found, RankedAdvice &Into) {
  const Trace &T = Found.T;
  Found.want<Profile, Diagnosis, InstructionMix, MemoryProfile>();
  if (usesFiles(T))
    Found.want<FileProfile>();
  if (std::ranges::count(T.Regions, abi::Role::Parallel, &Region::Role))
    Found.want<TeamProfile>();
  if (std::ranges::count(T.Regions, abi::Role::LockWait, &Region::Role))
    Found.want<LockProfile>();
  wantPrediction(Found);
  return [&] {
    Into.Run = Found.get<Diagnosis>().Run;
    if (AnalysisRanks::isRoot() && Into.Run.unrecordedApis(Found.T).empty())
      rankByGain(Found, Into);
  };
}

} // namespace instr
