#include "analysis/import/native/PackTimes.h"

#include <cmath>
#include <utility>

namespace instr {

namespace {

/// The step, in quarters of a tick, that saves most bits on a sample.
uint64_t findStep(std::span<const TimeInContext> All) {
  constexpr size_t Sample = 512, MostMisses = 32;
  constexpr double BitsOfAMiss = 16;
  if (All.size() > Sample)
    All = All.subspan((All.size() - Sample) / 2, Sample);
  uint64_t Best = 4;
  double MostSaved = 0;
  for (unsigned Quarters = 8; Quarters <= 256; ++Quarters) {
    SteppedClock Clock(Quarters);
    unsigned Hits = 0, Misses = 0;
    for (size_t I = 0; I < All.size() && Misses <= MostMisses; ++I) {
      const uint64_t Ticks = All[I].Ticks;
      if (Clock.follow(Ticks).Remainder)
        ++Misses;
      else
        Hits += Ticks != 0;
    }
    const double Saved =
        Hits * std::log2(Quarters / 4.0) - Misses * BitsOfAMiss;
    if (Saved > MostSaved && Misses <= MostMisses) {
      MostSaved = Saved;
      Best = Quarters;
    }
  }
  return Best;
}

/// The magnitudes of one context's times.
struct MagnitudeRun {
  std::string Magnitudes;
  uint64_t Sum = 0, Start = 0;
};

/// Puts the runs one behind the other, and notes their starts. Short ones share
/// a part, and so their codes, with those whose times are most alike.
std::vector<std::string> layOutRuns(std::vector<MagnitudeRun> &Runs) {
  constexpr size_t LeastPart = 1024;
  std::vector<std::pair<uint64_t, size_t>> ByMean;
  ByMean.reserve(Runs.size());
  for (size_t I = 0; I < Runs.size(); ++I)
    ByMean.emplace_back(16 * Runs[I].Sum / Runs[I].Magnitudes.size(), I);
  std::sort(ByMean.begin(), ByMean.end());
  std::vector<std::string> Parts;
  uint64_t Size = 0;
  for (const auto &[Mean, Index] : ByMean) {
    if (Parts.empty() || Parts.back().size() >= LeastPart)
      Parts.emplace_back();
    Parts.back() += Runs[Index].Magnitudes;
    Runs[Index].Start = Size;
    Size += Runs[Index].Magnitudes.size();
  }
  return Parts;
}

} // namespace

void putTimes(std::span<const TimeInContext> All,
              std::vector<std::string> &Parts) {
  std::string Remainders, Starts, LowBytes;
  const uint64_t Quarters = findStep(All);
  putNumber(Remainders, Quarters);
  SteppedClock Clock(Quarters);
  // In the order of their first times, and by context counted from 1.
  std::vector<MagnitudeRun> Runs;
  std::vector<uint16_t> RunOf(1 << ContextBits);
  uint64_t Exact = 0, Bits = 0;
  unsigned BitCount = 0;
  for (const auto &[Ticks, Context] : All) {
    const auto [Steps, Remainder] = Clock.follow(Ticks);
    if (Remainder) {
      putNumber(Remainders, std::exchange(Exact, 0));
      putNumber(Remainders, abi::zigzag(Remainder));
    } else {
      ++Exact;
    }

    // A magnitude is a small floating-point number, with the four highest bits.
    const unsigned Shift = 60 - __builtin_clzll(Steps | 8);
    const uint8_t Magnitude = 8 * uint64_t{Shift} + (Steps >> Shift);
    if (!RunOf[Context]) {
      Runs.emplace_back();
      RunOf[Context] = Runs.size();
    }
    MagnitudeRun &Run = Runs[RunOf[Context] - 1];
    Run.Magnitudes.push_back(static_cast<char>(Magnitude));
    Run.Sum += Magnitude;

    Bits |= (Steps & ((uint64_t{1} << Shift) - 1)) << BitCount;
    for (BitCount += Shift; BitCount >= 8; BitCount -= 8, Bits >>= 8)
      LowBytes.push_back(static_cast<char>(Bits));
  }
  putNumber(Remainders, Exact);
  if (BitCount)
    LowBytes.push_back(static_cast<char>(Bits));

  const std::vector<std::string> Magnitudes = layOutRuns(Runs);
  for (const MagnitudeRun &Run : Runs)
    putNumber(Starts, Run.Start);
  for (const std::string *Column : {&Remainders, &Starts, &LowBytes})
    putText(Parts.emplace_back(), *Column);
  Parts.insert(Parts.end(), Magnitudes.begin(), Magnitudes.end());
}

} // namespace instr
