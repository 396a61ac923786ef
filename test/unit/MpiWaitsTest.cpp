// Each wait state between ranks, the critical path and the efficiency, exactly, on constructed traces.
#include "analysis/store/DependencyGraph.h"
#include "test/unit/MpiTrace.h"

#include <gtest/gtest.h>
#include <set>

namespace instr {

namespace {

TEST_F(MpiTrace, LateSender) {
  R[1].receive(100, 420, 0);
  R[0].send(400, 410, 1);
  const Trace T = finish();
  EXPECT_EQ(waitsOf(T), Lines{"late_sender solve 1 300 0 work0"});
  Selection Only;
  Only.From = 350;
  EXPECT_EQ(waitsOf(T, Only), Lines{"late_sender solve 1 50 0 work0"});
  Only.Ranks = NumberSet::of({0});
  EXPECT_EQ(waitsOf(T, Only), Lines{});
}

TEST_F(MpiTrace, LateReceiverOnlyIfTheSendHadToWait) {
  R[0].send(10, 20, 1).send(100, 420, 1);
  R[1].receive(50, 60, 0).receive(400, 420, 0);
  EXPECT_EQ(waits(), Lines{"late_receiver solve 0 300 1 work1"});
}

TEST_F(MpiTrace, TagsKeepMessagesApart) {
  R[0].send(100, 101, 1, 7).send(300, 301, 1, 8);
  R[1].receive(50, 310, 0, 8).receive(320, 330, 0, 7);
  EXPECT_EQ(waits(), Lines{"late_sender solve 1 250 0 work0"});
}

TEST_F(MpiTrace, ReceivesMatchInTheOrderOfTheirPosting) {
  R[0].send(100, 101, 1).send(400, 401, 1);
  R[1].call("MPI_Irecv", 10, 11, Is::Post, {1, World, 1, 1})
      .call("MPI_Irecv", 12, 13, Is::Post, {2, World, 1, 1})
      .call("MPI_Wait", 50, 410, Is::Receive, {World, 0, 0, 8, 2})
      .call("MPI_Wait", 420, 430, Is::Receive, {World, 0, 0, 8, 1});
  EXPECT_EQ(waits(), Lines{"late_sender solve 1 350 0 work0"});
}

TEST_F(MpiTrace, AWaitForSeveralCountsOnceForTheLatest) {
  R[1].send(300, 301, 0);
  R[2].send(200, 201, 0);
  R[0].call("MPI_Irecv", 10, 11, Is::Post, {1, World, 0, 0})
      .call("MPI_Irecv", 12, 13, Is::Post, {2, World, 0, 0});
  R[0].enter("MPI_Waitall", 100)
      .event(310, Is::Receive, {World, 1, 0, 8, 1})
      .event(310, Is::Receive, {World, 2, 0, 8, 2})
      .exit(R[0].Last = 310);
  EXPECT_EQ(waits(), Lines{"late_sender solve 0 200 1 work1"});
}

TEST_F(MpiTrace, ACancelledSendHasNoPartner) {
  R[0].call("MPI_Isend", 10, 11, Is::Send, {World, 1, 0, 8, 1})
      .call("MPI_Wait", 20, 21, Is::Cancelled, {1})
      .send(300, 301, 1);
  R[1].receive(100, 310, 0);
  EXPECT_EQ(waits(), Lines{"late_sender solve 1 200 0 work0"});
}

TEST_F(MpiTrace, ASendThatIsNeverCompletedStillMatches) {
  R[0].call("MPI_Isend", 200, 201, Is::Send, {World, 1, 0, 8, 1});
  R[1].receive(100, 210, 0);
  EXPECT_EQ(waits(), Lines{"late_sender solve 1 100 0 work0"});
}

TEST_F(MpiTrace, AProbeWaitsInPlaceOfItsReceive) {
  R[0].send(300, 301, 1);
  R[1].call("MPI_Probe", 100, 305).receive(306, 310, 0);
  EXPECT_EQ(rowsOf(finish(), "waitstates", {"path", "wait_s"}),
            Lines{"solve/MPI_Probe 200"});
}

TEST_F(MpiTrace, AProbeWaitsForItsMessageWhateverIsReceivedNext) {
  R[0].send(10, 11, 1, 7).send(300, 301, 1, 8);
  R[1].call("MPI_Probe", 100, 305, Is::Probed, {World, 0, 8})
      .receive(306, 310, 0, 7)
      .call("MPI_Irecv", 320, 321, Is::Post, {1, World, 1, 9})
      .call("MPI_Wait", 330, 340, Is::Receive, {World, 0, 8, 8, 1});
  EXPECT_EQ(rowsOf(finish(), "waitstates", {"path", "wait_s"}),
            Lines{"solve/MPI_Probe 200"});
}

TEST_F(MpiTrace, APartitionedSendStartsWhenItsLastPartitionIsReady) {
  R[0].call("MPI_Start", 10, 11, Is::Send, {World, 1, 0, 8, 1})
      .call("MPI_Pready", 200, 201, Is::Ready, {1})
      .call("MPI_Pready", 600, 601, Is::Ready, {1})
      .call("MPI_Wait", 602, 610, Is::Done, {1});
  R[1].receive(100, 610, 0);
  EXPECT_EQ(waits(), Lines{"late_sender solve 1 500 0 work0"});
}

TEST_F(MpiTrace, PersistentCollectivesMatchInTheOrderOfTheirMaking) {
  const auto Start = [&](int Rank, Time When, uint64_t Number) {
    R[Rank].call(
        "MPI_Start", When, When + 1, Is::Collective,
        {static_cast<uint64_t>(Op::Allreduce), World, 0, 0, 0, Number, Number});
  };
  for (const int Rank : {0, 1}) {
    Start(Rank, 10, 1);
    Start(Rank, 20, 2);
    R[Rank].call("MPI_Wait", 100, 610, Is::Done, {1});
  }
  Start(2, 10, 2);
  Start(2, 600, 1);
  EXPECT_EQ(waits(), (Lines{"wait_at_nonblocking solve 0 500 2 work2",
                            "wait_at_nonblocking solve 1 500 2 work2"}));
}

TEST_F(MpiTrace, TheGraphKeepsEdgesAtWhichNoOneWaited) {
  R[0].send(10, 11, 1);
  R[1].receive(50, 60, 0);
  meetAll(Op::Barrier);
  const Trace T = finish();
  Results Found(T, {});
  std::multiset<std::pair<WaitKind, bool>> Edges;
  Found.get<DependencyGraph>().forEachEdge(
      T, [&](const Dependency &E) { Edges.emplace(E.Kind, E.hasWaited()); });
  EXPECT_EQ(Edges, (decltype(Edges){{WaitKind::LateSender, false},
                                    {WaitKind::LateReceiver, false},
                                    {WaitKind::AtBarrier, false},
                                    {WaitKind::AtBarrier, true},
                                    {WaitKind::AtBarrier, true}}));
}

TEST_F(MpiTrace, AFindingNeverBlamesAWaitOnItself) {
  constexpr Time Ms = 1000000;
  // Each in turn is let go late by the one collective, and so is late for the next.
  for (const Time Number : {0, 1, 2})
    for (Time Round = 0; Round < 9; ++Round)
      R[Number].meet(R[Number].Last + Ms,
                     (100 * Round + (Round % 3 == Number ? 100 : 3)) * Ms,
                     Op::Allreduce);
  const Lines Found =
      rowsOf(finish(1000 * Ms), "summary", {"text"}, {}, "findings");
  ASSERT_FALSE(Found.empty());
  for (const std::string &Each : Found)
    EXPECT_EQ(Each.find("still in MPI_Any"), Each.npos) << Each;
}

TEST_F(MpiTrace, LateProgressOnlyIfTheWaitEndsSoonAfterThePeerReturns) {
  constexpr Time Us = 1000;
  // Rank 1 comes back after 800 us the first time, and after 100 us the second.
  for (const auto [Start, Back] : {std::pair{0UL, 900UL}, {1000UL, 1200UL}}) {
    R[1].call("MPI_Isend", (Start + 10) * Us, (Start + 11) * Us, Is::Send,
              {World, 0, 0, 8, 1})
        .call("MPI_Wait", Back * Us, (Start + 950) * Us, Is::Done, {1});
    R[0].receive((Start + 100) * Us, (Start + 950) * Us, 1);
  }
  EXPECT_EQ(waitsOf(finish(2000 * Us)),
            Lines{"late_progress solve 0 800000 1 work1"});
}

TEST_F(MpiTrace, APeerMayPostLateAndThenStayAway) {
  constexpr Time Us = 1000;
  R[1].call("MPI_Isend", 600 * Us, 601 * Us, Is::Send, {World, 0, 0, 8, 1})
      .call("MPI_Wait", 900 * Us, 910 * Us, Is::Done, {1});
  R[0].receive(100 * Us, 910 * Us, 1);
  EXPECT_EQ(waitsOf(finish(1000 * Us)),
            (Lines{"late_sender solve 0 500000 1 work1",
                   "late_progress solve 0 300000 1 work1"}));
}

TEST_F(MpiTrace, NoWaitIsBlamedOnWorkThatComesLater) {
  // Rank 0 waits once, early, for rank 1, which is in a receive of its own. In that
  // receive, rank 1 waits far longer later on, for work that has not yet begun.
  R[0].receive(10, 110, 1);
  R[1].receive(5, 100, 2).send(100, 101, 0).receive(200, 910, 2);
  R[2].send(90, 91, 1);
  R[2].Main.call(200, 900, R[2].P.region("later"));
  R[2].Last = 900;
  R[2].send(900, 901, 1);
  const Lines Roots = rowsOf(finish(), "waitstates", {"rank", "root_function"});
  EXPECT_EQ(Roots, (Lines{"1 later", "0 MPI_Recv"}));
}

TEST_F(MpiTrace, TimeThatNoWaitExplainsIsAFinding) {
  constexpr Time Ms = 1000000;
  R[0].call("MPI_Send", 200 * Ms, 800 * Ms, Is::Send, {World, 1, 0, 600 << 20});
  R[1].call("MPI_Recv", 190 * Ms, 800 * Ms, Is::Receive,
            {World, 0, 0, 600 << 20});
  R[2].call("MPI_Recv", 200 * Ms, 800 * Ms);
  const Trace T = finish(1000 * Ms);
  EXPECT_EQ(rowsOf(T, "summary", {"kind", "saving_s"}, {}, "findings"),
            Lines{"mpi_transfer 600000000"});
  const std::string Text = rowsOf(T, "summary", {"text"}, {}, "findings").at(0);
  EXPECT_NE(Text.find("3 calls of 400 MiB move 667 MiB/s"), Text.npos) << Text;
}

TEST_F(MpiTrace, ThreadsOfOneRankWaitEachForTheirOwn) {
  const uint32_t Receive =
      R[1].P.region("MPI_Recv", abi::Paradigm::Mpi, abi::Role::PointToPoint);
  R[1].P.thread()
      .enter(0, R[1].P.region("helper"))
      .enter(50, Receive)
      .event(610, Is::Receive, {World, 2, 0, 8})
      .exit(610)
      .exit(610);
  R[1].receive(100, 210, 0);
  R[0].send(200, 201, 1);
  R[2].send(600, 601, 1);
  EXPECT_EQ(waits(), (Lines{"late_sender helper 1 550 2 work2",
                            "late_sender solve 1 100 0 work0"}));
}

TEST_F(MpiTrace, ALoopThatOnlyPollsWaits) {
  R[0].send(90000, 90001, 1).send(90002, 90003, 2);
  for (const int Number : {1, 2}) {
    Rank &Own = R[Number];
    Own.call("MPI_Irecv", 10, 11, Is::Post, {1, World, 1, 1});
    const uint32_t Test =
        Own.P.region("MPI_Test", abi::Paradigm::Mpi, abi::Role::PointToPoint);
    // Rank 2 works between its polls.
    Own.Main.call(100, 110, Test)
        .enter(120, Test)
        .event(90100, Is::Polls, {Number == 1 ? 1000U : 20U, 60000})
        .event(90100, Is::Receive, {World, 0, 0, 8, 1})
        .exit(Own.Last = 90100);
  }
  EXPECT_EQ(waitsOf(finish(100000)),
            Lines{"late_sender solve 1 89900 0 work0"});
}

TEST_F(MpiTrace, MakingACommunicatorAndUsingAFileAreCollective) {
  constexpr uint64_t File = FirstGroup + 3;
  for (const Time Number : {0, 1, 2}) {
    abi::CommDef Def;
    Def.Id = File;
    Def.Shape = abi::CommKind::File;
    Def.Parent = World;
    Def.Order = 1;
    R[Number].P.define(Def);
    const Time Begin = Number ? 200 : 100;
    R[Number]
        .enter("MPI_Comm_dup", Begin)
        .event(Begin, Is::Await,
               {static_cast<uint64_t>(abi::Awaited::Collective), World})
        .exit(R[Number].Last = 200);
    R[Number]
        .call("MPI_File_write_all", Number ? 600 : 300, 600, Is::Io,
              {File, 1, 1, 8, 8})
        .call("MPI_File_write", 700 + Number, 800, Is::Io, {File, 1, 0, 8, 8});
  }
  EXPECT_EQ(waits(), (Lines{"wait_at_file solve 0 300 2 work2",
                            "wait_at_communicator solve 0 100 2 work2"}));
}

TEST_F(MpiTrace, TheBlameIsOnTheWorkThatDiffersAndNotOnWhatFollowsIt) {
  constexpr Time Ms = 1000000;
  for (const Time Number : {0, 1, 2}) {
    Rank &Own = R[Number];
    const uint32_t Uneven = Own.P.region("uneven");
    Own.Work = Own.P.region("even");
    // Another rank is late in each round.
    for (const Time Round : {0, 1, 2}) {
      Own.Main.call(500 * Round * Ms,
                    Own.Last =
                        (500 * Round + (Round == Number ? 200 : 100)) * Ms,
                    Uneven);
      Own.meet(Own.Last + 300 * Ms, 500 * (Round + 1) * Ms, Op::Allreduce);
    }
  }
  const Trace T = finish(1500 * Ms);
  EXPECT_EQ(rowsOf(T, "waitstates", {"caused_by_function"}),
            Lines(6, "uneven"));
  EXPECT_TRUE(rowsOf(T, "summary", {"text"}, {}, "findings")
                  .at(0)
                  .ends_with("have spent longer in uneven()"));
}

TEST_F(MpiTrace, AChainOfWaitsIsFollowedToItsRoot) {
  constexpr Time Ms = 1000000;
  R[0].send(400 * Ms, 400 * Ms, 1);
  R[1].receive(100 * Ms, 400 * Ms, 0).send(400 * Ms, 400 * Ms, 2);
  R[2].receive(100 * Ms, 400 * Ms, 1);
  const Trace T = finish(1000 * Ms);
  EXPECT_EQ(rowsOf(T, "waitstates",
                   {"rank", "caused_by_rank", "caused_by_function", "root_rank",
                    "root_function"}),
            (Lines{"1 0 work0 0 work0", "2 1 MPI_Recv 0 work0"}));
  EXPECT_EQ(rowsOf(T, "summary", {"text"}, {}, "findings"),
            Lines{"ranks 1-2 wait 300 ms (30% of the run) in MPI_Recv at "
                  "a.c:7, because rank 0 is still in work0()"});
}

TEST_F(MpiTrace, SmallWaitsWithOneCauseMakeAFindingTogether) {
  constexpr Time Ms = 1000000;
  for (Time Round = 1; Round <= 8; ++Round)
    for (const int Number : {0, 1, 2})
      R[Number].call(("MPI_Any" + std::to_string(Round)).c_str(),
                     (100 * Round - (Number ? 30 : 0)) * Ms, 100 * Round * Ms,
                     Is::Collective,
                     {static_cast<uint64_t>(Op::Allreduce), World});
  const Lines Found =
      rowsOf(finish(1000 * Ms), "summary", {"text"}, {}, "findings");
  ASSERT_EQ(Found.size(), 1U);
  EXPECT_TRUE(Found[0].starts_with("ranks 1-2 wait 240 ms") &&
              Found[0].ends_with(
                  "and 7 other calls, because rank 0 is still in work0()"))
      << Found[0];
}

TEST_F(MpiTrace, WaitAtBarrier) {
  meetAll(Op::Barrier);
  EXPECT_EQ(waits(), (Lines{"wait_at_barrier solve 0 400 1 work1",
                            "wait_at_barrier solve 2 200 1 work1"}));
}

TEST_F(MpiTrace, WaitAtNxN) {
  meetAll(Op::Allreduce);
  EXPECT_EQ(waits(), (Lines{"wait_at_nxn solve 0 400 1 work1",
                            "wait_at_nxn solve 2 200 1 work1"}));
}

TEST_F(MpiTrace, LateBroadcast) {
  meetAll(Op::Bcast, 3);
  EXPECT_EQ(waits(), Lines{"late_broadcast solve 0 200 2 work2"});
}

TEST_F(MpiTrace, EarlyReduce) {
  meetAll(Op::Reduce, 3);
  EXPECT_EQ(waits(), Lines{"early_reduce solve 2 200 1 work1"});
}

TEST_F(MpiTrace, EarlyScan) {
  meetAll(Op::Scan);
  EXPECT_EQ(waits(), Lines{"early_scan solve 2 200 1 work1"});
}

TEST_F(MpiTrace, WaitAtFinalize) {
  R[0].call("MPI_Finalize", 100, 900);
  R[1].call("MPI_Finalize", 800, 900);
  R[2].call("MPI_Finalize", 800, 900);
  EXPECT_EQ(waits(), Lines{"wait_at_finalize solve 0 700 2 work2"});
}

TEST_F(MpiTrace, ANonblockingCollectiveWaitsWhereItIsCompleted) {
  R[0].meet(10, 11, Op::Allreduce, 0, 1)
      .call("MPI_Wait", 100, 520, Is::Done, {1});
  R[1].meet(500, 501, Op::Allreduce, 0, 1)
      .call("MPI_Wait", 502, 520, Is::Done, {1});
  R[2].meet(10, 11, Op::Allreduce, 0, 1)
      .call("MPI_Test", 499, 520, Is::Done, {1});
  EXPECT_EQ(waits(), Lines{"wait_at_nonblocking solve 0 400 1 work1"});
}

TEST_F(MpiTrace, WindowsAndFences) {
  for (const Time Number : {0, 1, 2})
    R[Number]
        .call("MPI_Win_create", Number == 2 ? 60 : 50, 70, Is::Open, {Window})
        .epoch(Number ? 300 : 100, 310, Step::Fence);
  EXPECT_EQ(waits(), (Lines{"wait_at_fence solve 0 200 2 work2",
                            "wait_at_window solve 0 10 2 work2",
                            "wait_at_window solve 1 10 2 work2"}));
}

TEST_F(MpiTrace, LatePostAndEarlyWait) {
  R[0].epoch(100, 210, Step::StartAccess, 1).epoch(600, 601, Step::EndAccess);
  R[1].epoch(200, 201, Step::Expose, 0).epoch(300, 610, Step::EndExposure);
  EXPECT_EQ(waits(), (Lines{"early_wait solve 1 300 0 work0",
                            "late_post solve 0 100 1 work1"}));
}

TEST_F(MpiTrace, ALatePostMayShowAtTheEndOfTheEpoch) {
  R[0].epoch(100, 101, Step::StartAccess, 1).epoch(150, 410, Step::EndAccess);
  R[1].epoch(400, 401, Step::Expose, 0).epoch(402, 420, Step::EndExposure);
  EXPECT_EQ(waits(), Lines{"late_post solve 0 250 1 work1"});
}

TEST_F(MpiTrace, AKilledRunWaitsUntilItsEnd) {
  R[0].enter("MPI_Recv", 100)
      .event(100, Is::Await,
             {static_cast<uint64_t>(abi::Awaited::Receive), World, 3, 1});
  R[1].enter("MPI_Barrier", 200)
      .event(200, Is::Await,
             {static_cast<uint64_t>(abi::Awaited::Collective), World});
  R[2].Main.enter(0, R[2].Work);
  for (Rank &Each : R)
    Each.Main.event(900, Is::Sample);
  EXPECT_EQ(waitsOf(B.write()),
            (Lines{"late_sender solve 0 800 2 work2",
                   "wait_at_barrier solve 1 700 0 MPI_Recv"}));
}

TEST_F(MpiTrace, TheCriticalPathFollowsTheCauses) {
  R[2].send(300, 300, 1);
  R[1].receive(100, 300, 2).send(700, 700, 0);
  R[0].receive(50, 700, 1);
  const Trace T = finish();
  // The means over three ranks are 350/3, 800/3 and 1000/3.
  EXPECT_EQ(rowsOf(T, "critical-path", {"name", "time_s", "imbalance_s"}),
            (Lines{"work1 400 134", "work0 300 184", "work2 300 0"}));
  EXPECT_EQ(rowsOf(T, "critical-path", {"rank", "time_s"}, {}, "ranks"),
            (Lines{"1 400", "0 300", "2 300"}));
}

TEST_F(MpiTrace, EfficiencyIsThatOfTheWindowBetweenInitAndFinalize) {
  for (const Time Number : {0, 1, 2})
    R[Number]
        .call("MPI_Init", 0, 100)
        .meet(300 + 200 * Number, 900, Op::Barrier)
        .call("MPI_Finalize", 900, 950);
  const Trace T = finish();
  EXPECT_EQ(rowsOf(T, "efficiency", {"metric", "value"}),
            (Lines{"parallel 0.5", "load_balance 0.6667", "communication 0.75",
                   "serialisation 1", "transfer 0.75"}));
  Selection Only;
  Only.From = 200;
  Only.To = 400;
  EXPECT_EQ(rowsOf(T, "efficiency", {"value"}, Only),
            (Lines{"0.8333", "0.8333", "1", "1", "1"}));
}

TEST_F(MpiTrace, AFindingSaysWhoWaitsWhereAndWhy) {
  constexpr Time Ms = 1000000;
  R[0].send(400 * Ms, 400 * Ms, 1).send(400 * Ms, 400 * Ms, 2);
  R[1].receive(100 * Ms, 400 * Ms, 0);
  R[2].receive(100 * Ms, 400 * Ms, 0).send(500 * Ms, 500 * Ms, 1);
  R[1].receive(490 * Ms, 500 * Ms, 2);
  R[0].Work = R[0].P.region("later");
  EXPECT_EQ(
      rowsOf(finish(1000 * Ms), "summary", {"text", "saving_s", "gain"}, {},
             "findings"),
      Lines{"ranks 1-2 wait 300 ms (30% of the run) in MPI_Recv at "
            "a.c:7, because rank 0 is still in work0() 200000000 Predicted "
            "gain: 200 ms (20% of the run), if those who wait took over the "
            "excess"});
}

TEST_F(MpiTrace, ABalancedRunHasNoFindings) {
  constexpr Time Ms = 1000000;
  for (Time Round = 1; Round < 10; ++Round)
    for (const Time Number : {0, 1, 2})
      R[Number].meet((100 * Round - (Round + Number) % 3) * Ms,
                     100 * Round * Ms, Op::Allreduce);
  EXPECT_EQ(rowsOf(finish(1000 * Ms), "summary", {"text"}, {}, "findings"),
            Lines{});
}

} // namespace

} // namespace instr
