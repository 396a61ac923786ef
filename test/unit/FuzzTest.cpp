// Replays the fuzzers' seeds, a fixed series of changes to them, and the inputs
// that have found bugs. scripts/fuzz runs the fuzzers themselves.
#include "driver/support/System.h"
#include "test/fuzz/Targets.h"

#include <algorithm>
#include <gtest/gtest.h>

namespace instr::fuzz {

namespace {

void replayChanges(const Target &Of, unsigned Rounds) {
  std::mt19937 Random(1);
  unsigned Sound = 0, Runs = 0;
  for (const std::string &Seed : Of.Seeds(INSTR_TESTS_FOLDER)) {
    ASSERT_TRUE(Of.Run(Seed));
    for (unsigned Round = 0; Round < Rounds; ++Round, ++Runs) {
      std::string Input = Seed;
      for (unsigned Changes = 1 + Round % 4; Changes--;)
        Of.Mutate(Input, Random);
      Sound += Of.Run(Input);
    }
  }
  // Else the changes would test only the first check, or none.
  EXPECT_GT(Sound, Runs / 10);
  EXPECT_LT(Sound, Runs - Runs / 10);
}

TEST(Fuzz, ChangedTraces) { replayChanges(TraceTarget, 60); }
TEST(Fuzz, ChangedPacks) { replayChanges(PackTarget, 30); }
TEST(Fuzz, ChangedFilters) { replayChanges(FilterTarget, 300); }

TEST(Fuzz, EarlierFindings) {
  for (const auto &Entry :
       std::filesystem::directory_iterator(INSTR_TESTS_FOLDER "/fuzz/Inputs")) {
    const auto *Of = std::ranges::find_if(AllTargets, [&](const Target *Each) {
      return Entry.path().filename().string().starts_with(Each->Name);
    });
    ASSERT_NE(Of, std::end(AllTargets)) << Entry;
    EXPECT_NO_THROW((*Of)->Run(readFile(Entry).value_or(""))) << Entry;
  }
}

} // namespace

} // namespace instr::fuzz
