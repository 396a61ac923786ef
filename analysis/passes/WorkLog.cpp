#include "analysis/passes/WorkLog.h"

#include <cmath>

namespace instr {

namespace {

uint64_t splitKey(uint32_t LastCall, uint32_t Path) {
  return uint64_t{LastCall} << 32 | Path;
}

/// The spans and samples that have one key.
struct SpanSamples {
  std::map<uint32_t, Time> Weights;
  double Sampled = 0, Count = 0, Spent = 0;

  /// The time in which the thread was blocked, as on a pipe or for a child. It
  /// is 0 if chance may explain why the samples fall short.
  double unsampled(double MeanWeight) const {
    const double Chance = 3 * std::sqrt(Count + 1) * MeanWeight;
    return Sampled + Chance < Spent ? Spent - Sampled : 0;
  }
};

void findSplits(const LocationLog &Log, RankWork &Rank, LocationWork &Into) {
  Log.Spans.forEach([&](const Span &Each) {
    if (Each.Sampled != NoRegion && Each.SampledPath != Each.Path)
      Rank.Paths[Each.Path].IsSplit = true;
  });
  std::map<uint64_t, SpanSamples> ByKey;
  uint32_t LastCall = 0;
  Log.Spans.forEach([&](const Span &Each) {
    if (Rank.Paths[Each.Path].IsCall)
      LastCall = Each.Path;
    if (!Rank.Paths[Each.Path].IsSplit || Each.Region == Span::Resting)
      return;
    SpanSamples &Own = ByKey[splitKey(LastCall, Each.Path)];
    if (Each.Sampled == NoRegion) {
      Own.Spent += static_cast<double>(Each.Length);
      return;
    }
    SpanSamples &All = ByKey[splitKey(None, Each.Path)];
    for (SpanSamples *Of : {&Own, &All}) {
      Of->Weights[Each.SampledPath] += Each.Length;
      Of->Sampled += static_cast<double>(Each.Length);
      ++Of->Count;
    }
  });
  // The keys for any call come last, and collect the others' unsampled time.
  for (auto &[Key, Of] : ByKey) {
    const auto Path = static_cast<uint32_t>(Key);
    const auto Any = ByKey.find(splitKey(None, Path));
    if (Any == ByKey.end())
      continue;
    SpanSamples &All = Any->second;
    const double Blocked =
        &Of == &All ? 0 : Of.unsampled(All.Sampled / All.Count);
    if (Blocked > 0)
      for (SpanSamples *Each : {&Of, &All})
        Each->Weights[Path] += static_cast<Time>(Blocked);
    double Sum = 0;
    for (const auto &[Sampled, Weight] : Of.Weights)
      Sum += static_cast<double>(Weight);
    if (Sum == 0)
      continue;
    Into.SplitOf[Key] = Into.Splits.size();
    Split &New = Into.Splits.emplace_back();
    for (const auto &[Sampled, Weight] : Of.Weights)
      New.emplace_back(Sampled, static_cast<double>(Weight) / Sum);
  }
}

void sumByPath(const LocationLog &Log, const Selection &Only, uint32_t Thread,
               RankWork &Rank) {
  LocationWork &Own = Rank.Locations[Thread];
  std::vector<Time> ByStretch(Rank.resting() + 1 + Own.Splits.size());
  WorkReader(Log, Rank, Thread)
      .readUntil(Only.To, [&](uint32_t Stretch, Time From, Time To) {
        ByStretch[Stretch] += To - std::clamp(Only.From, From, To);
      });
  for (uint32_t Stretch = Rank.resting() + 1; Stretch < ByStretch.size();
       ++Stretch)
    Rank.forEachPath(Thread, Stretch, [&](uint32_t Path, double Share) {
      ByStretch[Path] +=
          static_cast<Time>(Share * static_cast<double>(ByStretch[Stretch]));
    });
  for (uint32_t Path = 0; Path <= Rank.resting(); ++Path)
    if (ByStretch[Path])
      Own.Totals.emplace_back(Path, ByStretch[Path]);
}

} // namespace

uint32_t RankWork::stretchOf(uint32_t Thread, uint32_t LastCall,
                             uint32_t Path) const {
  if (!Paths[Path].IsSplit)
    return Path;
  const auto &SplitOf = Locations[Thread].SplitOf;
  auto Found = SplitOf.find(splitKey(LastCall, Path));
  if (Found == SplitOf.end())
    Found = SplitOf.find(splitKey(None, Path));
  return Found == SplitOf.end() ? Path : resting() + 1 + Found->second;
}

bool WorkReader::nextSpan() {
  for (; In.peek(); In.pop()) {
    const Span Each = *In.peek();
    if (Rank.Paths[Each.Path].IsCall)
      LastCall = Each.Path;
    if (Each.Sampled != NoRegion || !Each.Length)
      continue;
    In.pop();
    SpanEnd += Each.Length;
    Stretch = Each.Region == Span::Resting
                  ? Rank.resting()
                  : Rank.stretchOf(Thread, LastCall, Each.Path);
    return true;
  }
  return false;
}

Results::Finisher WorkLog::plan(Results &Found, WorkLog &Into) {
  Found.want<DependencyGraph>();
  return [&] {
    for (const RankGraph &Of : Found.get<DependencyGraph>().Ranks) {
      RankWork &Rank = Into.Ranks.emplace_back();
      for (const PathNode &N : Of.Paths)
        Rank.Paths.push_back(
            {N.Site != NoSite &&
             Found.T.regionOf(N.Site).Paradigm != abi::Paradigm::User});
      Rank.Locations.resize(Of.Activity.size());
      for (uint32_t Thread = 0; Thread < Of.Activity.size(); ++Thread) {
        findSplits(Of.Activity[Thread], Rank, Rank.Locations[Thread]);
        sumByPath(Of.Activity[Thread], Found.Kept, Thread, Rank);
      }
    }
  };
}

} // namespace instr
