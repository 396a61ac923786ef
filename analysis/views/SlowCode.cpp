// Findings on the machine code itself: hot scalar loops, and code that was not
// optimised. Their time is measured, but what they would save is a guess.
#include "analysis/model/Names.h"
#include "analysis/store/InstructionMix.h"
#include "analysis/views/SummaryParts.h"

#include <fmt/core.h>

namespace instr {

namespace {

/// The narrowest vectors hold two doubles; and optimising seldom gains less.
constexpr Time GuessedSpeedup = 2;

Time sumOf(const InstructionMix::ByRank &Times) {
  Time Sum = 0;
  for (const auto &[Rank, Spent] : Times)
    Sum += Spent;
  return Sum;
}

class CodeAdviser {
public:
  explicit CodeAdviser(Results &Found)
      : T(Found.T), Mix(Found.get<InstructionMix>()),
        D(Found.get<Diagnosis>()) {
    for (const auto &[Key, Spent] : Mix.Points)
      Computing += Spent;
  }

  void addUnoptimised(std::vector<Advice> &Out) const {
    const Time Spent = sumOf(Mix.Unoptimised);
    if (!matters(Spent, Spent))
      return;
    // A header's function, such as vector's operator[], is not the one to name.
    std::map<SiteRef, std::pair<bool, Time>> Functions;
    std::set<RegionRef> Regions;
    for (const auto &[Key, Own] : Mix.Points)
      if (const CodePoint &At = T.Points[Key.second]; At.Code.IsUnoptimised) {
        const SiteRef Id = At.Scopes.back().Site;
        Functions[Id] = {!T.Sites[Id].ServesCaller, Functions[Id].second + Own};
        Regions.insert(T.Sites[Id].Region);
      }
    const SiteRef Top = heaviestFirst(Functions, std::identity())[0].first;
    Out.push_back(
        {fmt::format("code that was built without optimisation, such as {} at "
                     "{}, takes {}. Build it with -O2 or -O3",
                     nameOf(Top), T.Sites[Top].Position,
                     describeTime(Mix.Unoptimised)),
         "unoptimised",
         savingOf(Spent),
         T.Sites[Top].File,
         T.Sites[Top].Line,
         "mix",
         true,
         {},
         {fasterBy(Regions, Mix.Unoptimised, 1)}});
  }

  void addScalarLoops(std::vector<Advice> &Out) const {
    struct Evidence {
      /// In arithmetic that cannot have been waiting for an array.
      Time InArithmetic = 0;
      const InstructionFacts::ScalarLoop *Loop = nullptr;
    };
    std::map<std::pair<SiteRef, uint64_t>, Evidence> Loops;
    for (const auto &[Key, Spent] : Mix.Points)
      if (const CodePoint &At = T.Points[Key.second];
          At.Code.Loop.Test && At.Code.Does == Arithmetic::Scalar &&
          !At.Code.WalksArray && Mix.ScalarLoops.contains(scalarLoopOf(At))) {
        Evidence &Own = Loops[scalarLoopOf(At)];
        Own = {Own.InArithmetic + Spent, &At.Code.Loop};
      }
    for (const auto &[Key, Seen] : Loops) {
      const InstructionMix::Loop &Times = Mix.ScalarLoops.at(Key);
      const Time Spent = sumOf(Times.Self);
      // Vectors do little for a loop that waits for memory, or for its calls.
      if (!matters(Spent, Seen.InArithmetic) || Seen.InArithmetic < Spent / 2 ||
          Times.InCalls > Spent / 20)
        continue;
      const InstructionFacts::ScalarLoop &Loop = *Seen.Loop;
      Out.push_back(
          {fmt::format(
               "{} in {} takes {}, and its arithmetic is scalar. If its "
               "iterations are independent, vectors may halve that or better. "
               "Try -O3{}{}; -fopt-info-vec-missed or clang's "
               "-Rpass-analysis=loop-vectorize says what is in the way",
               Loop.Line ? fmt::format("the loop at {}:{}", baseName(Loop.File),
                                       Loop.Line)
                         : "a loop",
               nameOf(Key.first), describeTime(Times.Self),
               Loop.Calls ? " -fno-math-errno" : "",
               Loop.Reduces ? ", and `omp simd reduction` if it makes a sum"
                            : ""),
           "scalar_loop",
           savingOf(Seen.InArithmetic),
           Loop.File,
           Loop.Line,
           "mix",
           true,
           {},
           {fasterBy({T.Sites[Key.first].Region}, Times.Self,
                     shareOf(Seen.InArithmetic, Spent))}});
    }
  }

private:
  /// That share of the times is what gets faster.
  static Fix fasterBy(const std::set<RegionRef> &Regions,
                      const InstructionMix::ByRank &Times, double Share) {
    std::map<Location, Time> Cuts;
    for (const auto &[Rank, Spent] : Times)
      Cuts[{Rank, None}] = static_cast<Time>(
          Share * static_cast<double>(Spent) * (1 - 1.0 / GuessedSpeedup));
    return {"that became twice as fast, which is a guess",
            without({Regions}, Cuts)};
  }

  /// Of the run's length, if all threads share the time that gets faster.
  Time savingOf(Time Improvable) const {
    return (Improvable - Improvable / GuessedSpeedup) /
           std::max<size_t>(D.Threads.size(), 1);
  }

  bool matters(Time Spent, Time Improvable) const {
    // Fewer samples say too little; and a guess must promise more than a
    // measurement.
    constexpr Time Shortest = 250000000;
    return Spent >= Shortest &&
           shareOf(savingOf(Improvable), D.Covered) >= 2 * LeastSaving;
  }

  std::string nameOf(SiteRef Function) const {
    return nameForText(T.regionOf(Function));
  }

  /// It names the ranks that have a tenth of the longest time, or more.
  std::string describeTime(const InstructionMix::ByRank &Times) const {
    const Time Most = heaviestFirst(Times, std::identity())[0].second;
    std::vector<uint32_t> Ranks;
    for (const auto &[Rank, Spent] : Times)
      if (Spent >= Most / 10)
        Ranks.push_back(Rank);
    return fmt::format("{} of CPU time{} ({:.0f}% of all computing)",
                       formatSeconds(seconds(sumOf(Times))),
                       T.MpiRanks > 1 ? " on " + describeRanks(Ranks) : "",
                       100 * shareOf(sumOf(Times), Computing));
  }

  const Trace &T;
  const InstructionMix &Mix;
  const Diagnosis &D;
  Time Computing = 0;
};

} // namespace

std::vector<Advice> adviseOnCode(Results &Found) {
  const CodeAdviser Adviser(Found);
  std::vector<Advice> Out;
  Adviser.addUnoptimised(Out);
  Adviser.addScalarLoops(Out);
  return Out;
}

} // namespace instr
