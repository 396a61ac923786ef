// What machine code and source say about loops, for code that the test machines cannot run.
#include "analysis/import/symbols/FunctionCode.h"
#include "analysis/views/LoopDirectives.h"
#include "test/unit/TraceBuilder.h"
#include "test/unit/ViewRows.h"

#include <gtest/gtest.h>

namespace instr {

namespace {

struct KnownInstruction {
  const char *Text;
  std::vector<uint8_t> Bytes;
  Arithmetic Does;
  bool AccessesMemory = false;
};

void expectDecoded(auto Decode, const std::vector<KnownInstruction> &Cases) {
  for (const KnownInstruction &Each : Cases) {
    const std::vector<Instruction> Code = Decode(Each.Bytes, 0x1000);
    ASSERT_EQ(Code.size(), 1U) << Each.Text;
    EXPECT_EQ(Code[0].Does, Each.Does) << Each.Text;
    EXPECT_EQ(Code[0].AccessesMemory, Each.AccessesMemory) << Each.Text;
  }
}

using Extents = std::map<uint32_t, uint32_t>;

} // namespace

TEST(Mix, ClassifiesX86) {
  expectDecoded(
      decodeX86,
      {
          {"addsd (%rax), %xmm0",
           {0xf2, 0x0f, 0x58, 0x00},
           Arithmetic::Scalar,
           true},
          {"minsd %xmm1, %xmm0", {0xf2, 0x0f, 0x5d, 0xc1}, Arithmetic::Scalar},
          {"cvttsd2si %xmm0, %eax",
           {0xf2, 0x0f, 0x2c, 0xc0},
           Arithmetic::Scalar},
          {"fmul %st(1), %st", {0xd8, 0xc9}, Arithmetic::Scalar},
          {"vaddsh %xmm2, %xmm1, %xmm0",
           {0x62, 0xf5, 0x76, 0x08, 0x58, 0xc2},
           Arithmetic::Scalar},
          {"pminsd %xmm1, %xmm0",
           {0x66, 0x0f, 0x38, 0x39, 0xc1},
           Arithmetic::Vector128},
          {"vaddps %ymm2, %ymm1, %ymm0",
           {0xc5, 0xf4, 0x58, 0xc2},
           Arithmetic::Vector256},
          {"vfmadd231pd (%rax){1to8}, %zmm1, %zmm0{%k1}",
           {0x62, 0xf2, 0xf5, 0x59, 0xb8, 0x00},
           Arithmetic::Vector512,
           true},
          {"vrcp14pd %zmm1, %zmm0",
           {0x62, 0xf2, 0xfd, 0x48, 0x4c, 0xc1},
           Arithmetic::Vector512},
          {"vgatherdpd (%rax,%ymm1,8), %zmm0{%k1}",
           {0x62, 0xf2, 0xfd, 0x49, 0x92, 0x04, 0xc8},
           Arithmetic::Nothing,
           true},
          {"xorpd %xmm0, %xmm0", {0x66, 0x0f, 0x57, 0xc0}, Arithmetic::Nothing},
          {"unpcklpd %xmm1, %xmm0",
           {0x66, 0x0f, 0x14, 0xc1},
           Arithmetic::Nothing},
          {"lea 8(%rbx), %rax", {0x48, 0x8d, 0x43, 0x08}, Arithmetic::Nothing},
          {"nopl (%rax)", {0x0f, 0x1f, 0x00}, Arithmetic::Nothing},
          {"rep movsb", {0xf3, 0xa4}, Arithmetic::Nothing, true},
      });
}

TEST(Mix, ClassifiesAArch64) {
  expectDecoded(
      decodeAArch64,
      {
          {"fmadd d0, d1, d2, d3",
           {0x20, 0x0c, 0x42, 0x1f},
           Arithmetic::Scalar},
          {"fsqrt d0, d1", {0x20, 0xc0, 0x61, 0x1e}, Arithmetic::Scalar},
          {"scvtf d0, w1", {0x20, 0x00, 0x62, 0x1e}, Arithmetic::Scalar},
          {"fmov d0, x1", {0x20, 0x00, 0x67, 0x9e}, Arithmetic::Nothing},
          {"fneg d0, d1", {0x20, 0x40, 0x61, 0x1e}, Arithmetic::Nothing},
          {"fmla v0.2d, v1.2d, v2.2d",
           {0x20, 0xcc, 0x62, 0x4e},
           Arithmetic::Vector128},
          {"mov v0.16b, v1.16b", {0x20, 0x1c, 0xa1, 0x4e}, Arithmetic::Nothing},
          {"zip1 v0.2d, v1.2d, v2.2d",
           {0x20, 0x38, 0xc2, 0x4e},
           Arithmetic::Nothing},
          {"fmla z0.d, p0/m, z1.d, z2.d",
           {0x20, 0x00, 0xe2, 0x65},
           Arithmetic::Scalable},
          {"add z0.s, z1.s, z2.s",
           {0x20, 0x00, 0xa2, 0x04},
           Arithmetic::Scalable},
          {"whilelo p0.d, x0, x1",
           {0x00, 0x1c, 0xe1, 0x25},
           Arithmetic::Nothing},
          {"ld1d z0.d, p0/z, [x0]",
           {0x00, 0xa0, 0xe0, 0xa5},
           Arithmetic::Nothing,
           true},
          {"stp q0, q1, [x0]",
           {0x00, 0x04, 0x00, 0xad},
           Arithmetic::Nothing,
           true},
          {"madd x0, x1, x2, x3",
           {0x20, 0x0c, 0x02, 0x9b},
           Arithmetic::Nothing},
      });
}

TEST(Mix, ASampleStandsForTheInstructionBefore) {
  // divsd (%rdi), %xmm0; add $8, %rdi; cmp %rsi, %rdi; jne to the start; ret
  const std::vector<uint8_t> Bytes{0xf2, 0x0f, 0x5e, 0x07, 0x48, 0x83, 0xc7,
                                   0x08, 0x48, 0x39, 0xf7, 0x75, 0xf3, 0xc3};
  const FunctionCode Code(decodeX86(Bytes, 100));
  EXPECT_EQ(Code.sampledAt(100).Does, Arithmetic::Nothing);
  EXPECT_EQ(Code.sampledAt(104).Does, Arithmetic::Scalar);
  EXPECT_TRUE(Code.sampledAt(104).WalksArray);
  EXPECT_EQ(Code.sampledAt(104).LoopTest, 111U);
  EXPECT_EQ(Code.sampledAt(105).Does, Arithmetic::Unknown);
  EXPECT_EQ(Code.sampledAt(113).LoopTest, 0U);
  EXPECT_EQ(Code.sampledAt(99).Does, Arithmetic::Unknown);
}

TEST(Mix, AnyBytesAreSafeToRead) {
  uint32_t State = 1;
  for (int Round = 0; Round < 300; ++Round) {
    std::vector<uint8_t> Bytes(Round);
    for (uint8_t &Each : Bytes)
      Each = (State = State * 1664525 + 1013904223) >> 24;
    for (const auto Decode : {decodeX86, decodeAArch64})
      EXPECT_EQ(FunctionCode(Decode(Bytes, 8)).sampledAt(Round + 30).Does,
                Arithmetic::Unknown);
  }
}

TEST(Mix, HasTheCountersRates) {
  TraceBuilder B;
  ProcessBuilder &P = B.process();
  P.define(abi::CountersDef{"PAPI_TOT_INS,PAPI_TOT_CYC,PAPI_L3_TCM"});
  P.define(abi::LocationDef{1, 0, 0x1000});
  const uint32_t Function = P.region("f");
  P.thread()
      .enter(0, Function)
      .event(5, abi::EventKind::Stack, {0, 1})
      .event(5, abi::EventKind::Sample, {0, 100})
      .event(10, abi::EventKind::Counts, {3000, 2000, 12})
      .exit(10);
  P.exit(20);
  Trace T = B.write();
  T.Points[T.Processes[0].Points[1]].Scopes[0].Site =
      T.Processes[0].Sites[Function];
  EXPECT_EQ(rowsOf(T, "mix", {"name", "scalar", "ipc", "l3_mpki"}),
            Lines{"f - 1.5 4"});
}

TEST(LoopDirectives, EndWithTheirStatementInC) {
  EXPECT_EQ(
      findLoopDirectives({"#pragma omp parallel for \\", "    private(x)",
                          "for (i = 0; i < n; ++i) { // }",
                          "  puts(\"\\\"}\"); c = '}'; /* }", "  } */ }",
                          "after();", "  # pragma omp for simd", "for (;;)",
                          "  if (a) f();", "  else", "    g();", "after();",
                          "// #pragma omp for", "for (;;);"}),
      (Extents{{1, 5}, {7, 11}}));
}

TEST(LoopDirectives, EndWithTheirLoopInFortran) {
  EXPECT_EQ(findLoopDirectives({"!$OMP DO PRIVATE(j)", "outer: DO k = 1, n",
                                "  do while (a(1) < 2)",
                                "    dot = max(a, b) ! end do", "  enddo",
                                "END DO outer", "x = 1", "C$OMP PARALLEL DO",
                                "      DO 10 J = 1, N", "      DO 10 I = 1, N",
                                "   10 A(I, J) = 0", "      X = 1"}),
            (Extents{{1, 6}, {8, 11}}));
}

} // namespace instr
