// The timeline is exact while it fits, and keeps its sums when it does not.
#include "analysis/passes/timeline/Timeline.h"
#include "analysis/passes/timeline/TimelineIndex.h"
#include "analysis/render/Html.h"
#include "test/unit/TraceBuilder.h"

#include <gtest/gtest.h>

namespace instr {

namespace {

Timeline timelineOf(const Trace &T, const Selection &Only, Time End,
                    size_t Detail) {
  Results Found(T, Only);
  return buildTimeline(Found, End, Detail);
}

using abi::EventKind;

/// In each step of 1000 ns, rank 0 works for 700 and sends; rank 1 waits for
/// that. Half way, one step has a long call before it.
Trace pingTrace(TraceBuilder &Builder, Time Steps) {
  for (uint32_t Rank = 0; Rank < 2; ++Rank) {
    ProcessBuilder &P = Builder.process();
    P.rank(Rank, 2);
    const uint32_t Main = P.region("main"), Work = P.region("work"),
                   Call = P.region(Rank ? "MPI_Recv" : "MPI_Send",
                                   abi::Paradigm::Mpi, abi::Role::PointToPoint);
    ThreadBuilder &Own = P.thread().enter(0, Main);
    Time Now = 0;
    for (Time Step = 0; Step < Steps; ++Step, Now += 1000) {
      if (Step == Steps / 2) {
        Own.call(Now, Now + 1000 * Steps, Work);
        Now += 1000 * Steps;
      }
      if (Rank)
        Own.enter(Now, Call)
            .event(Now + 900, EventKind::Receive, {1, 0, 5, Step, 0})
            .exit(Now + 900);
      else
        Own.call(Now, Now + 700, Work)
            .enter(Now + 700, Call)
            .event(Now + 700, EventKind::Send, {1, 1, 5, Step, 0})
            .exit(Now + 800);
    }
    Own.exit(Now);
    P.exit(Now + Rank);
  }
  return Builder.write();
}

Time timeIn(const TimelineRow &Of, State Wanted) {
  Time Sum = 0;
  for (const Phase &Each : Of.States.Lists[0])
    Sum += Each.Spent[static_cast<size_t>(Wanted)];
  return Sum;
}

TEST(Timeline, IsExactWhileItFits) {
  TraceBuilder Builder;
  const Timeline Found = timelineOf(pingTrace(Builder, 10), {}, 20001, 1000);
  ASSERT_EQ(Found.Rows.size(), 2U);
  const TimelineRow &Sender = Found.Rows[0];
  EXPECT_EQ(Sender.Calls.grain(), 0U);
  ASSERT_EQ(Sender.Calls.Lists[1].size(), 21U);
  EXPECT_EQ(Sender.Calls.Lists[1][1].From, 700U);
  EXPECT_EQ(Sender.Calls.Lists[1][1].To, 800U);
  EXPECT_EQ(timeIn(Sender, State::Mpi), 1000U);
  EXPECT_EQ(Found.Arrows.size(), 10U);
  // The receiver is on the critical path only after the last send.
  EXPECT_EQ(Sender.Critical.Lists[0].back().To, 19700U);
  EXPECT_EQ(Found.Rows[1].Critical.Lists[0].back().From, 19700U);
}

TEST(Timeline, KeepsSumsAndLongCallsWhenSummarised) {
  constexpr Time Steps = 2000, Detail = 200;
  TraceBuilder Builder;
  const Timeline Found =
      timelineOf(pingTrace(Builder, Steps), {}, 2000 * Steps, Detail);
  const TimelineRow &Sender = Found.Rows[0];
  const std::vector<Slice> &Calls = Sender.Calls.Lists[1];
  EXPECT_LE(Calls.size() + Found.Rows[1].Calls.Lists[1].size(), Detail);
  EXPECT_LE(Sender.States.Lists[0].size(), Detail / 2);
  EXPECT_GT(Calls.size(), Detail / 8);
  Time Count = 0, Busy = 0;
  for (const Slice &Each : Calls) {
    Count += Each.Count;
    Busy += Each.Busy;
    EXPECT_TRUE(Each.Count == 1 ||
                Each.To - Each.From < 2 * Sender.Calls.grain());
  }
  EXPECT_EQ(Count, 2 * Steps + 1);
  EXPECT_EQ(Busy, 1800 * Steps);
  EXPECT_EQ(std::ranges::max(Calls, {}, &Slice::Busy).Busy, 1000 * Steps);
  EXPECT_EQ(timeIn(Sender, State::Mpi), 100 * Steps);
  EXPECT_EQ(timeIn(Found.Rows[1], State::Mpi), 900 * Steps);

  EXPECT_GT(Found.ArrowStride, 1U);
  EXPECT_GT(Found.Arrows.size(), 5U);
  EXPECT_LE(Found.Arrows.size(), Detail / 8);
  for (const Arrow &Each : Found.Arrows)
    EXPECT_EQ(Each.To - Each.From, 200U);
}

TEST(Timeline, AWindowHasFullDetail) {
  TraceBuilder Builder;
  Selection Only;
  Only.From = 10750;
  Only.To = 20350;
  const Timeline Found =
      timelineOf(pingTrace(Builder, 2000), Only, 4000000, 200);
  const Levels<Slice> &Calls = Found.Rows[0].Calls;
  EXPECT_EQ(Calls.grain(), 0U);
  EXPECT_EQ(Calls.Lists[0][0].Busy, Only.To - Only.From);
  EXPECT_EQ(Calls.Lists[1].front().From, Only.From);
  EXPECT_EQ(Calls.Lists[1].back().Busy, 350U);
  // The first was sent before the window.
  ASSERT_EQ(Found.Arrows.size(), 10U);
  EXPECT_EQ(Found.Arrows[0].Bytes, 10U);
}

TEST(Timeline, ACloseUpIsExactWhereTheWholeIsMerged) {
  TraceBuilder Builder;
  const Trace T = pingTrace(Builder, 4000);
  Results Found(T, {});
  const std::vector<Location> Both{{0, 0}, {1, 0}};
  const Timeline Whole = buildTimeline(
      Found, 8000000, 3000, {{Both, 10050, 12950}, {Both, 0, 8000000}});
  EXPECT_GT(Whole.Rows[0].Calls.grain(), 1000U);
  // The second would be coarser than the whole.
  ASSERT_EQ(Whole.CloseUps.size(), 1U);
  const Timeline &Part = Whole.CloseUps[0];
  EXPECT_EQ(Part.Rows[0].Calls.Lists[1].size(), 6U);
  EXPECT_EQ(Part.Rows[1].Calls.Lists[1].size(), 3U);
  EXPECT_EQ(Part.Arrows.size(), 3U);
}

TEST(TimelineIndex, KeepsSumsAtEveryZoomAndEndsInSingleCalls) {
  // Enough for three tiers of nodes, none of them full.
  constexpr Time Steps = 4500, End = 2000 * Steps;
  TraceBuilder Builder;
  const Trace T = pingTrace(Builder, Steps);
  const TimelineIndex Index(Results(T, {}));
  for (const uint64_t Columns : {1, 10, 100, 1000, 100000}) {
    const TimelineRow Sender =
        Index.read({0, End, Columns, {}, 2, false}, {}).Rows[0];
    Time Count = 0, Busy = 0;
    for (const Slice &Each : Sender.Calls.Lists[1]) {
      Count += Each.Count;
      Busy += Each.Busy;
      EXPECT_TRUE(Each.Count == 1 || Each.To - Each.From < 2 * End / Columns);
    }
    EXPECT_EQ(Count, 2 * Steps + 1);
    EXPECT_EQ(Busy, 1800 * Steps);
    EXPECT_EQ(timeIn(Sender, State::Mpi), 100 * Steps);
  }
  // Each send comes with its neighbours, also at the ends of a node.
  for (Time Send = 250700; Send < 260000; Send += 1000) {
    const std::vector<Slice> Calls =
        Index.read({Send + 10, Send + 90, 1000, {}, 2, false}, {})
            .Rows[0]
            .Calls.Lists[1];
    ASSERT_EQ(Calls.size(), 3U);
    EXPECT_EQ(Calls[0].From, Send - 700);
    EXPECT_EQ(Calls[1].To, Send + 100);
    EXPECT_EQ(Calls[2].To, Send + 1000);
  }
}

TEST(Timeline, ACancelledSendTakesNoReceive) {
  TraceBuilder Builder;
  for (uint32_t Rank = 0; Rank < 2; ++Rank) {
    ProcessBuilder &P = Builder.process();
    P.rank(Rank, 2);
    const uint32_t Call =
        P.region("MPI_Call", abi::Paradigm::Mpi, abi::Role::PointToPoint);
    ThreadBuilder &Own = P.thread().enter(10, Call);
    if (Rank)
      Own.event(50, EventKind::Receive, {1, 0, 0, 8, 0});
    else
      Own.event(10, EventKind::Send, {1, 1, 0, 4, 1})
          .exit(11)
          .enter(20, Call)
          .event(20, EventKind::Send, {1, 1, 0, 8, 0})
          .exit(21)
          .enter(30, Call)
          .event(30, EventKind::Cancelled, {1});
    Own.exit(50);
    P.exit(60);
  }
  const Timeline Found = timelineOf(Builder.write(), {}, 60, 1000);
  ASSERT_EQ(Found.Arrows.size(), 1U);
  EXPECT_EQ(Found.Arrows[0].From, 20U);
}

TEST(Page, NamesOnlyTheFirstOfManyScatteredRanks) {
  std::vector<uint32_t> Ranks{0};
  for (uint32_t Rank = 1; Rank < 4096; Rank += 2)
    Ranks.push_back(Rank);
  EXPECT_EQ(describeRanks(Ranks), "ranks 0-1,3,5,7,9,11 and 2042 more");
}

TEST(Page, GivesUpDetailToFitItsSize) {
  TraceBuilder Builder;
  const Trace T = pingTrace(Builder, 5000);
  Coverage Run;
  Results Found(T, {});
  const std::string Whole = renderHtml(Found, {}, allViews()[0], Run);
  EXPECT_EQ(Whole.find("may be merged"), std::string::npos);
  const size_t Limit = Whole.size() - 100000;
  const std::string Smaller = renderHtml(Found, {}, allViews()[0], Run, Limit);
  EXPECT_LE(Smaller.size(), Limit);
  EXPECT_NE(Smaller.find("may be merged"), std::string::npos);
}

} // namespace

} // namespace instr
