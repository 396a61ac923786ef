#include "analysis/passes/prediction/Durations.h"

#include "analysis/base/Format.h"

#include <numeric>

namespace instr {

namespace {

/// A share of the most, or of the mean, below which a location has no part in
/// some work.
constexpr double NoPart = 0.01;

} // namespace

Durations::Durations(Results &Found, std::span<const Scenario> Scenarios)
    : T(Found.T), Only(Found.Kept), Graph(Found.get<DependencyGraph>()),
      Work(Found.get<WorkLog>()), ScenarioCount(Scenarios.size()),
      PhaseEnds(Found.get<Schedule>().InStep.read()),
      LongestPhase(Found.get<Schedule>().LongestPhase) {
  for (size_t I = 0; I < Scenarios.size(); ++I) {
    const size_t First = Changes.size();
    Changes.insert(Changes.end(), Scenarios[I].Changes.begin(),
                   Scenarios[I].Changes.end());
    if (Scenarios[I].Over)
      Changes.push_back({{{}, Code::Part::Communication}, 0});
    CodeMask Own = 0;
    for (size_t Each = First; Each < Changes.size(); ++Each)
      Own |= CodeMask{1} << Each;
    ScenarioOf.resize(Changes.size(), I);
    Together.resize(Changes.size(), Own);
  }
  for (size_t I = 0; I < Changes.size(); ++I) {
    AmongThreads |= CodeMask{Changes[I].BalancesThreads} << I;
    AmongRanks |= CodeMask{Changes[I].BalancesRanks} << I;
    WithOpenMP |= CodeMask{Changes[I].Of.Only == Code::Part::WorkWithOpenMP}
                  << I;
  }
  findMasks();
  if (widenUnknownCode())
    findMasks();
  for (uint32_t Rank = 0; Rank < Graph.Ranks.size(); ++Rank) {
    const RankGraph &Of = Graph.Ranks[Rank];
    FirstOfRank.push_back(Locations.size());
    for (uint32_t Thread = 0; Thread < Of.Activity.size(); ++Thread)
      addLocation({Rank, Thread}, Of.Activity[Thread]);
  }
  Shares.resize(Changes.size());
  for (size_t I = 0; I < Changes.size(); ++I)
    planCuts(I);
  forEachBit(AmongThreads, [&](size_t I) { planThreadsWithoutBarriers(I); });
  forEachBit(AmongRanks, [&](size_t I) { planRanks(I); });
  beginPhase(0);
}

void Durations::findMasks() {
  std::vector<Code> Pieces;
  Pieces.reserve(Changes.size());
  for (const Change &Each : Changes)
    Pieces.push_back(Each.Of);
  const CodeMasks Matcher(T, std::move(Pieces));
  Masks.clear();
  for (uint32_t Rank = 0; Rank < Graph.Ranks.size(); ++Rank)
    Masks.push_back(Matcher.of(Rank, Graph.Ranks[Rank]));
}

bool Durations::widenUnknownCode() {
  bool Any = false;
  for (size_t I = 0; I < Changes.size(); ++I) {
    double Cut = 0, Known = 0;
    for (const auto &[Key, Spent] : Changes[I].Cuts) {
      Cut += static_cast<double>(Spent);
      for (Location Where{Key.Rank, 0}; Graph.has(Where); ++Where.Thread)
        if (Key.Thread == None || Key == Where)
          Known += totalOf(Where, I);
    }
    if (Known < Cut / 2) {
      Changes[I].Of.Regions.clear();
      Any = true;
    }
  }
  return Any;
}

void Durations::addLocation(Location Where, const LocationLog &Log) {
  const RankWork &Rank = Work.Ranks[Where.Rank];
  Locations.push_back({Where,
                       WorkReader(Log, Rank, Where.Thread),
                       0,
                       std::vector<double>(ScenarioCount),
                       {},
                       std::vector<double>(Changes.size())});
  ReplayedLocation &New = Locations.back();
  for (const Change &Each : Changes)
    New.Scales.push_back(Each.Scale);
  for (const Split &Each : Rank.Locations[Where.Thread].Splits) {
    std::map<CodeMask, double> ByMask;
    for (const auto &[Path, Share] : Each)
      ByMask[Masks[Where.Rank][Path]] += Share;
    ByMask.erase(0);
    New.Splits.emplace_back(ByMask.begin(), ByMask.end());
  }
  if (AmongRanks)
    Aheads.push_back({WorkReader(Log, Rank, Where.Thread)});
}

double Durations::totalOf(Location Where, size_t Which) const {
  Time Sum = 0;
  for (const auto &[Path, Spent] :
       Work.Ranks[Where.Rank].Locations[Where.Thread].Totals)
    Sum += Masks[Where.Rank][Path] >> Which & 1 ? Spent : 0;
  return static_cast<double>(Sum);
}

double Durations::meanBeside(Location Where, size_t Which) const {
  const bool OfRanks = Changes[Which].CutsGoTo == Change::Takers::Ranks;
  double Sum = 0, Count = 0;
  const auto Add = [&](Location Other) {
    if (Graph.has(Other) &&
        Graph.Ranks[Other.Rank].Activity[Other.Thread].HasWorked) {
      Sum += totalOf(Other, Which);
      ++Count;
    }
  };
  for (uint32_t I = 0;
       I < (OfRanks ? T.MpiRanks : Graph.Ranks[Where.Rank].Activity.size());
       ++I)
    Add(OfRanks ? Location{I, Where.Thread} : Location{Where.Rank, I});
  return Count > 1 ? Sum / Count : 0;
}

void Durations::planCuts(size_t Which) {
  using Takers = Change::Takers;
  const Takers GoTo = Changes[Which].CutsGoTo;
  // By thread, or by rank: what all of its takers have in common.
  std::map<uint32_t, double> Means;
  for (const auto &[Where, Cut] : Changes[Which].Cuts) {
    const auto IsCut = [&, Key = Where](uint32_t Thread) {
      return Key.Thread == None || Key.Thread == Thread;
    };
    double Total = 0, Least = 0;
    for (Location Each{Where.Rank, 0}; Graph.has(Each); ++Each.Thread)
      Total += IsCut(Each.Thread) ? totalOf(Each, Which) : 0;
    if (Total == 0)
      continue;
    if (GoTo != Takers::Nobody) {
      const auto [Mean, IsNew] =
          Means.try_emplace(GoTo == Takers::Ranks ? Where.Thread : Where.Rank);
      if (IsNew)
        Mean->second = meanBeside(Where, Which);
      Least = std::min(Mean->second, Total);
    }
    const double Scale =
        std::max(Total - static_cast<double>(Cut), Least) / Total;
    for (Location Each{Where.Rank, 0}; Graph.has(Each); ++Each.Thread)
      if (double &Own = at(Each).Scales[Which];
          IsCut(Each.Thread) || GoTo == Takers::Ranks)
        Own = std::min(Own, Scale);
  }
}

/// Such threads are never in step, so their totals are made equal.
void Durations::planThreadsWithoutBarriers(size_t Which) {
  for (const Process &P : T.Processes) {
    if (P.UsesOpenMP || P.Threads.size() < 2 ||
        !Graph.Ranks[P.Rank].Barriers.empty())
      continue;
    std::map<uint32_t, double> Totals;
    double Most = 0, Sum = 0;
    for (uint32_t Thread = 0; Thread < P.Threads.size(); ++Thread)
      Most = std::max(Most, Totals[Thread] = totalOf({P.Rank, Thread}, Which));
    std::erase_if(Totals, [&](const auto &Each) {
      return Each.second <= NoPart * NoPart * Most;
    });
    for (const auto &[Thread, Own] : Totals)
      Sum += Own;
    for (const auto &[Thread, Own] : Totals)
      at({P.Rank, Thread}).Scales[Which] *=
          Sum / static_cast<double>(Totals.size()) / Own;
  }
}

/// The ranks that run the code share it. If only one does, all do.
void Durations::planRanks(size_t Which) {
  std::vector<RankShare> &Own = Shares[Which];
  Own.resize(Graph.Ranks.size());
  for (const ReplayedLocation &L : Locations)
    Own[L.Where.Rank].TakesPart |= totalOf(L.Where, Which) > 0;
  if (std::ranges::count_if(Own, &RankShare::TakesPart) == 1)
    for (const Process &P : T.Processes)
      Own[P.Rank].TakesPart |= P.UsesMpi && !P.Threads.empty() &&
                               Changes[Which].Of.Ranks.contains(P.Rank);
}

[[gnu::always_inline]] inline void Durations::read(const ReplayedLocation &L,
                                                   WorkReader &Log, Time To,
                                                   auto Visit) const {
  const std::vector<CodeMask> &Own = Masks[L.Where.Rank];
  Log.readUntil(To, [&](uint32_t Stretch, Time From, Time Until) {
    const auto Length = static_cast<double>(Only.clip(Until) - Only.clip(From));
    if (Stretch < Own.size())
      return Visit(Own[Stretch], Length, Until);
    for (const auto &[Mask, Share] : L.Splits[Stretch - Own.size()])
      Visit(Mask, Share * Length, Until);
  });
}

[[gnu::always_inline]] inline void
Durations::spend(ReplayedLocation &L, CodeMask Mask, double Length) {
  while (Mask) {
    const size_t First = __builtin_ctzll(Mask);
    const CodeMask Own = Mask & Together[First];
    Mask &= ~Own;
    double Left = Length;
    forEachBit(Own, [&](size_t I) { Left *= L.Scales[I]; });
    forEachBit(Own & AmongRanks,
               [&](size_t I) { Left *= Shares[I][L.Where.Rank].Scale; });
    forEachBit(Own & AmongThreads,
               [&](size_t I) { L.SinceBarrier[I] += Left; });
    L.Shifts[ScenarioOf[First]] += Left - Length;
  }
}

void Durations::work(ReplayedLocation &L, Time To) {
  if (To <= L.Now)
    return;
  read(L, L.Log, To, [&](CodeMask Mask, double Length, Time Until) {
    if (Until > L.Joins) {
      spend(L, Mask & WithOpenMP,
            static_cast<double>(Only.clip(L.Joins) - Only.clip(L.Forked)));
      L.Joins = UINT64_MAX;
    }
    spend(L, Mask, Length);
  });
  if (const Time From = std::exchange(L.TookOverUntil, To);
      AmongRanks && From < PhaseEnd)
    takeOver(L, shareOf(std::min(To, PhaseEnd) - From, PhaseEnd - From));
  L.Now = To;
}

void Durations::wait(ReplayedLocation &L, Time To) {
  L.Log.readUntil(To, [](uint32_t, Time, Time) {});
  L.Now = std::max(L.Now, To);
}

void Durations::balanceThreads(const std::vector<ReplayedLocation *> &Members) {
  forEachBit(AmongThreads, [&](size_t I) {
    double Mean = 0;
    for (const ReplayedLocation *Each : Members)
      Mean += Each->SinceBarrier[I] / static_cast<double>(Members.size());
    for (ReplayedLocation *Each : Members)
      Each->Shifts[ScenarioOf[I]] +=
          Mean - std::exchange(Each->SinceBarrier[I], 0);
  });
}

/// The main thread does that share of the work that its rank still owes.
void Durations::takeOver(ReplayedLocation &L, double Share) {
  forEachBit(L.Where.Thread ? 0 : AmongRanks, [&](size_t I) {
    double &Owed = Shares[I][L.Where.Rank].Owed;
    L.Shifts[ScenarioOf[I]] += Share * Owed;
    Owed -= Share * Owed;
  });
}

void Durations::endPhase(ReplayedLocation &L) { takeOver(L, 1); }

void Durations::beginPhase(Time Now) {
  if (!AmongRanks)
    return;
  while (PhaseEnds.peek() && PhaseEnds.peek()->When <= Now)
    PhaseEnds.pop();
  Time End = PhaseEnds.peek() ? PhaseEnds.peek()->When : Graph.Run.End;
  CutsPhase = End > Now && (End - Now) / 2 >= LongestPhase;
  if (CutsPhase)
    End = Now + LongestPhase;
  const size_t Ranks = Graph.Ranks.size();
  std::vector<double> Loads(Changes.size() * Ranks), OfMains(Changes.size());
  for (size_t At = 0; At < Locations.size(); ++At) {
    ReplayedLocation &L = Locations[At];
    Ahead &Own = Aheads[At];
    // A thread that is not in the collective may still be in the last phase.
    work(L, Own.Worked);
    endPhase(L);
    read(L, Own.Log, End, [&](CodeMask Mask, double Length, Time Until) {
      forEachBit(Mask & AmongRanks, [&](size_t I) {
        Loads[I * Ranks + L.Where.Rank] += Length;
        OfMains[I] += L.Where.Thread ? 0 : Length;
        Own.Worked = Until;
      });
    });
  }
  PhaseEnd = End;
  forEachBit(AmongRanks, [&](size_t I) {
    const double *Load = &Loads[I * Ranks];
    const double Sum = std::accumulate(Load, Load + Ranks, 0.0),
                 Mean = Sum / static_cast<double>(std::ranges::count_if(
                                  Shares[I], &RankShare::TakesPart));
    for (RankShare &Each : Shares[I]) {
      const double Own = *Load++;
      const bool IsScaled = Own > NoPart * Mean;
      Each.Scale = IsScaled ? Mean / Own : 1;
      if (!IsScaled && Each.TakesPart && Sum > 0)
        Each.Owed = (Mean - Own) * OfMains[I] / Sum;
    }
  });
}

} // namespace instr
