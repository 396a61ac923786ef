#include "analysis/views/CounterRates.h"

#include "analysis/base/Format.h"

#include <strings.h>

namespace instr {

CounterRates::CounterRates(const std::vector<std::string> &Names) {
  struct Rate {
    const char *Key, *Title, *Above, *Below;
  };
  constexpr Rate Known[] = {
      {"ipc", "IPC", "PAPI_TOT_INS", "PAPI_TOT_CYC"},
      {"ipc", "IPC", "perf::INSTRUCTIONS", "perf::CYCLES"},
      {"ipc", "IPC", "perf::INSTRUCTIONS", "perf::CPU-CYCLES"},
      {"l1_miss_rate", "L1 misses", "PAPI_L1_DCM", "PAPI_L1_DCA"},
      {"l1_miss_rate", "L1 misses", "PAPI_L1_TCM", "PAPI_L1_TCA"},
      {"l2_miss_rate", "L2 misses", "PAPI_L2_DCM", "PAPI_L2_DCA"},
      {"l2_miss_rate", "L2 misses", "PAPI_L2_TCM", "PAPI_L2_TCA"},
      {"l3_miss_rate", "L3 misses", "PAPI_L3_DCM", "PAPI_L3_DCA"},
      {"l3_miss_rate", "L3 misses", "PAPI_L3_TCM", "PAPI_L3_TCA"},
      {"cache_miss_rate", "cache misses", "perf::CACHE-MISSES",
       "perf::CACHE-REFERENCES"},
      {"branch_miss_rate", "branch misses", "PAPI_BR_MSP", "PAPI_BR_CN"},
      {"branch_miss_rate", "branch misses", "PAPI_BR_MSP", "PAPI_BR_INS"},
      {"branch_miss_rate", "branch misses", "perf::BRANCH-MISSES",
       "perf::BRANCHES"},
      {"l1_mpki", "L1 MPKI", "PAPI_L1_DCM", "PAPI_TOT_INS"},
      {"l1_mpki", "L1 MPKI", "PAPI_L1_TCM", "PAPI_TOT_INS"},
      {"l2_mpki", "L2 MPKI", "PAPI_L2_DCM", "PAPI_TOT_INS"},
      {"l2_mpki", "L2 MPKI", "PAPI_L2_TCM", "PAPI_TOT_INS"},
      {"l3_mpki", "L3 MPKI", "PAPI_L3_DCM", "PAPI_TOT_INS"},
      {"l3_mpki", "L3 MPKI", "PAPI_L3_TCM", "PAPI_TOT_INS"},
      {"cache_mpki", "cache MPKI", "perf::CACHE-MISSES", "perf::INSTRUCTIONS"}};
  const auto Find = [&](const char *Name) -> size_t {
    return std::ranges::find_if(Names,
                                [&](const std::string &Own) {
                                  return strcasecmp(Own.c_str(), Name) == 0;
                                }) -
           Names.begin();
  };
  for (const Rate &R : Known) {
    const std::string_view Key = R.Key;
    if (Find(R.Above) < Names.size() && Find(R.Below) < Names.size() &&
        (Rates.empty() || Rates.back().As.Key != Key))
      Rates.push_back(
          {{R.Key, R.Title, Key.ends_with("_rate") ? Unit::Share : Unit::Ratio},
           Find(R.Above),
           Find(R.Below),
           Key.ends_with("_mpki") ? 1000. : 1.});
  }
}

void CounterRates::addColumns(Table &To) const {
  for (const Quotient &Rate : Rates)
    To.Columns.push_back(Rate.As);
}

void CounterRates::addCells(Row &To, const Counts &Of) const {
  for (const Quotient &Rate : Rates)
    To.Cells.push_back(
        std::max(Rate.Above, Rate.Below) < Of.size() && Of[Rate.Below]
            ? Cell(Rate.Factor * shareOf(Of[Rate.Above], Of[Rate.Below]))
            : Cell());
}

std::map<RegionRef, CounterTotals> countsByRegion(const CounterProfile &P) {
  std::map<RegionRef, CounterTotals> Sums;
  for (const auto &[Key, Of] : P.Regions)
    Sums[std::get<0>(Key)].add(Of);
  return Sums;
}

} // namespace instr
