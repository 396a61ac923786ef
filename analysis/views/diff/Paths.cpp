// Merges the call trees of the compared runs, for a differential flame graph.
#include "analysis/views/diff/Runs.h"

namespace instr {

namespace {

struct ComparedPath {
  uint32_t Row = None, Parent = None;
  bool IsInRuntime = false;
  /// By side: the mean over its runs.
  std::array<double, 2> Own{};
  /// The longer of its own times, and all its callees' weights.
  double Weight = 0;
  /// By row.
  std::map<uint32_t, uint32_t> Children{};
};

/// Path 0 is the root, and parents come before their children.
std::vector<ComparedPath> mergeTrees(const Sides &Runs,
                                     const std::set<uint32_t> &Chosen) {
  std::vector<ComparedPath> Paths(1);
  for (const int Side : {0, 1})
    for (const ComparedRun &Run : Runs[Side]) {
      std::vector<uint32_t> PathOf(Run.P.Tree.size());
      for (size_t I = 1; I < PathOf.size(); ++I) {
        const Profile::Node &N = Run.P.Tree[I];
        const Site &At = Run.T.Sites[N.Site];
        const uint32_t Row = Run.RowOf[At.Region], Parent = PathOf[N.Parent];
        PathOf[I] = Parent;
        if (Row != None && (Parent || Chosen.empty() || Chosen.contains(Row)))
          PathOf[I] = Paths[Parent]
                          .Children.try_emplace(Row, Paths.size())
                          .first->second;
        if (PathOf[I] == Paths.size())
          Paths.push_back({Row, Parent, At.ServesCaller});
        Paths[PathOf[I]].Own[Side] +=
            Run.perThread(N.Own) / static_cast<double>(Runs[Side].size());
      }
    }
  for (size_t I = Paths.size(); --I;) {
    Paths[I].Weight += std::max(Paths[I].Own[0], Paths[I].Own[1]);
    Paths[Paths[I].Parent].Weight += Paths[I].Weight;
  }
  return Paths;
}

} // namespace

Table pathsTable(const Sides &Runs, const std::vector<RowName> &Names,
                 const std::set<uint32_t> &Chosen,
                 const std::vector<std::string> &Verdicts) {
  // A path with less of the time counts as its caller's own.
  constexpr double LeastShare = 0.0005;
  std::vector<ComparedPath> Paths = mergeTrees(Runs, Chosen);
  const auto IsShown = [&](uint32_t Id) {
    return Paths[Id].Weight > LeastShare * Paths[0].Weight;
  };
  for (size_t I = Paths.size(); --I;)
    for (const int Side : {0, 1})
      Paths[Paths[I].Parent].Own[Side] += IsShown(I) ? 0 : Paths[I].Own[Side];
  Table Out{"paths",
            "",
            {{"name", "", Unit::Name},
             {"own_before_s", "", Unit::Seconds},
             {"own_after_s", "", Unit::Seconds},
             {"verdict", ""},
             {"in_runtime", ""}},
            {},
            false};
  // Paths with their depths; the root's children have 0.
  std::vector<std::pair<uint32_t, unsigned>> Due{{0, -1}};
  while (!Due.empty()) {
    const auto [Id, Depth] = Due.back();
    Due.pop_back();
    const ComparedPath &Own = Paths[Id];
    if (Id)
      Out.Rows.push_back({{Names[Own.Row].Name, Own.Own[0], Own.Own[1],
                           Verdicts[Own.Row], Own.IsInRuntime},
                          Depth});
    for (const auto &[Row, Child] : Own.Children)
      if (IsShown(Child))
        Due.emplace_back(Child, Depth + 1);
  }
  return Out;
}

} // namespace instr
