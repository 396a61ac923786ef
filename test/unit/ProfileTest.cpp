// Exact times on constructed traces.
#include "analysis/store/Profile.h"
#include "analysis/render/Render.h"
#include "analysis/views/Views.h"
#include "test/unit/TraceBuilder.h"

#include <algorithm>
#include <gtest/gtest.h>

namespace instr {

using abi::EventKind;

namespace {

const Profile::RegionTotals &totalsOf(const Trace &T, const Profile &P,
                                      std::string_view Name) {
  return P.Regions.at(std::ranges::find(T.Regions, Name, &Region::Name) -
                      T.Regions.begin());
}

TEST(Profile, TheSummaryNamesRanksThatComputeWithoutAProcessor) {
  constexpr Time Second = 1000000000;
  TraceBuilder B;
  // Busy, starved, not sampled, and asleep in MPI.
  for (uint32_t Rank = 0; const Time CpuSeconds : {9, 3, 0, 1}) {
    ProcessBuilder &P = B.process();
    P.rank(Rank, 4);
    const Time Computes = Rank++ == 3 ? Second : 10 * Second;
    ThreadBuilder &Main = P.thread().enter(0, P.region("solve"));
    if (CpuSeconds)
      Main.event(Second / 2, EventKind::Sample, {0, CpuSeconds * 1000000});
    Main.call(Computes, 10 * Second,
              P.region("MPI_Wait", abi::Paradigm::Mpi, abi::Role::PointToPoint))
        .exit(10 * Second);
    P.exit(10 * Second);
  }
  Coverage Run;
  const Trace T = B.write();
  Results Found(T, {});
  const Report R = buildReport(*findView("summary"), Found, {}, Run);
  EXPECT_EQ(
      std::ranges::count_if(
          R.Notes,
          [](const std::string &Note) {
            return Note.starts_with(
                "Samples cover only 30% of the computing time of rank 1.");
          }),
      1);
}

TEST(Profile, SaysThatRanksHaveWaitedForACore) {
  constexpr Time Second = 1000000000;
  TraceBuilder B;
  for (uint32_t Rank = 0; Rank < 2; ++Rank) {
    ProcessBuilder &P = B.process();
    P.rank(Rank, 2);
    P.thread()
        .enter(0, P.region("solve"))
        .event(Second, EventKind::Sample, {0, 1000000})
        .enter(5 * Second,
               P.region("MPI_Barrier", abi::Paradigm::Mpi, abi::Role::Barrier))
        .event(10 * Second, EventKind::Collective, {0, 1})
        .exit(10 * Second)
        .exit(10 * Second);
    const uint32_t Core[] = {1U << Rank};
    P.define(
        abi::PlacementDef{0, 10 * Second, 2 * Second, 8 * Second, 0, Core});
    P.exit(10 * Second);
  }
  Coverage Run;
  const Trace T = B.write();
  Results Found(T, {});
  const std::string Text =
      renderJson(buildReport(*findView("summary"), Found, {}, Run));
  EXPECT_NE(Text.find("ranks 0-1 waited 16.0 s in all for a core"), Text.npos)
      << Text;
  EXPECT_NE(Text.find("also waited for a core"), Text.npos) << Text;
}

TEST(Profile, CountsRecursionOnceAtAnyDepth) {
  TraceBuilder B;
  ProcessBuilder &P = B.process();
  const uint32_t A = P.region("a"), Other = P.region("b"),
                 Leaf = P.region("leaf");
  ThreadBuilder &Main = P.thread();
  for (Time I = 0; I < 500; ++I)
    Main.enter(I, I % 2 ? Other : A);
  Main.call(500, 600, Leaf);
  for (Time I = 1; I <= 500; ++I)
    Main.exit(600 + I);
  P.exit(1200);
  const Trace T = B.write();
  const Profile Result = resultOf<Profile>(T);
  EXPECT_EQ(totalsOf(T, Result, "a").Calls, 250U);
  EXPECT_EQ(totalsOf(T, Result, "a").Self.sum(), 500U);
  EXPECT_EQ(totalsOf(T, Result, "a").Total, 1100U);
  EXPECT_EQ(totalsOf(T, Result, "b").Total, 1098U);
  EXPECT_EQ(totalsOf(T, Result, "leaf").Total, 100U);
  EXPECT_EQ(Result.Tree[0].Self, 100U);
  EXPECT_LT(Result.Tree.size(), 70U);
}

/// The primary works from 20 to 50 and the worker from 30 to 40, then runs a task
/// from 60 to 80 in the barrier, which ends at 90.
Trace teamTrace(TraceBuilder &B) {
  ProcessBuilder &P = B.process();
  const uint32_t Main = P.region("main"), Task = P.region("task");
  const uint32_t Parallel =
      P.region("GOMP_parallel", abi::Paradigm::OpenMP, abi::Role::Parallel);
  P.thread()
      .enter(0, Main)
      .event(10, EventKind::Fork, {Parallel, 1, 2})
      .event(20, EventKind::TeamBegin, {Parallel, 1, 0})
      .event(50, EventKind::TeamEnd)
      .event(90, EventKind::Join)
      .exit(100);
  P.thread()
      .event(30, EventKind::TeamBegin, {Parallel, 1, 1})
      .event(40, EventKind::TeamEnd)
      .call(60, 80, Task);
  P.exit(100);
  return B.write();
}

TEST(Profile, EndBarrierLastsToTheJoinLessTheTasks) {
  TraceBuilder B;
  const Trace T = teamTrace(B);
  const Profile Result = resultOf<Profile>(T);
  EXPECT_EQ(totalsOf(T, Result, "!$omp implicit barrier @a.c:7").Self.sum(),
            40U + 30);
  EXPECT_EQ(totalsOf(T, Result, "!$omp parallel @a.c:7").Self.sum(), 40U + 10);
  EXPECT_EQ(totalsOf(T, Result, "main").Total, 100U + 60);
  EXPECT_EQ(Result.Categories[static_cast<size_t>(Category::OpenMP)].sum(),
            70U);
  EXPECT_EQ(Result.total(), 160U);
}

TEST(Profile, SelectsByThreadAndTime) {
  TraceBuilder B;
  const Trace T = teamTrace(B);
  Selection Only;
  Only.Threads = NumberSet::of({1});
  Only.From = 35;
  Only.To = 70;
  const Profile Result = resultOf<Profile>(T, Only);
  EXPECT_EQ(totalsOf(T, Result, "task").Self.sum(), 10U);
  EXPECT_EQ(totalsOf(T, Result, "!$omp parallel @a.c:7").Calls, 0U);
  EXPECT_EQ(totalsOf(T, Result, "main").Self.sum(), 0U);
  EXPECT_EQ(Result.total(), 35U);
}

TEST(Profile, SpreadsOverRanksAndTakesBackCancelledSends) {
  TraceBuilder B;
  for (const uint32_t Rank : {2, 0, 1}) {
    ProcessBuilder &P = B.process();
    P.rank(Rank, 3);
    ThreadBuilder &Main = P.thread();
    Main.call(0, Time{10} * (Rank + 1), P.region("all"));
    if (Rank == 2)
      Main.call(40, 45, P.region("one"))
          .enter(50, P.region("MPI_Send", abi::Paradigm::Mpi))
          .event(50, EventKind::Send, {1, 0, 9, 100, 0})
          .event(50, EventKind::Send, {1, 1, 9, 200, 1})
          .event(60, EventKind::Cancelled, {1});
    P.exit(100);
  }
  const Trace T = B.write();
  const Profile Result = resultOf<Profile>(T);
  EXPECT_EQ(totalsOf(T, Result, "all").Self.min(3), 10U);
  EXPECT_EQ(totalsOf(T, Result, "all").Self.max(), 30U);
  EXPECT_EQ(totalsOf(T, Result, "one").Self.min(3), 0U);
  ASSERT_EQ(Result.Sent.Messages.size(), 1U);
  EXPECT_EQ(Result.Sent.Messages.at({2, 0}).Bytes, 100U);
}

TEST(Profile, GivesTheTimeBetweenPollsToTheCaller) {
  TraceBuilder B;
  ProcessBuilder &P = B.process();
  const uint32_t Main = P.region("main"),
                 Test = P.region("MPI_Test", abi::Paradigm::Mpi);
  P.thread()
      .enter(0, Main)
      .enter(10, Test)
      .event(110, EventKind::Polls, {9, 70})
      .exit(110)
      .exit(120);
  P.exit(120);
  const Trace T = B.write();
  const Profile Result = resultOf<Profile>(T);
  EXPECT_EQ(totalsOf(T, Result, "MPI_Test").Calls, 10U);
  EXPECT_EQ(totalsOf(T, Result, "MPI_Test").Total, 30U);
  EXPECT_EQ(totalsOf(T, Result, "main").Self.sum(), 90U);
}

TEST(Profile, ClosesOpenFramesAtTheLastEventOfAKilledProcess) {
  TraceBuilder B;
  ProcessBuilder &P = B.process();
  P.thread().enter(0, P.region("blocked"));
  P.thread().call(10, 70, P.region("busy"));
  const Trace T = B.write();
  const Profile Result = resultOf<Profile>(T);
  EXPECT_EQ(totalsOf(T, Result, "blocked").Total, 70U);
  EXPECT_TRUE(Result.Run.Faults.empty());
  EXPECT_EQ(Result.Run.endingNotes(T).size(), 1U);
}

} // namespace

} // namespace instr
