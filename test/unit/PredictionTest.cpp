// Predicted times, delay costs and the gains of findings, exactly, on constructed traces.
#include "analysis/base/Error.h"
#include "analysis/views/WhatIf.h"
#include "test/unit/MpiTrace.h"
#include "test/unit/ThreadTrace.h"

namespace instr {

namespace {

/// In nanoseconds.
int64_t predicted(const Trace &T, const AskedScenario &Asked,
                  const Selection &Only = {}) {
  Results Found(T, Only);
  Coverage Run;
  ViewRequest Request;
  Request.WhatIf = &Asked;
  const Table Rows = buildReport(WhatIfView, Found, Request, Run).Tables.at(0);
  return std::llround(
      1e9 * std::get<double>(Rows.Rows.at(0).Cells[Rows.find("predicted_s")]));
}
AskedScenario faster(const char *Name, double Factor, NumberSet Ranks = {}) {
  return {{{Name, std::move(Ranks), Factor}}, {}, {}, {}};
}
AskedScenario balanced(const char *Name) { return {{}, {{Name}}, {}, {}}; }
AskedScenario over(Network Net) { return {{}, {}, Net, {}}; }

struct MpiPrediction : MpiTrace {
  /// The ranks come to each allreduce after that much work.
  Trace rounds(const std::vector<std::array<Time, 3>> &Loads) {
    Time Now = 0;
    for (const auto &Round : Loads) {
      const Time Next = Now + std::ranges::max(Round);
      for (size_t I = 0; I < 3; ++I)
        R[I].meet(Now + Round[I], Next, Op::Allreduce);
      Now = Next;
    }
    return finish(Now);
  }
  static Lines delaysOf(const Trace &T) {
    return rowsOf(T, "delays", {"name", "rank", "direct_s", "indirect_s"});
  }
};

TEST_F(MpiPrediction, SlackGainsNothingAndThePathMoves) {
  const Trace T = rounds({{100, 500, 300}, {100, 500, 300}});
  EXPECT_EQ(predicted(T, faster("work1", 1)), 1000);
  EXPECT_EQ(predicted(T, faster("work2", 2)), 1000);
  EXPECT_EQ(predicted(T, faster("work1", 1.25)), 800);
  EXPECT_EQ(predicted(T, faster("work1", 10)), 600);
  EXPECT_EQ(predicted(T, faster("work0", 0.125)), 1600);
  EXPECT_EQ(predicted(T, faster("solve", 2)), 500);
  EXPECT_EQ(predicted(T, faster("solve", 10, NumberSet::of({1, 2}))), 200);
  Selection Late;
  Late.From = 500;
  EXPECT_EQ(predicted(T, faster("solve", 2), Late), 750);
}

TEST_F(MpiPrediction, BalanceIsStepByStepAndCombines) {
  const Trace T = rounds({{400, 100, 100}, {100, 400, 100}, {100, 100, 400}});
  EXPECT_EQ(predicted(T, balanced("solve")), 600);
  AskedScenario Both = balanced("solve");
  Both.Speedups = faster("solve", 2).Speedups;
  EXPECT_EQ(predicted(T, Both), 300);
}

TEST_F(MpiPrediction, BalanceFollowsADriftWithoutCollectives) {
  // The totals are equal, but each rank is the slow one for a third of the run.
  for (Time Round = 0; Round < 600; ++Round)
    for (Time Own = 0; Own < 3; ++Own) {
      const Time Slow = Round / 200, Next = 400 * (Round + 1),
                 Done = Own == Slow ? Next : Next - 300,
                 First = Own == Slow ? (Own + 1) % 3 : Slow,
                 Second = 3 - Own - First;
      R[Own]
          .send(Done, Done, First)
          .send(Done, Done, Second)
          .receive(Done, Next, First)
          .receive(Next, Next, Second);
    }
  EXPECT_NEAR(predicted(finish(240000), balanced("solve")), 120000, 1200);
}

TEST_F(MpiPrediction, WorkOfOneRankIsSharedByAll) {
  EXPECT_EQ(predicted(rounds({{100, 900, 100}}), balanced("work1")), 400);
}

TEST_F(MpiPrediction, OnlyASendThatWaitedNeedsItsReceiver) {
  R[0].send(100, 100, 1).send(200, 600, 2);
  R[1].receive(700, 700, 0);
  R[2].receive(600, 600, 0);
  R[0].Main.call(600, 1000, R[0].P.region("after"));
  R[0].Last = 1000;
  R[1].Main.call(700, 1000, R[1].P.region("rest"));
  R[2].Main.call(600, 1000, R[2].P.region("rest"));
  R[1].Last = R[2].Last = 1000;
  const Trace T = finish();
  AskedScenario Asked = faster("rest", 100);
  Asked.Speedups.push_back({"work1", {}, 0.8});
  EXPECT_EQ(predicted(T, Asked), 1000);
  Asked.Speedups.push_back({"work2", {}, 2});
  EXPECT_EQ(predicted(T, Asked), 878);
}

TEST_F(MpiPrediction, AMemberOfARootedCollectiveMayWaitForAnyOther) {
  // Rank 1 passes on what rank 2 gives it.
  R[0].meet(100, 910, Op::Reduce, 1);
  R[1].meet(200, 905, Op::Reduce, 1);
  R[2].meet(900, 901, Op::Reduce, 1);
  R[2].Work = R[2].P.region("rest");
  EXPECT_EQ(predicted(finish(), faster("work2", 3)), 400);
}

TEST_F(MpiPrediction, CommunicationIsSerialisationAndTransfer) {
  // Each rank in turn works for 100, and the next goes on 200 later.
  R[0].call("MPI_Send", 100, 100, Is::Send, {World, 1, 0, 1000});
  R[1].receive(0, 300, 0).send(400, 400, 2);
  R[2].receive(0, 600, 1);
  for (Rank &Each : R)
    Each.meet(&Each == &R[2] ? 700 : Each.Last, 1000, Op::Barrier);
  const Trace T = finish();
  EXPECT_EQ(predicted(T, over({})), 300);
  // A barrier of three takes two steps.
  EXPECT_EQ(predicted(T, over({50, 0})), 500);
  EXPECT_EQ(predicted(T, over({50, 1000000000})), 1508);
  EXPECT_EQ(rowsOf(T, "efficiency", {"metric", "value"}),
            (Lines{"parallel 0.1", "load_balance 1", "communication 0.1",
                   "serialisation 0.3333", "transfer 0.3"}));
}

TEST_F(MpiPrediction, AWaitForAWaitIsChargedToTheWorkBehindIt) {
  R[0].send(400, 400, 1);
  R[1].receive(0, 400, 0).send(500, 500, 2);
  R[2].receive(0, 500, 1);
  EXPECT_EQ(delaysOf(finish()), (Lines{"work0 0 400 400", "work1 1 100 0"}));
}

TEST_F(MpiPrediction, OnlyWhatTheCauseDidMoreOfIsADelay) {
  for (Rank &Each : R) {
    Each.Main.call(0, Each.Last = &Each == &R[1] ? 300 : 100,
                   Each.P.region("uneven"));
    Each.Work = Each.P.region("even");
    Each.meet(Each.Last + 600, 900, Op::Allreduce);
  }
  EXPECT_EQ(delaysOf(finish()), Lines{"uneven 1 400 0"});
}

TEST_F(MpiPrediction, AWaitInAnotherRanksSlackIsNotAdvised) {
  constexpr Time Ms = 1000000;
  R[0].send(400 * Ms, 400 * Ms, 1).meet(400 * Ms, 1000 * Ms, Op::Barrier);
  R[1].receive(0, 400 * Ms, 0).meet(400 * Ms, 1000 * Ms, Op::Barrier);
  R[2].meet(1000 * Ms, 1000 * Ms, Op::Barrier);
  const Trace T = finish(1000 * Ms);
  EXPECT_EQ(rowsOf(T, "summary", {"kind", "saving_s"}, {}, "findings"),
            Lines{"wait_at_barrier 400000000"});
}

TEST_F(MpiPrediction, AnUnclearNameIsAnErrorWithTheNearest) {
  const Trace T = rounds({{100, 500, 300}});
  for (const auto &[Name, Words] :
       {std::pair{"slove",
                  "no function or construct 'slove'; the nearest are 'solve'"},
        {"work*",
         "matches 3 functions or constructs; name one, such as 'work0'"}})
    try {
      predicted(T, faster(Name, 2));
      ADD_FAILURE() << Name;
    } catch (const Error &E) {
      EXPECT_NE(std::string(E.what()).find(Words), std::string::npos)
          << E.what();
    }
}

TEST(ProcessPrediction, AChildFollowsItsParentAndAStepTheOneBefore) {
  TraceBuilder B;
  for (const auto &[Name, From, To] : {std::tuple{"parent", 0, 1000},
                                       {"child", 800, 990},
                                       {"next", 1100, 1500}}) {
    ProcessBuilder &P = B.process(From);
    P.thread(From).call(From, To, P.region(Name));
    P.exit(To);
  }
  const Trace T = B.write();
  EXPECT_EQ(predicted(T, faster("next", 2)), 1300);
  AskedScenario Both = faster("parent", 2);
  Both.Speedups.push_back({"child", {}, 2});
  EXPECT_EQ(predicted(T, Both), 1000);
}

using ThreadPrediction = ThreadTrace;

TEST_F(ThreadPrediction, AnotherMemberBecomesTheLast) {
  fork(100).call(100, 700, Heavy).event(700, Is::TeamEnd);
  Main.call(100, 300, Light).event(300, Is::TeamEnd).event(700, Is::Join);
  const Trace T = finish(700);
  EXPECT_EQ(predicted(T, faster("light", 2)), 700);
  EXPECT_EQ(predicted(T, faster("heavy", 2)), 400);
  EXPECT_EQ(predicted(T, faster("heavy", 6)), 300);
  EXPECT_EQ(predicted(T, balanced("solve")), 500);
  EXPECT_EQ(rowsOf(T, "delays", {"name", "direct_s"}),
            (Lines{"heavy 400", "solve 100"}));
}

TEST_F(ThreadPrediction, AFasterFunctionAlsoForksFaster) {
  const uint32_t Parallel = omp(Role::Parallel);
  Main.event(0, Is::Fork, {Parallel, 1, 2})
      .event(0, Is::TeamBegin, {Parallel, 1, 0})
      .event(100, Is::TeamEnd)
      .event(600, Is::Join);
  P.thread()
      .event(400, Is::TeamBegin, {Parallel, 1, 1})
      .call(400, 600, Heavy)
      .event(600, Is::TeamEnd);
  EXPECT_EQ(predicted(finish(600), faster("solve", 2)), 300);
}

TEST_F(ThreadPrediction, ATaskFollowsItsMakerAndATaskwaitItsTask) {
  const uint32_t Body = omp(Role::Task);
  fork(0)
      .event(0, Is::TeamEnd)
      .event(200, Is::TaskBegin, {Body, 1})
      .call(200, 600, Heavy)
      .event(600, Is::TaskEnd);
  Main.call(0, 200, Light)
      .event(200, Is::TaskCreate, {Body, 1})
      .call(200, 610, omp(Role::Taskwait))
      .call(610, 800, Light)
      .event(800, Is::TeamEnd)
      .event(800, Is::Join);
  const Trace T = finish(800);
  EXPECT_EQ(predicted(T, faster("light", 2)), 605);
  EXPECT_EQ(predicted(T, faster("heavy", 4)), 500);
  EXPECT_EQ(predicted(T, faster("heavy", 0.5)), 1200);
}

TEST_F(ThreadPrediction, AWaiterFollowsTheHolderUnlessTheLockIsFree) {
  constexpr uint64_t Address = 0x1000;
  P.define(abi::SyncObjectDef{1, abi::SyncType::Mutex, Address});
  P.thread(0, 500).enter(0, Heavy).event(500, Is::Wake, {Address}).exit(500);
  Main.enter(100, P.region("pthread_mutex_lock", abi::Paradigm::Threads,
                           Role::LockWait))
      .event(100, Is::Blocked, {1, P.Pid + 1})
      .exit(520);
  const Trace T = finish(1000);
  EXPECT_EQ(predicted(T, faster("heavy", 2)), 750);
  EXPECT_EQ(predicted(T, faster("heavy", 10)), 600);
  // Nor does it take time to wake up.
  EXPECT_EQ(predicted(T, {{}, {}, {}, {"solve"}}), 580);
}

} // namespace

} // namespace instr
