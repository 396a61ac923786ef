// The `openmp` view: work, waits and imbalance by construct, and the tree of
// teams.
#include "analysis/model/Names.h"
#include "analysis/store/openmp/TeamProfile.h"
#include "analysis/store/openmp/TeamSamples.h"
#include "analysis/views/LoopDirectives.h"
#include "analysis/views/SourceText.h"
#include "analysis/views/Views.h"

#include <algorithm>
#include <fmt/core.h>
#include <set>

namespace instr {

namespace {

Table constructsTable(const Trace &T, const TeamProfile &P) {
  Table Out{"rows",
            "OpenMP constructs, by time",
            {{"name", "construct", Unit::Name},
             {"instances", "instances", Unit::Count},
             {"time_s", "time", Unit::Seconds},
             {"work_s", "work", Unit::Seconds, 2},
             {"barrier_wait_s", "barrier wait", Unit::Seconds},
             {"imbalance", "imbalance", Unit::Share},
             {"", "", Unit::Bar, 4},
             {"saving_s", "balance saves", Unit::Seconds, 1},
             {"chunks", "chunks", Unit::Count, 3},
             {"throttled", ""},
             {"file", ""},
             {"line", "", Unit::Number}},
            {}};
  std::set<RegionRef> Throttled, WithoutChunks;
  for (const Process *Of : P.Run.Processes) {
    for (const SiteRef SiteId : Of->Throttled)
      Throttled.insert(T.Sites[SiteId].Region);
    for (const SiteRef SiteId : Of->WithoutChunks)
      WithoutChunks.insert(T.Sites[SiteId].Region);
  }
  for (const auto &[Id, Of] :
       heaviestFirst(P.Constructs, &ConstructTotals::Slowest)) {
    const Region &R = T.Regions[Id];
    const double Imbalance = shareOf(Of.Excess, Of.MostWork);
    Out.Rows.push_back(
        {{R.Name, Of.Instances, seconds(Of.Slowest), seconds(Of.Work),
          seconds(Of.Wait), Imbalance, Imbalance, seconds(Of.Excess),
          Of.Chunks && !WithoutChunks.contains(Id) ? Cell(Of.Chunks) : Cell(),
          Throttled.contains(Id), R.File, lineCell(R.Line)},
         0,
         Throttled.contains(Id)});
  }
  return Out;
}

Table teamsTable(const Trace &T, const TeamProfile &P) {
  Table Out{"teams",
            "Teams",
            {{"name", "region", Unit::Name},
             {"instances", "instances", Unit::Count},
             {"", "threads"},
             {"time_s", "time", Unit::Seconds},
             {"level", "", Unit::Number},
             {"depth", "", Unit::Number},
             {"min_threads", "", Unit::Number},
             {"max_threads", "", Unit::Number}},
            {}};
  for (const auto &[Path, Of] : P.Tree) {
    const auto Depth = static_cast<unsigned>(Path.size() - 1);
    Out.Rows.push_back({{T.Regions[Path.back()].Name, Of.Instances,
                         NumberSet{{{Of.Smallest, Of.Largest}}}.text(),
                         seconds(Of.Wall), uint64_t{Of.Level}, uint64_t{Depth},
                         uint64_t{Of.Smallest}, uint64_t{Of.Largest}},
                        Depth});
  }
  return Out;
}

/// A region, and the file and line of a loop's directive.
using LoopInRegion = std::tuple<RegionRef, std::string, uint32_t>;
struct SampledLoop {
  Time All = 0;
  std::map<uint32_t, Time> ByMember;
};

/// GCC's static loops leave no mark in the code, so the source says which lines
/// are theirs.
std::map<LoopInRegion, SampledLoop>
findStaticLoops(const Trace &T, const TeamSamples &Sampled,
                const std::vector<std::string> &SearchDirs, Report &R) {
  std::map<std::string, std::map<uint32_t, uint32_t>> Directives;
  const auto DirectiveAround = [&](const CodePoint::Scope &At) -> uint32_t {
    if (!At.Line || isSystemPath(At.File) || T.Sites[At.Site].IsSystem)
      return 0;
    const auto [InFile, IsNew] = Directives.try_emplace(At.File);
    if (IsNew) {
      const SourceText Text = readSource(T, At.File, SearchDirs);
      InFile->second = findLoopDirectives(Text.Lines);
      if (!Text.Note.empty())
        R.Notes.push_back(Text.Note);
    }
    const auto After = InFile->second.upper_bound(At.Line);
    if (After == InFile->second.begin())
      return 0;
    const auto [First, Last] = *std::prev(After);
    return At.Line <= Last ? First : 0;
  };
  std::map<LoopInRegion, SampledLoop> Loops;
  for (const auto &[Id, Of] : Sampled.Regions)
    for (const auto &[Key, Spent] : Of.Points)
      for (const CodePoint::Scope &Scope : T.Points[Key.first].Scopes)
        if (const uint32_t Line = DirectiveAround(Scope)) {
          SampledLoop &Own = Loops[{Id, Scope.File, Line}];
          Own.All += Spent;
          Own.ByMember[Key.second] += Spent;
          break;
        }
  return Loops;
}

Table staticLoopsTable(const Trace &T, const TeamSamples &Sampled,
                       const ViewRequest &Request, Report &R) {
  Table Out{"static_loops",
            "GCC's static loops, by samples",
            {{"name", "loop", Unit::Name},
             {"cpu_s", "cpu", Unit::Seconds},
             {"imbalance", "imbalance", Unit::Share, 1},
             {"share", "share", Unit::Share},
             {"region", "of the region", Unit::Name},
             {"file", ""},
             {"line", "", Unit::Number}},
            {}};
  for (const auto &[Key, Of] :
       heaviestFirst(findStaticLoops(T, Sampled, Request.SearchDirs, R),
                     &SampledLoop::All)) {
    const auto &[Id, File, Line] = Key;
    const TeamSamples::Parallel &In = Sampled.Regions.at(Id);
    const Time Most = heaviestFirst(Of.ByMember, std::identity())[0].second;
    // With fewer samples, chance alone gives a tenth or more.
    constexpr Time LeastToCompare = 500000000;
    Out.Rows.push_back(
        {{fmt::format("!$omp for @{}:{}", baseName(File), Line),
          seconds(Of.All),
          Most < LeastToCompare
              ? Cell()
              : Cell(1 - shareOf(Of.All,
                                 Most * std::max<size_t>(In.LargestTeam,
                                                         Of.ByMember.size()))),
          shareOf(Of.All, In.All), T.Regions[Id].Name, File, lineCell(Line)}});
  }
  return Out;
}

} // namespace

Report openmpView(Results &Found, const ViewRequest &Request, Coverage &Run) {
  const Trace &T = Found.T;
  Found.want<TeamSamples>();
  const auto &P = Found.get<TeamProfile>();
  Run = P.Run;
  Report R;
  keepTop(R, R.Tables.emplace_back(constructsTable(T, P)), Request.Top);
  keepTop(R, R.Tables.emplace_back(teamsTable(T, P)), Request.Top);
  keepTop(R,
          R.Tables.emplace_back(
              staticLoopsTable(T, Found.get<TeamSamples>(), Request, R)),
          Request.Top);
  if (P.Tree.empty()) {
    R.Notes.emplace_back("No parallel regions were recorded.");
    return R;
  }
  const Time Serial = P.Wall - std::min(P.Wall, P.InParallel);
  R.Facts = {
      {{"parallel_s", "In parallel", Unit::Seconds}, seconds(P.InParallel)},
      {{"serial_s", "Serial", Unit::Seconds}, seconds(Serial)},
      {{"serial_share", "Serial share", Unit::Share}, shareOf(Serial, P.Wall)}};
  if (std::ranges::any_of(Run.Processes, &Process::UsesGomp))
    R.Notes.emplace_back(
        "GCC's static loops and masked constructs make no call, and its single "
        "constructs none at their end. Their work counts as their parallel "
        "region's, and only samples and the source tell the loops apart. Its "
        "other loops and its barriers have the line of the code "
        "before them.");
  return R;
}

} // namespace instr
