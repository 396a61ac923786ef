// The `waitstates` view: who waited where, for whom, and what that one was
// doing.
#include "analysis/views/WaitStates.h"
#include "analysis/views/Views.h"

#include <fmt/core.h>

namespace instr {

Table waitStatesTable(const Trace &T, const Diagnosis &D,
                      const NumberSet &Groups) {
  Table Rows{"rows",
             "Wait states, by call path and rank",
             {{"kind", "kind"},
              {"function", "function", Unit::Name},
              {"", "in", Unit::Text, 1},
              {"rank", "rank", Unit::Number},
              {"wait_s", "waiting", Unit::Seconds},
              {"count", "times", Unit::Count, 2},
              {"", "for"},
              {"caused_by_function", "delayed by"},
              {"caused_by_rank", "", Unit::Number},
              {"caused_by_thread", "", Unit::Number},
              {"call", ""},
              {"file", ""},
              {"line", "", Unit::Number},
              {"path", ""},
              {"root_rank", "", Unit::Number},
              {"root_function", ""}},
             {}};
  const auto NameOf = [&](RegionRef Id) {
    return Id == NoRegion ? "" : T.Regions[Id].Name;
  };
  for (const WaitGroup &G : D.Groups) {
    if (!Groups.contains(&G - D.Groups.data()))
      continue;
    const WaitGroup &Root = D.rootOf(G);
    std::vector<std::string> Names;
    Names.reserve(G.Path.size());
    for (const SiteRef SiteId : G.Path)
      Names.push_back(T.regionOf(SiteId).Name);
    const Site At = G.Path.empty() ? Site() : T.Sites[G.Path.back()];
    const std::string Call = Names.empty() ? "" : Names.back();
    const abi::Paradigm Of = G.Path.empty()
                                 ? abi::Paradigm::User
                                 : T.regionOf(G.Path.back()).Paradigm;
    const bool IsKnown = G.Cause.Rank != None,
               IsThread = IsKnown && G.Kind != WaitKind::ForDevice;
    Rows.Rows.push_back(
        {{nameOf(G.Kind), G.Function,
          Of == abi::Paradigm::Mpi || Of == abi::Paradigm::Cuda
              ? fmt::format("{} {}", Call, At.Position)
              : Call,
          uint64_t{G.Rank}, seconds(G.Total), G.Count ? Cell(G.Count) : Cell(),
          G.Kind == WaitKind::ForDevice ? "the device"
          : !IsKnown                    ? ""
          : isBetweenRanks(G.Kind)      ? fmt::format("rank {}", G.Cause.Rank)
                                   : fmt::format("thread {}", G.Cause.Thread),
          NameOf(G.Doing), IsKnown ? Cell(uint64_t{G.Cause.Rank}) : Cell(),
          IsThread ? Cell(uint64_t{G.Cause.Thread}) : Cell(), Call, At.File,
          lineCell(At.Line), Names,
          Root.Cause.Rank == None ? Cell() : Cell(uint64_t{Root.Cause.Rank}),
          NameOf(G.RootRegion)}});
  }
  return Rows;
}

Report waitStatesView(Results &Found, const ViewRequest &Request,
                      Coverage &Run) {
  const auto &D = Found.get<Diagnosis>();
  Run = D.Run;
  std::map<WaitKind, Time> ByKind;
  for (const WaitGroup &G : D.Groups)
    ByKind[G.Kind] += G.Total;
  Table Kinds{"kinds",
              "By kind, summed over threads",
              {{"kind", "kind"},
               {"wait_s", "waiting", Unit::Seconds},
               {"", "", Unit::Bar}},
              {}};
  const auto Sorted = heaviestFirst(ByKind, std::identity());
  for (const auto &[Kind, Total] : Sorted)
    Kinds.Rows.push_back(
        {{nameOf(Kind), seconds(Total), shareOf(Total, Sorted[0].second)}});
  Report R;
  keepTop(R, R.Tables.emplace_back(waitStatesTable(Found.T, D, {})),
          Request.Top);
  R.Tables.push_back(std::move(Kinds));
  if (D.Groups.empty())
    R.Notes.emplace_back("No rank or thread had to wait for another.");
  return R;
}

} // namespace instr
