// Rates, which need a PMU on a real run, on a constructed trace.
#include "test/unit/TraceBuilder.h"
#include "test/unit/ViewRows.h"

#include <gtest/gtest.h>

namespace instr {

TEST(Counters, RatesAppearWithTheirInputs) {
  TraceBuilder B;
  ProcessBuilder &P = B.process();
  P.define(abi::CountersDef{
      "PAPI_TOT_INS,PAPI_TOT_CYC,PAPI_L1_DCM,PAPI_L1_DCA,PAPI_L2_DCM"});
  P.thread()
      .enter(0, P.region("f"))
      .event(10, abi::EventKind::Counts, {300, 200, 10, 40, 1})
      .exit(10);
  P.exit(20);
  EXPECT_EQ(rowsOf(B.write(), "counters",
                   {"total_PAPI_L2_DCM", "ipc", "l1_miss_rate"}),
            Lines{"1 1.5 0.25"});
}

} // namespace instr
