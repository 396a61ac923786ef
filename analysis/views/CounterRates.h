// Instructions per cycle and the rates of misses, from PAPI's counts.
#ifndef INSTR_ANALYSIS_VIEWS_COUNTERRATES_H
#define INSTR_ANALYSIS_VIEWS_COUNTERRATES_H

#include "analysis/store/CounterProfile.h"
#include "analysis/views/Report.h"

namespace instr {

/// The rates whose inputs are among a run's counters.
class CounterRates {
public:
  explicit CounterRates(const std::vector<std::string> &Names);
  void addColumns(Table &To) const;
  void addCells(Row &To, const Counts &Of) const;

private:
  struct Quotient {
    Column As;
    size_t Above, Below;
    double Factor;
  };
  std::vector<Quotient> Rates;
};

inline bool hasCounts(const Trace &T) {
  return std::ranges::any_of(
      T.Processes, [](const Process &P) { return !P.Counters.empty(); });
}
std::map<RegionRef, CounterTotals> countsByRegion(const CounterProfile &P);

} // namespace instr

#endif
