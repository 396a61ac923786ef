// Names and numbers as reports show them.
#include "analysis/base/Format.h"
#include "analysis/model/Names.h"
#include "driver/support/Arguments.h"

#include <gtest/gtest.h>

using namespace instr;

namespace {

TEST(Format, ChoosesUnitsAfterRounding) {
  EXPECT_EQ(formatSeconds(12e-9), "12 ns");
  EXPECT_EQ(formatSeconds(0.0009996), "1.00 ms");
  EXPECT_EQ(formatSeconds(0.09999), "100 ms");
  EXPECT_EQ(formatSeconds(7200), "7200 s");
  EXPECT_EQ(formatBytes(1536), "1.50 KiB");
  EXPECT_EQ(formatCount(1234567), "1,234,567");
  EXPECT_EQ(formatCount(123), "123");
}

TEST(Names, KnowRuntimesWithAnyVersion) {
  for (const char *Path :
       {"/lib64/ld-linux-x86-64.so.2", "/lib/ld-2.28.so", "libc-2.28.so",
        "libflang_rt.runtime.so.22", "libmpi_usempif08.so.40",
        "mca_io_ompio.so", "libgfortran-040039e1.so.5.0.0",
        "libtcmalloc_minimal.so.4"})
    EXPECT_TRUE(isRuntimeLibrary(Path)) << Path;
  for (const char *Path : {"libcblas.so", "libm-solver.so", "/usr/bin/ld"})
    EXPECT_FALSE(isRuntimeLibrary(Path)) << Path;
}

TEST(Format, ShortensTheLeastTellingPartsFirst) {
  const std::string Name =
      "void ns::solve<std::vector<std::pair<int, long> > >(Grid&, double)";
  EXPECT_EQ(shortenName(Name, 99), Name);
  EXPECT_EQ(shortenName(Name, 50),
            "void ns::solve<std::vector<...> >(Grid&, double)");
  EXPECT_EQ(shortenName(Name, 30), "ns::solve<...>(Grid&, double)");
  EXPECT_EQ(shortenName(Name, 20), "ns::solve<...>(...)");
  EXPECT_EQ(shortenName("Matrix<double, 3, 3>::operator<<(int)", 30),
            "Matrix<...>::operator<<(int)");
  EXPECT_EQ(shortenName("LAMMPS_NS::PairLJCut::compute(int, int)", 30),
            "...PairLJCut::compute(...)");
  for (size_t Width = 4; Width < 70; ++Width) {
    EXPECT_LE(widthOf(shortenName(Name, Width)), Width);
    const std::string Greek = shortenName("αβγδεζηθικλμνξοπ", Width);
    EXPECT_EQ(printable(Greek), Greek);
  }
}

TEST(Format, MeasuresTextInColumns) {
  EXPECT_EQ(widthOf("größe"), 5U);
  EXPECT_EQ(widthOf("計算"), 4U);
  EXPECT_EQ(widthOf("e\u0301"), 1U);
  EXPECT_EQ(shortenText("計算する関数の名前", 11), "計...の名前");
  for (const std::string Text : {"計算する関数の名前", "a計b算c計d算e計f算",
                                 "e\u0301e\u0301計e\u0301e\u0301計算e\u0301"})
    for (size_t Width = 4; Width < widthOf(Text); ++Width) {
      const std::string Short = shortenText(Text, Width);
      EXPECT_LE(widthOf(Short), Width);
      EXPECT_GE(widthOf(Short) + 1, Width);
      EXPECT_EQ(printable(Short), Short);
      EXPECT_EQ(Short.find(".\u0301"), std::string::npos);
    }
}

TEST(Format, EscapesWhatCouldSteerATerminal) {
  EXPECT_EQ(printable("a\x1b[0m\né\xc2\x9b\xff\xe2\x82"),
            "a\\x1b[0m\\x0aé\\xc2\\x9b\\xff\\xe2\\x82");
}

TEST(Names, AreThoseOfTheSource) {
  EXPECT_EQ(demangle("_ZN2ns1fEi"), "ns::f(int)");
  EXPECT_EQ(demangle("f"), "f");
  EXPECT_EQ(demangle("_Zbroken"), "_Zbroken");
  EXPECT_EQ(demangle("_QMsolverFstepPinner"), "solver::step::inner");
  EXPECT_EQ(demangle("__solver_MOD_step"), "solver::step");
  EXPECT_EQ(plainApiName("__cudaLaunchKernel_ptsz"), "cudaLaunchKernel");
  EXPECT_EQ(quoteForShell({"a", "", "it's $x"}), R"(a '' 'it'\''s $x')");
}

TEST(Arguments, TakeQuantitiesAsPeopleTypeThem) {
  EXPECT_EQ(parseSize("1.5 GiB"), uint64_t{3} << 29);
  EXPECT_EQ(parseSize("500m"), uint64_t{500} << 20);
  EXPECT_EQ(parseTime("1.5"), 1500000000U);
  EXPECT_EQ(parseTime("20ms"), 20000000U);
  for (const char *Wrong :
       {"", "-1", "1,5", "nan", "inf", "1e30", "3 parsecs"}) {
    EXPECT_THROW(parseSize(Wrong), UsageError) << Wrong;
    EXPECT_THROW(parseTime(Wrong), UsageError) << Wrong;
  }
}

} // namespace
