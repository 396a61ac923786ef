// Rates, which need a PMU on a real run, on a constructed trace.
#include "analysis/render/Render.h"
#include "analysis/views/Views.h"
#include "test/unit/TraceBuilder.h"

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
  Survey Run;
  const std::string Csv = renderCsv(countersView(B.write(), {}, Run));
  EXPECT_NE(Csv.find("total_PAPI_L2_DCM,ipc,l1_miss_rate"), std::string::npos)
      << Csv;
  EXPECT_NE(Csv.find(",1,1,1.5,0.25"), std::string::npos) << Csv;
}

} // namespace instr
