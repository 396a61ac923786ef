#include "analysis/passes/TypicalWaits.h"

namespace instr {

namespace {

constexpr size_t MostCandidates = 256;

Time timeWaited(const Dependency &W) { return W.Ready - W.Begin; }

void keepLongest(std::vector<Dependency> &Waits) {
  std::ranges::sort(Waits, {}, [](const Dependency &W) {
    return std::tuple(~timeWaited(W), W.Begin, W.Where);
  });
  Waits.resize(std::min(Waits.size(), MostCandidates));
}

/// For each of the groups: its longest waits, cut to the selection.
std::vector<std::vector<Dependency>>
longestWaits(Results &Found, const std::vector<uint32_t> &Groups) {
  const auto &D = Found.get<Diagnosis>();
  const auto &Graph = Found.get<DependencyGraph>();
  const Selection &Only = Found.Kept;
  std::vector<std::vector<Dependency>> Longest(Groups.size());
  Found.get<WaitStates>().Waits.forEach([&](Dependency W) {
    W.Begin = Only.clip(W.Begin);
    W.Ready = Only.clip(W.Ready);
    for (size_t I = 0; I < Groups.size(); ++I) {
      const WaitGroup &G = D.Groups[Groups[I]];
      if (W.Where.Rank == G.Rank && W.Kind == G.Kind && W.Cause == G.Cause &&
          timeWaited(W) && Only.contains(W.Where) &&
          Graph.Ranks[G.Rank].sitesOn(W.Path) == G.Path)
        Longest[I].push_back(W);
      if (Longest[I].size() == 2 * MostCandidates)
        keepLongest(Longest[I]);
    }
  });
  for (std::vector<Dependency> &Waits : Longest)
    keepLongest(Waits);
  return Longest;
}

/// The waits come longest first.
const Dependency &medianByTime(const std::vector<Dependency> &Waits) {
  Time Whole = 0, Above = 0;
  for (const Dependency &W : Waits)
    Whole += timeWaited(W);
  return *std::ranges::find_if(Waits, [&](const Dependency &W) {
    Above += timeWaited(W);
    return 2 * Above >= Whole;
  });
}

} // namespace

std::map<uint32_t, Dependency>
findTypicalWaits(Results &Found, const std::vector<uint32_t> &Groups) {
  if (Groups.empty())
    return {};
  const auto &D = Found.get<Diagnosis>();
  const auto Candidates = longestWaits(Found, Groups);
  Sorter<Interval> OfCauses;
  for (size_t I = 0; I < Groups.size(); ++I)
    for (size_t At = 0; At < Candidates[I].size(); ++At)
      if (const Dependency &W = Candidates[I][At]; W.Cause.Rank != None)
        OfCauses.push({W.Cause,
                       D.Groups[Groups[I]].WasEarlier
                           ? std::min(W.Since, W.Begin)
                           : W.Begin,
                       W.Ready, I * MostCandidates + At});
  Activity Doing = findActivity(Found.T, Found.get<DependencyGraph>(),
                                std::move(OfCauses), D.From, D.To);
  std::map<uint32_t, Dependency> Typical;
  for (size_t I = 0; I < Groups.size(); ++I) {
    std::vector<Dependency> Explained;
    for (size_t At = 0; At < Candidates[I].size(); ++At)
      if (2 * Doing.ByTag[I * MostCandidates + At][D.Groups[Groups[I]].Doing] >=
          timeWaited(Candidates[I][At]))
        Explained.push_back(Candidates[I][At]);
    if (!Candidates[I].empty())
      Typical[Groups[I]] =
          medianByTime(Explained.empty() ? Candidates[I] : Explained);
  }
  return Typical;
}

} // namespace instr
