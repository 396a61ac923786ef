#include "analysis/passes/Steps.h"

#include "analysis/base/AnalysisRanks.h"
#include "analysis/base/Heaviest.h"
#include "analysis/passes/Activity.h"

namespace instr {

namespace {

Time middleOf(std::vector<Time> Values) {
  if (Values.empty())
    return 0;
  const auto Middle =
      Values.begin() + static_cast<ptrdiff_t>(Values.size() / 2);
  std::nth_element(Values.begin(), Middle, Values.end());
  return *Middle;
}

std::vector<Time> everyNth(const std::vector<Time> &Edges, size_t Stride) {
  std::vector<Time> Some;
  for (size_t At = 0; At < Edges.size(); At += Stride)
    Some.push_back(Edges[At]);
  return Some;
}

/// A step may make the same MPI calls for each neighbour in turn. Then one of
/// every few repetitions has nearly all the time.
size_t repetitionsInStep(const Steps &Of) {
  constexpr size_t MostNeighbours = 26;
  size_t Best = 1;
  Time MostExplained = 0;
  for (size_t Stride = 2; Stride <= MostNeighbours; ++Stride) {
    const size_t Count = Of.count() / Stride;
    if (Of.count() % Stride || Count < FewestSteps)
      continue;
    Time Sum = 0, Longest = 0;
    for (size_t Turn = 0; Turn < Stride; ++Turn) {
      std::vector<Time> Lengths;
      for (size_t At = Turn; At < Of.count(); At += Stride)
        Lengths.push_back(Of.lengthOf(At));
      const Time Usual = middleOf(std::move(Lengths));
      Sum += Usual;
      Longest = std::max(Longest, Usual);
    }
    if (Longest > 3 * (Sum - Longest) && Longest * Count > MostExplained) {
      MostExplained = Longest * Count;
      Best = Stride;
    }
  }
  return Best;
}

/// As `Steps::Edges`, for one rank.
std::vector<Time> edgesOf(const LoopCandidate &Loop, size_t Stride) {
  std::vector<Time> Begins, Ends, Gaps, Lengths;
  Loop.OfFirst.forEach(
      [&](const CallTimes &Of) { Begins.push_back(Of.Entered); });
  Loop.OfLast.forEach([&](const CallTimes &Of) { Ends.push_back(Of.Left); });
  for (size_t I = 1; I < Begins.size(); ++I) {
    Gaps.push_back(Begins[I] - std::min(Begins[I], Ends[I - 1]));
    Lengths.push_back(Begins[I] - Begins[I - 1]);
  }
  // Work that is inlined in the loop lies between one step's last call and the
  // next one's first. It is the start of a step if there is time for it before
  // the loop, and none after.
  const Time Gap = middleOf(Gaps),
             Lead = std::min(Gap, Begins[0] - Loop.Before),
             Tail = std::min(Gap, Loop.After - Ends.back());
  const bool WorkLeads = Gap > middleOf(Lengths) / 10 && Tail < Lead / 2;
  if (WorkLeads)
    Ends.insert(Ends.begin(), Begins[0] - Lead);
  else
    Begins.push_back(std::max(Ends.back() + Tail, Loop.LastRareCall));
  return everyNth(WorkLeads ? Ends : Begins, Stride);
}

/// By step: the main thread's time outside MPI.
std::vector<Time> busyTimes(const LocationLog &Log,
                            const std::vector<Time> &Edges) {
  std::vector<Time> Busy(Edges.size() - 1);
  Time Now = Log.Began;
  size_t Step = 0;
  Log.Spans.forEach([&](const Span &Each) {
    if (Each.Sampled != NoRegion)
      return;
    const Time From = std::exchange(Now, Now + Each.Length);
    if (static_cast<Category>(Each.CountsAs) == Category::Mpi)
      return;
    for (; Step < Busy.size() && Edges[Step] < Now; ++Step) {
      Busy[Step] += std::min(Now, Edges[Step + 1]) -
                    std::clamp(From, Edges[Step], Edges[Step + 1]);
      if (Edges[Step + 1] > Now)
        break;
    }
  });
  return Busy;
}

/// The mean of `Value` over the slow steps, less that over the usual ones.
double excessOf(const SlowSteps &Case, const auto &Value) {
  const auto Mean = [&](const std::vector<size_t> &Some) {
    double Sum = 0;
    for (const size_t Step : Some)
      Sum += static_cast<double>(Value(Step));
    return Some.empty() ? 0 : Sum / static_cast<double>(Some.size());
  };
  return Mean(Case.Slow) - Mean(Case.Usual);
}

/// A cause that explains less of the extra time is none.
constexpr double LeastExplained = 1.0 / 3;

/// Every rank's step is long when one is late. The one to name is that which
/// was busy for longer than usual, or else that whose step grew most.
void chooseRanks(const DependencyGraph &Graph, const Steps &Of,
                 std::vector<SlowSteps> &Cases) {
  std::vector<std::pair<bool, double>> Best(Cases.size());
  for (const auto &[Rank, Loop] : Of.Loops) {
    const std::vector<Time> Edges = edgesOf(*Loop, Of.Stride),
                            Busy =
                                busyTimes(Graph.Ranks[Rank].Activity[0], Edges);
    for (size_t I = 0; I < Cases.size(); ++I) {
      const double Whole = excessOf(Cases[I],
                                    [&](size_t At) { return Of.lengthOf(At); }),
                   Working =
                       excessOf(Cases[I], [&](size_t At) { return Busy[At]; });
      const bool Explains = Working > LeastExplained * Whole;
      const std::pair Own(
          Explains, Explains ? Working : excessOf(Cases[I], [&](size_t At) {
            return Edges[At + 1] - Edges[At];
          }));
      if (Cases[I].Rank == None || Own > Best[I]) {
        Best[I] = Own;
        Cases[I].Rank = Rank;
      }
    }
  }
}

/// Keeps for each region the most that one thread has spent in it beyond the
/// usual. Threads lose their time side by side, so a sum would exceed the
/// step's.
void addExcess(const RegionTimes &Slow, RegionTimes &Usual,
               const SlowSteps &Case, RegionTimes &Excess) {
  for (const auto &[Id, Spent] : Slow) {
    const Time Own = Spent / Case.Slow.size(),
               Normal = Usual[Id] / std::max<size_t>(Case.Usual.size(), 1);
    Excess[Id] = std::max(Excess[Id], Own - std::min(Own, Normal));
  }
}

/// A wait is named only if no work explains the time.
void chooseRegion(const Trace &T, const RegionTimes &Excess, SlowSteps &Case) {
  const auto Sorted = heaviestFirst(Excess, std::identity());
  if (Sorted.empty())
    return;
  const auto Work = std::ranges::find_if(Sorted, [&](const auto &Each) {
    const Category Is = Each.first == NoRegion
                            ? Category::Compute
                            : categoryOf(T.Regions[Each.first]);
    return (Is == Category::Compute || Is == Category::Io) &&
           static_cast<double>(Each.second) >=
               LeastExplained * static_cast<double>(Sorted[0].second);
  });
  std::tie(Case.Region, Case.Excess) = Work == Sorted.end() ? Sorted[0] : *Work;
}

} // namespace

Steps findSteps(const StepCalls &Calls) {
  Steps Found;
  if (!AnalysisRanks::isRoot())
    return Found;
  // By the number of steps. Each rank that may have it adds to its score, since
  // one rank may call a function once more than the others do.
  std::map<uint64_t, double> Votes;
  for (const auto &[Rank, Candidates] : Calls.Candidates)
    for (const LoopCandidate &Each : Candidates)
      Votes[Each.Steps] += 1 + Each.Score;
  if (Votes.empty())
    return Found;
  const uint64_t Count = heaviestFirst(Votes, std::identity())[0].first;
  Found.Edges.resize(Count + 1);
  for (const auto &[Rank, Candidates] : Calls.Candidates)
    for (const LoopCandidate &Each : Candidates)
      if (Each.Steps == Count) {
        Found.Loops[Rank] = &Each;
        std::ranges::transform(Found.Edges, edgesOf(Each, 1),
                               Found.Edges.begin(),
                               [](Time A, Time B) { return std::max(A, B); });
      }
  if (Found.Loops.begin()->second->IsOnlyMpi) {
    Found.Stride = repetitionsInStep(Found);
    Found.Edges = everyNth(Found.Edges, Found.Stride);
  }
  return Found;
}

void explainSlowSteps(const Trace &T, const DependencyGraph &Graph,
                      const Steps &Of, std::vector<SlowSteps> &Cases) {
  if (Cases.empty())
    return;
  chooseRanks(Graph, Of, Cases);
  std::map<uint32_t, std::vector<size_t>> ByRank;
  for (size_t I = 0; I < Cases.size(); ++I)
    ByRank[Cases[I].Rank].push_back(I);
  // Each thread of each case has two tags: the slow steps', and the usual
  // ones'.
  Sorter<Interval> Intervals;
  std::vector<size_t> CaseOfPair;
  for (const auto &[Rank, Own] : ByRank) {
    const std::vector<Time> Edges = edgesOf(*Of.Loops.at(Rank), Of.Stride);
    for (const Thread &Each : T.processOf(Rank).Threads)
      for (const size_t I : Own) {
        for (const bool IsUsual : {false, true})
          for (const size_t Step : IsUsual ? Cases[I].Usual : Cases[I].Slow)
            Intervals.push({{Rank, Each.Number},
                            Edges[Step],
                            Edges[Step + 1],
                            2 * CaseOfPair.size() + IsUsual});
        CaseOfPair.push_back(I);
      }
  }
  Activity Doing = findActivity(T, Graph, std::move(Intervals), 0, 0);
  std::vector<RegionTimes> Excess(Cases.size());
  for (size_t Pair = 0; Pair < CaseOfPair.size(); ++Pair)
    addExcess(Doing.ByTag[2 * Pair], Doing.ByTag[2 * Pair + 1],
              Cases[CaseOfPair[Pair]], Excess[CaseOfPair[Pair]]);
  for (size_t I = 0; I < Cases.size(); ++I)
    chooseRegion(T, Excess[I], Cases[I]);
}

Results::Finisher Phases::plan(Results &Found, Phases &Into) {
  Found.want<StepCalls>();
  return [&] {
    const auto &Calls = Found.get<StepCalls>();
    Into.Run = Calls.Run;
    if (const Steps All = findSteps(Calls); All.count() && !All.endsUnseen()) {
      Into.StepCount = All.count();
      Into.LoopBegin = All.Edges.front();
      Into.LoopEnd = All.Edges.back();
    }
  };
}

} // namespace instr
