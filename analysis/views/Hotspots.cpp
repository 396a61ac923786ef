// The `hotspots` view: regions by their own time.
#include "analysis/model/Names.h"
#include "analysis/views/Views.h"

#include <algorithm>
#include <fmt/core.h>

namespace instr {

Table hotspotsTable(const Trace &T, const Profile &P) {
  std::vector<uint32_t> Order;
  for (uint32_t I = 0; I < P.Regions.size(); ++I)
    if (P.Regions[I].Calls || P.Regions[I].Self.sum())
      Order.push_back(I);
  std::ranges::sort(Order, [&](uint32_t A, uint32_t B) {
    return std::pair(P.Regions[B].Self.sum(), A) <
           std::pair(P.Regions[A].Self.sum(), B);
  });

  Table Out{"rows",
            "Hotspots, by time in the function itself",
            {{"name", "name", Unit::Name},
             {"self_s", "self", Unit::Seconds},
             {"self_share", "share", Unit::Share},
             {"", "", Unit::Bar, 3},
             {"total_s", "total", Unit::Seconds},
             {"calls", "calls", Unit::Count}},
            {}};
  addSpreadColumns(Out, "self_", P);
  Out.Columns.insert(Out.Columns.end(), {{"", "source", Unit::Text, 2},
                                         {"cpu_s", "", Unit::Seconds},
                                         {"throttled", ""},
                                         {"file", ""},
                                         {"line", "", Unit::Number},
                                         {"module", ""}});
  for (const uint32_t Id : Order) {
    const Region &R = T.Regions[Id];
    const Profile::RegionTotals &Totals = P.Regions[Id];
    const double Share = shareOf(Totals.Self.sum(), P.total());
    Row &New = Out.Rows.emplace_back();
    New.IsLowerBound = Totals.Throttled;
    New.Cells = {R.Name, seconds(Totals.Self.sum()), Share,
                 Share,  seconds(Totals.Total),      Totals.Calls};
    addSpreadCells(New, Totals.Self, P);
    // A construct's name has its position already.
    const std::string Source =
        R.Model != abi::Paradigm::User ? ""
        : R.Line ? fmt::format("{}:{}", baseName(R.File), R.Line)
                 : baseName(R.File);
    New.Cells.insert(New.Cells.end(), {Source, Cell(), Totals.Throttled, R.File,
                                       lineCell(R.Line), R.Module});
  }
  return Out;
}

Report hotspotsView(const Trace &T, const ViewRequest &Request, Survey &Run) {
  const Profile P = buildProfile(T, Request.Only);
  Run = P.Run;
  Report R;
  noteUnattributed(R, P);
  keepTop(R, R.Tables.emplace_back(hotspotsTable(T, P)), Request.Top);
  return R;
}

} // namespace instr
