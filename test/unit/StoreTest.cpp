// How often the events are read, and when the cache is used.
#include "analysis/passes/Diagnosis.h"
#include "analysis/render/Html.h"
#include "analysis/render/Render.h"
#include "driver/support/System.h"
#include "test/unit/TraceBuilder.h"

#include <fcntl.h>
#include <gtest/gtest.h>

namespace instr {

namespace {

namespace fs = std::filesystem;

/// Two ranks, of which one waits for the other's messages.
void addMessages(TraceBuilder &B, Time Count) {
  for (uint32_t Rank = 0; Rank < 2; ++Rank) {
    ProcessBuilder &P = B.process();
    P.rank(Rank, 2);
    const uint32_t Work = P.region("work"),
                   Call = P.region(Rank ? "MPI_Recv" : "MPI_Send",
                                   abi::Paradigm::Mpi, abi::Role::PointToPoint);
    ThreadBuilder &Main = P.thread();
    for (Time Now = 0; Now < 1000 * Count; Now += 1000)
      Main.call(Now, Now + (Rank ? 100 : 900), Work)
          .enter(Now + (Rank ? 100 : 900), Call)
          .event(Now + 950,
                 Rank ? abi::EventKind::Receive : abi::EventKind::Send,
                 {1, 1 - Rank, 0, 8})
          .exit(Now + 1000);
    P.exit(1000 * Count);
  }
}

TEST(Passes, EachViewTakesOneAndThePageTwo) {
  TraceBuilder B;
  addMessages(B, 10);
  const Trace T = B.write();
  Coverage Run;
  for (const View &V : allViews()) {
    Results Found(T, {});
    buildReport(V, Found, {}, Run);
    EXPECT_LE(Found.Passes, 1U) << V.Name;
    EXPECT_EQ(Run.Events, 100U) << V.Name;
  }
  Results Found(T, {});
  renderHtml(Found, {}, allViews()[0], Run);
  EXPECT_EQ(Found.Passes, 2U);
}

struct CachedTrace : testing::Test {
  CachedTrace() {
    addMessages(B, 50000);
    B.write();
  }
  /// The summary, and how often it has read the events.
  std::pair<std::string, unsigned> summary(const Selection &Only = {}) const {
    const Trace T = openTrace(B.Folder);
    Results Found(T, Only);
    Coverage Run;
    const Report R = buildReport(*findView("summary"), Found, {}, Run);
    return {renderJson(R), Found.Passes};
  }

  TraceBuilder B;
  const fs::path Cache = B.Folder / "cache";
};

TEST_F(CachedTrace, IsReadOnceForEachSelection) {
  const auto [Whole, Passes] = summary();
  EXPECT_EQ(Passes, 1U);
  EXPECT_EQ(summary(), std::pair(Whole, 0U));
  Selection Early;
  for (Early.To = 1000; Early.To < 3000; Early.To += 1000) {
    const auto [Part, Again] = summary(Early);
    EXPECT_NE(Part, Whole);
    EXPECT_EQ(Again, 1U);
    EXPECT_EQ(summary(Early), std::pair(Part, 0U));
  }
  EXPECT_EQ(summary(), std::pair(Whole, 0U));
}

TEST_F(CachedTrace, IsReadAgainIfTheCacheIsDamagedOrGone) {
  const auto First = summary();
  std::string Bytes = readFile(Cache / Diagnosis::CacheName).value_or("");
  ASSERT_FALSE(Bytes.empty());
  ++Bytes[Bytes.size() / 2];
  writeFile(Cache / Diagnosis::CacheName, Bytes, O_TRUNC);
  EXPECT_EQ(summary(), First);
  fs::remove_all(Cache);
  EXPECT_EQ(summary(), First);
}

TEST_F(CachedTrace, IsReadAgainAfterAChangeThatKeepsSizeAndTime) {
  const std::string Before = summary().first;
  const fs::path Events = openTrace(B.Folder).Processes[0].Threads[0].File;
  const fs::path File = Events.is_absolute() ? Events : B.Folder / Events;
  const auto Written = fs::last_write_time(File);
  std::string Bytes = readFile(File).value_or("");
  std::fill_n(&Bytes[Bytes.size() / 2], 1000, 'x');
  writeFile(File, Bytes, O_TRUNC);
  fs::last_write_time(File, Written);
  const auto [After, Passes] = summary();
  EXPECT_EQ(Passes, 1U);
  EXPECT_EQ(Before.find("damaged"), Before.npos);
  EXPECT_NE(After.find("damaged"), After.npos);
}

TEST_F(CachedTrace, IsNotWrittenToIfItIsReadOnly) {
  fs::permissions(B.Folder, fs::perms::owner_write, fs::perm_options::remove);
  const unsigned Passes = summary().second;
  fs::permissions(B.Folder, fs::perms::owner_write, fs::perm_options::add);
  EXPECT_EQ(Passes, 1U);
  EXPECT_FALSE(fs::exists(Cache));
}

} // namespace

} // namespace instr
