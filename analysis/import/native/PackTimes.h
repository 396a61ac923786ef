// The times of a pack's records, which are most of its size. A time becomes a
// number of the clock's steps, and that a byte for its magnitude and some low
// bits, which are noise. The magnitudes are sorted by their context, so that
// zstd finds codes that suit each. docs/trace-format.md is the specification.
#ifndef INSTR_ANALYSIS_IMPORT_NATIVE_PACKTIMES_H
#define INSTR_ANALYSIS_IMPORT_NATIVE_PACKTIMES_H

#include "abi/Events.h"
#include "analysis/import/native/PackSections.h"

#include <algorithm>

namespace instr {

/// A context is a hash, of this many bits, of where a time was spent.
inline constexpr unsigned ContextBits = 13;

struct TimeInContext {
  uint64_t Ticks;
  unsigned Context;
};

/// Appends the columns of the times, in parts that want codes of their own.
void putTimes(std::span<const TimeInContext> All,
              std::vector<std::string> &Parts);

/// A clock that advances by several ticks at once, as AMD's does every 10 ns.
/// Its step is in quarters of a tick, since it is 24.5 ticks at 2.45 GHz.
class SteppedClock {
public:
  explicit SteppedClock(uint64_t Quarters) : Quarters(Quarters) {}
  /// Advances it, and returns by how many ticks.
  uint64_t advance(uint64_t Steps) {
    const uint64_t Sum = Steps * Quarters + Fraction;
    Fraction = Sum % 4;
    return Sum / 4;
  }
  /// The real clock has advanced by that many more, so its fraction differs.
  void correct(int64_t Remainder) { Fraction = Remainder > 0 ? 0 : 3; }

  struct Interval {
    uint64_t Steps;
    int64_t Remainder;
  };
  /// Advances it by the nearest number of steps that has a magnitude, and
  /// corrects it.
  Interval follow(uint64_t Ticks) {
    const uint64_t Steps =
        std::min<uint64_t>((4 * Ticks + Quarters / 2) / Quarters, UINT32_MAX);
    const auto Remainder = static_cast<int64_t>(Ticks - advance(Steps));
    if (Remainder)
      correct(Remainder);
    return {Steps, Remainder};
  }

private:
  uint64_t Quarters, Fraction = 0;
};

/// Gives the times back in order. Damaged columns give any times.
class TimeReader {
public:
  /// Takes all that is left of the section.
  explicit TimeReader(SectionReader &In)
      : Remainders(In.text()), Starts(In.text()), LowBytes(In.text()),
        Magnitudes(In.rest()), Clock(Remainders.number()),
        Exact(Remainders.number()) {}

  [[gnu::always_inline]] uint64_t next(unsigned Context) {
    uint32_t &Place = Places[Context];
    if (!Place) [[unlikely]]
      Place = Starts.number();
    if (Place >= Magnitudes.size()) [[unlikely]] {
      Overran = true;
      return 0;
    }
    uint64_t Steps = static_cast<uint8_t>(Magnitudes[Place++]);
    if (Steps >= 16) {
      const unsigned Shift = Steps / 8 - 1;
      Steps = (8 + Steps % 8) << Shift | takeLowBits(Shift);
    }
    uint64_t Ticks = Clock.advance(Steps);
    if (!Exact--) [[unlikely]] {
      const int64_t Remainder = abi::unzigzag(Remainders.number());
      Ticks += Remainder;
      Clock.correct(Remainder);
      Exact = Remainders.number();
    }
    return Ticks;
  }
  bool tookAll() const {
    return !Overran && !Exact && Remainders.tookAll() && Starts.tookAll() &&
           LowBytes.tookAll();
  }

private:
  [[gnu::always_inline]] uint64_t takeLowBits(unsigned Count) {
    for (; BitCount < Count; BitCount += 8)
      Bits |= uint64_t{LowBytes.byte()} << BitCount;
    const uint64_t Taken = Bits & ((uint64_t{1} << Count) - 1);
    Bits >>= Count;
    BitCount -= Count;
    return Taken;
  }

  SectionReader Remainders, Starts, LowBytes;
  std::string_view Magnitudes;
  SteppedClock Clock;
  /// How many times come before the next that has a remainder.
  uint64_t Exact;
  /// Read from `LowBytes`, and not taken yet.
  uint64_t Bits = 0;
  unsigned BitCount = 0;
  /// By context: where its next magnitude is, or 0 if it has not occurred.
  std::vector<uint32_t> Places = std::vector<uint32_t>(1 << ContextBits);
  bool Overran = false;
};

} // namespace instr

#endif
