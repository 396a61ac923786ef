// The `delays` view: all waiting, charged to the work that caused it.
#include "analysis/passes/Delays.h"
#include "analysis/views/Views.h"

namespace instr {

Report delaysView(Results &Found, const ViewRequest &Request, Coverage &Run) {
  const Trace &T = Found.T;
  const auto &All = Found.get<Delays>();
  Run = All.Run;
  const PerSite<bool> WantedSites = Found.Asked.sitesOf(T);
  Table Out{"rows",
            "Waiting, by the call path and rank that caused it",
            {{"name", "caused by", Unit::Name},
             {"", "called by", Unit::Text, 3},
             {"rank", "rank", Unit::Number},
             {"cost_s", "waiting", Unit::Seconds},
             {"share", "share", Unit::Share, 1},
             {"", "", Unit::Bar, 2},
             {"direct_s", "direct", Unit::Seconds},
             {"indirect_s", "indirect", Unit::Seconds},
             {"path", ""},
             {"file", ""},
             {"line", "", Unit::Number}},
            {}};
  for (const DelayCost &Each : All.Costs) {
    if (Each.Path.empty() ? !Found.Asked.Module.empty()
                          : !WantedSites[Each.Path.back()])
      continue;
    std::vector<std::string> Names;
    Names.reserve(Each.Path.size());
    for (const SiteRef SiteId : Each.Path)
      Names.push_back(T.regionOf(SiteId).Name);
    const Region Of = Names.empty() ? Region() : T.regionOf(Each.Path.back());
    const Time Cost = Each.Direct + Each.Indirect;
    Out.Rows.push_back(
        {{Each.IsCircular ? "[each other]"
          : Names.empty() ? "[not recorded]"
                          : Of.Name,
          Names.size() > 1 ? plainName(Names.end()[-2]) : "",
          Each.Rank == None ? Cell() : Cell(uint64_t{Each.Rank}), seconds(Cost),
          shareOf(Cost, All.Waited), shareOf(Cost, All.Waited),
          seconds(Each.Direct), seconds(Each.Indirect), Names, Of.File,
          lineCell(Of.Line)}});
  }
  Report R;
  R.Facts = {{{"wait_s", "All waiting", Unit::Seconds}, seconds(All.Waited)}};
  if (!All.Waited)
    R.Notes.emplace_back("No rank or thread had to wait for another.");
  keepTop(R, R.Tables.emplace_back(std::move(Out)), Request.Top);
  return R;
}

} // namespace instr
