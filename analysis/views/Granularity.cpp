// Findings on tasks and parallel regions that are too small to pay for
// themselves.
#include "analysis/base/Format.h"
#include "analysis/store/openmp/TeamProfile.h"
#include "analysis/views/SummaryParts.h"

#include <fmt/core.h>

namespace instr {

std::vector<Advice> adviseOnSmallConstructs(Results &Found) {
  const Trace &T = Found.T;
  const auto &P = Found.get<Profile>();
  const auto &D = Found.get<Diagnosis>();
  // About what libomp and libgomp take from each thread that has a part in one.
  constexpr Time TaskCost = 300, RegionCost = 1500, WorthItOverCost = 5;
  constexpr uint64_t Many = 1000;
  std::vector<Advice> Out;
  for (RegionRef Id{}; Id < T.Regions.size(); ++Id) {
    const Region &R = T.Regions[Id];
    const Profile::RegionTotals &Of = P.Regions[Id];
    const bool IsTask = R.Role == abi::Role::Task;
    if (!R.IsConstruct || (!IsTask && R.Role != abi::Role::Parallel) ||
        Of.Calls < Many)
      continue;
    // A team of one thread costs no fork.
    if (!IsTask) {
      const auto &Teams = Found.get<TeamProfile>().Constructs;
      if (!Teams.contains(Id) || 4 * Teams.at(Id).Instances > 3 * Of.Calls)
        continue;
    }
    const Time Cost = IsTask ? TaskCost : RegionCost,
               Mean = Of.Total / Of.Calls,
               Saving = std::min(Of.Calls * Cost /
                                     std::max<size_t>(D.Threads.size(), 1),
                                 P.Run.End);
    if (Mean >= WorthItOverCost * Cost ||
        shareOf(Saving, P.Run.End) < LeastSaving)
      continue;
    const std::string Count = formatCount(Of.Calls),
                      Each = formatSeconds(seconds(Mean));
    Out.push_back(
        {IsTask
             ? fmt::format("the {} tasks of {} work {} each, too little to pay "
                           "for creating them. Give each more work, or stop "
                           "creating them below a cut-off",
                           Count, R.Name, Each)
             : fmt::format("threads enter {} {} times, for {} each, too little "
                           "to pay for the fork. Open one region around the "
                           "loop that repeats it, or give it an if clause",
                           R.Name, Count, Each),
         IsTask ? "small_tasks" : "small_regions",
         Saving,
         R.File,
         R.Line,
         IsTask ? "tasks" : "openmp",
         false,
         {},
         {{IsTask ? "making them cost nothing" : "forks cost nothing",
           {{{{{}, Code::Part::All, {}, Id},
              std::max(1 - shareOf(Saving, D.Covered), 0.0)}}}}}});
  }
  return Out;
}

} // namespace instr
