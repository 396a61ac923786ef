// The `waitstates` view: who waited where, for whom, and what that one was
// doing.
#include "analysis/model/Folding.h"
#include "analysis/views/Diagnosis.h"

#include <fmt/core.h>

namespace instr {

namespace {

void chooseWindow(const Trace &T, const WaitStates &Waits,
                  const Selection &Only, Diagnosis &D) {
  Time LastFinalize = 0;
  for (const Process &P : T.Processes)
    if (P.UsesMpi) {
      const RankWaits &Own = Waits.Ranks[P.Rank];
      D.From = std::max(D.From, Own.InitEnd);
      LastFinalize =
          std::max(LastFinalize, std::min(Own.FinalizeBegin, Own.End));
    }
  D.From = Only.From ? Only.From : D.From;
  D.To = std::max(D.From, Only.To != UINT64_MAX || !T.MpiRanks
                              ? std::min(Only.To, Waits.Run.End)
                              : LastFinalize);
}

} // namespace

Diagnosis diagnose(const Trace &T, const Selection &Asked) {
  const Selection Only = withEvents(T, Asked);
  const WaitStates Waits = findWaitStates(T, Only);
  const std::vector<bool> WantedSites = Only.sitesOf(T);
  Diagnosis D;
  D.Run = Waits.Run;
  std::erase_if(D.Run.Processes, [&](const Process *P) {
    return !Only.Ranks.contains(P->Rank);
  });
  chooseWindow(T, Waits, Asked, D);
  D.From = std::clamp(D.From, Only.From, Only.To);
  D.To = std::clamp(D.To, Only.From, Only.To);
  D.IsPartial = Only.From || Only.To < D.Run.End || Only.To != Asked.To;
  D.Covered = std::clamp(D.Run.End, Only.From, Only.To) - Only.From;
  Sorter<Stretch> Causes;
  std::map<std::tuple<uint32_t, uint32_t, WaitKind, Location>, uint32_t> Known;
  Waits.Waits.forEach([&](const WaitState &W) {
    const bool IsSum = W.Kind == WaitKind::IdleThreads;
    const Time From = IsSum ? 0 : std::clamp(W.Begin, Only.From, Only.To),
               To = IsSum ? W.Release
                          : std::clamp(W.Release, Only.From, Only.To);
    const uint32_t Call = Waits.Ranks[W.Where.Rank].Paths[W.Path].Site;
    if (From == To || !Only.Ranks.contains(W.Where.Rank) ||
        !Only.Threads.contains(W.Where.Thread) ||
        (Call == None ? !Only.Module.empty()
                      : !WantedSites[Call] &&
                            T.regionOf(Call).Model != abi::Paradigm::Threads))
      return;
    const auto [Found, IsNew] = Known.try_emplace(
        {W.Where.Rank, W.Path, W.Kind, W.Cause}, D.Groups.size());
    if (IsNew) {
      const std::vector<uint32_t> Path = Waits.pathOf(W);
      D.Groups.push_back({W.Kind,
                          W.Where.Rank,
                          Path,
                          W.Cause,
                          functionOf(T, Path),
                          IsSum && Call != None ? T.Sites[Call].Region : None,
                          0,
                          {}});
    }
    WaitGroup &Into = D.Groups[Found->second];
    Into.Count += !IsSum;
    Into.Total += (To - From) * W.Threads;
    for (uint32_t I = 0; I < W.Threads; ++I)
      Into.Times[W.Where.Thread + I] += To - From;
    if (!IsSum && W.Cause.Rank != None)
      Causes.push({W.Cause, From, To, Found->second});
  });
  Activity Doing = findActivity(T, std::move(Causes), D.From, D.To);
  for (size_t I = 0; I < D.Groups.size(); ++I) {
    RegionTimes &Times = Doing.ByTag[I];
    if (Times.empty())
      continue;
    D.Groups[I].Doing = heaviestFirst(Times, std::identity())[0].first;
  }
  std::ranges::sort(D.Groups, [](const WaitGroup &A, const WaitGroup &B) {
    return std::tie(B.Total, A.Rank, A.Kind, A.Cause, A.Path) <
           std::tie(A.Total, B.Rank, B.Kind, B.Cause, B.Path);
  });
  std::erase_if(Doing.Threads, [&](const ThreadUse &Each) {
    return !Only.Ranks.contains(Each.Where.Rank) ||
           !Only.Threads.contains(Each.Where.Thread) ||
           (T.MpiRanks && Each.Where.Rank >= T.MpiRanks);
  });
  D.Threads = std::move(Doing.Threads);
  return D;
}

Report waitStatesView(const Trace &T, const ViewRequest &Request, Survey &Run) {
  const Diagnosis D = diagnose(T, Request.Only);
  Run = D.Run;
  Table Rows{"rows",
             "Wait states, by call path and rank",
             {{"kind", "kind"},
              {"function", "function", Unit::Name},
              {"", "in", Unit::Text, 1},
              {"rank", "rank", Unit::Number},
              {"wait_s", "waiting", Unit::Seconds},
              {"count", "times", Unit::Count, 2},
              {"", "for"},
              {"caused_by_function", "which was in"},
              {"caused_by_rank", "", Unit::Number},
              {"caused_by_thread", "", Unit::Number},
              {"call", ""},
              {"file", ""},
              {"line", "", Unit::Number},
              {"path", ""}},
             {}};
  std::map<WaitKind, Time> ByKind;
  for (const WaitGroup &G : D.Groups) {
    ByKind[G.Kind] += G.Total;
    std::vector<std::string> Names;
    Names.reserve(G.Path.size());
    for (const uint32_t SiteId : G.Path)
      Names.push_back(T.regionOf(SiteId).Name);
    const Site At = G.Path.empty() ? Site() : T.Sites[G.Path.back()];
    const std::string Call = Names.empty() ? "" : Names.back();
    const bool IsKnown = G.Cause.Rank != None,
               IsThread = IsKnown && G.Kind != WaitKind::ForDevice;
    Rows.Rows.push_back(
        {{nameOf(G.Kind), G.Function,
          Call.starts_with("MPI_") || Call.starts_with("cu")
              ? fmt::format("{} {}", Call, At.Position)
              : Call,
          uint64_t{G.Rank}, seconds(G.Total), G.Count ? Cell(G.Count) : Cell(),
          G.Kind == WaitKind::ForDevice ? "the device"
          : !IsKnown                    ? ""
          : G.Kind < WaitKind::OmpBarrier
              ? fmt::format("rank {}", G.Cause.Rank)
              : fmt::format("thread {}", G.Cause.Thread),
          G.Doing == None ? "" : T.Regions[G.Doing].Name,
          IsKnown ? Cell(uint64_t{G.Cause.Rank}) : Cell(),
          IsThread ? Cell(uint64_t{G.Cause.Thread}) : Cell(), Call, At.File,
          lineCell(At.Line), Names}});
  }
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
  keepTop(R, R.Tables.emplace_back(std::move(Rows)), Request.Top);
  R.Tables.push_back(std::move(Kinds));
  if (D.Groups.empty())
    R.Notes.emplace_back("No rank or thread had to wait for another.");
  return R;
}

} // namespace instr
