// The `kokkos` view: kernels, copies, fences, regions and allocations by label.
#include "analysis/store/KokkosProfile.h"
#include "analysis/views/Views.h"

#include <set>

namespace instr {

Report kokkosView(Results &Found, const ViewRequest &Request, Coverage &Run) {
  using Kind = abi::KokkosKind;
  constexpr const char *KindNames[] = {
      "",          "parallel_for", "parallel_reduce", "parallel_scan",
      "deep_copy", "fence",        "region"};
  const Trace &T = Found.T;
  const auto &P = Found.get<KokkosProfile>();
  Run = P.Run;
  std::set<RegionRef> Throttled;
  for (const Process *Of : Run.Processes)
    for (const SiteRef SiteId : Of->Throttled)
      Throttled.insert(T.Sites[SiteId].Region);

  const Column Label{"label", "label", Unit::Name};
  Table Work{"rows",
             "Kernels, copies, fences and regions",
             {Label,
              {"kind", "kind"},
              {"calls", "calls", Unit::Count},
              {"total_s", "time", Unit::Seconds},
              {"mean_s", "mean", Unit::Seconds, 2},
              {"bytes", "bytes", Unit::Bytes, 1},
              {"space", "spaces", Unit::Text, 3},
              {"throttled", ""}},
             {}};
  Table Memory{"allocations",
               "Allocations",
               {Label,
                {"space", "space"},
                {"count", "count", Unit::Count},
                {"allocated_bytes", "allocated", Unit::Bytes, 1},
                {"peak_bytes", "most at once", Unit::Bytes}},
               {}};
  for (const auto &[Id, Of] :
       heaviestFirst(P.Labels, [](const KokkosProfile::OfLabel &Each) {
         return std::pair(Each.Total, Each.PeakBytes);
       })) {
    const Region &R = T.Regions[Id];
    if (R.Kokkos == Kind::Allocation) {
      Memory.Rows.push_back(
          {{R.Name, R.Space, Of.Count, Of.Bytes, Of.PeakBytes}});
      continue;
    }
    const bool IsOff = Throttled.contains(Id);
    Work.Rows.push_back(
        {{R.Name, KindNames[static_cast<size_t>(R.Kokkos)], Of.Count,
          seconds(Of.Total),
          Of.Count ? Cell(seconds(Of.Total / Of.Count)) : Cell(),
          R.Kokkos == Kind::DeepCopy ? Cell(Of.Bytes) : Cell(), R.Space, IsOff},
         0,
         IsOff});
  }
  Report R;
  R.Tables = {Work, Memory};
  for (Table &Of : R.Tables)
    keepTop(R, Of, Request.Top);
  if (P.Labels.empty())
    R.Notes.emplace_back(
        "No kernel, region or allocation of Kokkos's was recorded.");
  return R;
}

} // namespace instr
