// The `calltree` view: time by call path.
#include "analysis/views/Views.h"

#include <algorithm>
#include <fmt/core.h>
#include <queue>

namespace instr {

namespace {

using Children = std::vector<std::vector<uint32_t>>;

/// The children to show of each node, heaviest first: the `Top` heaviest nodes,
/// which are connected because no child outweighs its parent.
Children chooseNodes(const Profile &P, size_t Top) {
  Children All(P.Tree.size()), Chosen(P.Tree.size());
  for (uint32_t I = 1; I < P.Tree.size(); ++I)
    All[P.Tree[I].Parent].push_back(I);
  const auto IsLighter = [&](uint32_t A, uint32_t B) {
    return std::pair(P.Tree[A].Total.sum(), P.Tree[B].Site) <
           std::pair(P.Tree[B].Total.sum(), P.Tree[A].Site);
  };
  std::priority_queue Next(IsLighter, All[0]);
  for (size_t Count = 0; Count < Top && !Next.empty(); ++Count) {
    const uint32_t Node = Next.top();
    Next.pop();
    Chosen[P.Tree[Node].Parent].push_back(Node);
    for (const uint32_t Child : All[Node])
      Next.push(Child);
  }
  return Chosen;
}

} // namespace

Report callTreeView(const Trace &T, const ViewRequest &Request, Survey &Run) {
  const Profile P = buildProfile(T, Request.Only);
  Run = P.Run;
  Table Out{"rows",
            "Call tree",
            {{"name", "name", Unit::Name},
             {"total_s", "total", Unit::Seconds},
             {"total_share", "share", Unit::Share},
             {"", "", Unit::Bar, 3},
             {"self_s", "self", Unit::Seconds},
             {"calls", "calls", Unit::Count}},
            {}};
  addSpreadColumns(Out, "total_", P);
  Out.Columns.insert(Out.Columns.end(), {{"", "source", Unit::Text, 2},
                                         {"id", "", Unit::Number},
                                         {"parent", "", Unit::Number},
                                         {"depth", "", Unit::Number},
                                         {"throttled", ""},
                                         {"file", ""},
                                         {"line", "", Unit::Number}});

  struct Visit {
    uint32_t Node;
    unsigned Depth;
    Cell Parent;
  };
  const Children Shown = chooseNodes(P, Request.Top);
  std::vector<Visit> Stack;
  const auto Schedule = [&](uint32_t Node, unsigned Depth, const Cell &Id) {
    for (size_t I = Shown[Node].size(); I-- > 0;)
      Stack.push_back({Shown[Node][I], Depth, Id});
  };
  for (Schedule(0, 0, {}); !Stack.empty();) {
    const Visit Now = Stack.back();
    Stack.pop_back();
    const Profile::Node &N = P.Tree[Now.Node];
    const Site &At = T.Sites[N.Site];
    const Region &Of = T.regionOf(N.Site);
    const double Share = shareOf(N.Total.sum(), P.total());
    const uint64_t Id = Out.Rows.size();
    Row &New = Out.Rows.emplace_back();
    New = {{Of.Name, seconds(N.Total.sum()), Share, Share, seconds(N.Self),
            N.Calls},
           Now.Depth,
           N.Throttled};
    addSpreadCells(New, N.Total, P);
    New.Cells.insert(New.Cells.end(),
                     {Of.Model == abi::Paradigm::OpenMP ? "" : At.Position, Id,
                      Now.Parent, uint64_t{Now.Depth}, N.Throttled, At.File,
                      lineCell(At.Line)});
    Schedule(Now.Node, Now.Depth + 1, Id);
  }

  Report R;
  noteUnattributed(R, P);
  if (Out.Rows.size() + 1 < P.Tree.size())
    R.Notes.push_back(
        fmt::format("These are the heaviest {} of {} paths; --top N "
                    "gives more, and --top 0 all.",
                    Out.Rows.size(), P.Tree.size() - 1));
  R.Tables.push_back(std::move(Out));
  return R;
}

} // namespace instr
