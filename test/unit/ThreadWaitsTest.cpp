// Each wait state within a process, and the critical path through threads, tasks and streams, exactly.
#include "analysis/store/DependencyGraph.h"
#include "analysis/store/Profile.h"
#include "test/unit/ThreadTrace.h"

#include <gtest/gtest.h>

namespace instr {

namespace {

TEST_F(ThreadTrace, ABarrierWaitsForTheLastMember) {
  fork(0).call(0, 700, Heavy).event(700, Is::TeamEnd);
  Main.call(0, 200, Light).event(200, Is::TeamEnd).event(700, Is::Join);
  const Trace T = finish(700);
  EXPECT_EQ(waitsOf(T), Lines{"omp_barrier solve 500 1 heavy"});
  EXPECT_EQ(pathOf(T), Lines{"heavy 700"});
  EXPECT_EQ(rowsOf(T, "efficiency", {"value"}),
            (Lines{"0.6429", "0.6429", "1"}));
}

TEST_F(ThreadTrace, TasksRunInABarrierAreNoWait) {
  const uint32_t Body = omp(Role::Task), Barrier = omp(Role::Barrier);
  fork(0)
      .enter(0, Heavy)
      .event(300, Is::TaskCreate, {Body, 1})
      .exit(700)
      .call(700, 701, Barrier)
      .event(701, Is::TeamEnd);
  Main.enter(100, Barrier)
      .event(300, Is::TaskBegin, {Body, 1})
      .event(550, Is::TaskEnd)
      .exit(701)
      .event(701, Is::TeamEnd)
      .event(701, Is::Join);
  EXPECT_EQ(waitsOf(finish(701)), Lines{"omp_barrier solve 350 1 heavy"});
}

TEST_F(ThreadTrace, ATaskwaitWaitsForTheTask) {
  const uint32_t Body = omp(Role::Task);
  fork(0)
      .event(0, Is::TeamEnd)
      .event(100, Is::TaskBegin, {Body, 1})
      .call(100, 600, Heavy)
      .event(600, Is::TaskEnd);
  Main.call(0, 100, Light)
      .event(100, Is::TaskCreate, {Body, 1})
      .call(100, 601, omp(Role::Taskwait))
      .event(601, Is::TeamEnd)
      .event(601, Is::Join);
  const Trace T = finish(601);
  EXPECT_EQ(waitsOf(T), (Lines{"omp_taskwait solve 500 1 heavy",
                               "omp_barrier solve 101 0 light"}));
  EXPECT_EQ(pathOf(T),
            (Lines{"heavy 500", "light 100", "!$omp taskwait @a.c:7 1"}));
}

TEST_F(ThreadTrace, WorkersAreIdleOutsideRegions) {
  Main.call(0, 400, Heavy);
  fork(400).call(400, 500, Light).event(500, Is::TeamEnd);
  Main.call(400, 500, Light).event(500, Is::TeamEnd).event(500, Is::Join);
  EXPECT_EQ(waitsOf(finish(500)), Lines{"idle_threads heavy 400 0 heavy"});
}

TEST_F(ThreadTrace, EachWorkerHasItsOwnIdleTime) {
  const uint32_t Parallel = omp(Role::Parallel);
  Main.call(0, 400, Heavy).event(400, Is::Fork, {Parallel, 1, 4});
  for (uint64_t Member = 0; Member < 4; ++Member)
    (Member ? P.thread() : Main)
        .event(400, Is::TeamBegin, {Parallel, 1, Member})
        .event(500, Is::TeamEnd);
  Main.event(500, Is::Join);
  const Trace T = finish(500);
  const auto IdleOf = [&](NumberSet Threads) {
    Selection Only;
    Only.Threads = std::move(Threads);
    return rowsOf(T, "waitstates", {"wait_s"}, Only);
  };
  EXPECT_EQ(IdleOf({}), Lines{"1200"});
  EXPECT_EQ(IdleOf(NumberSet::of({0})), Lines{});
  EXPECT_EQ(IdleOf(NumberSet::of({1})), Lines{"400"});
  EXPECT_EQ(IdleOf(NumberSet::of({2, 3})), Lines{"800"});
}

TEST_F(ThreadTrace, TheGraphOrdersForksTasksAndLocks) {
  const uint32_t Body = omp(Role::Task);
  fork(0)
      .event(50, Is::Acquire, {64})
      .event(50, Is::TeamEnd)
      .event(200, Is::TaskBegin, {Body, 1})
      .event(300, Is::TaskEnd);
  Main.event(10, Is::Acquire, {64})
      .event(20, Is::Release, {64})
      .event(100, Is::TaskCreate, {Body, 1})
      .event(400, Is::TeamEnd)
      .event(400, Is::Join);
  const Trace T = finish(400);
  Results Found(T, {});
  std::map<WaitKind, Time> ReadyAt;
  Found.get<DependencyGraph>().forEachEdge(T, [&](const Dependency &E) {
    if (E.Kind >= WaitKind::ThreadStart)
      ReadyAt[E.Kind] = E.Ready;
  });
  EXPECT_EQ(ReadyAt, (decltype(ReadyAt){{WaitKind::ThreadStart, 0},
                                        {WaitKind::TaskStart, 100},
                                        {WaitKind::LockOrder, 20}}));
}

TEST_F(ThreadTrace, AWorkersSamplesAfterTheJoinAreNotTheBarriers) {
  fork(0)
      .event(100, Is::TeamEnd)
      .event(100, Is::Sample, {50, 1})
      .event(100, Is::Sample, {300, 2})
      .event(100, Is::Sample, {880, 4});
  Main.event(200, Is::TeamEnd).event(200, Is::Join);
  const Trace T = finish(1000);
  const Lines Rows = rowsOf(T, "hotspots", {"name", "cpu_s"});
  EXPECT_EQ(std::ranges::count(Rows, "!$omp implicit barrier @a.c:7 1000"), 1);
  EXPECT_EQ(resultOf<Profile>(T).Run.End, 1000U);
}

TEST_F(ThreadTrace, ALockWaitsForItsRelease) {
  constexpr uint64_t Address = 0x1000;
  P.define(abi::SyncObjectDef{1, abi::SyncType::Mutex, Address});
  P.thread().enter(0, Heavy).event(500, Is::Wake, {Address}).exit(500);
  Main.enter(100, P.region("pthread_mutex_lock", abi::Paradigm::Threads,
                           Role::LockWait))
      .event(100, Is::Blocked, {1, P.Pid + 1})
      .exit(520);
  const Trace T = finish(600);
  EXPECT_EQ(waitsOf(T), Lines{"lock_contention solve 400 1 heavy"});
  EXPECT_EQ(pathOf(T),
            (Lines{"heavy 500", "solve 80", "pthread_mutex_lock 20"}));
}

TEST_F(ThreadTrace, ABarrierBlamesTheWorkThatDiffers) {
  constexpr Time Ms = 1000000;
  fork(0)
      .call(0, 3 * Ms, Heavy)
      .call(3 * Ms, 7 * Ms, Light)
      .event(7 * Ms, Is::TeamEnd);
  Main.call(0, Ms, Heavy)
      .call(Ms, 5 * Ms, Light)
      .event(5 * Ms, Is::TeamEnd)
      .event(7 * Ms, Is::Join);
  EXPECT_EQ(waitsOf(finish(7 * Ms)),
            Lines{"omp_barrier solve 2000000 1 heavy"});
}

TEST_F(ThreadTrace, AnOrderedRegionWaitsForTheOneBefore) {
  const uint32_t Wait =
      P.region("__kmpc_ordered", abi::Paradigm::OpenMP, Role::LockWait);
  fork(0)
      .enter(0, omp(Role::Ordered))
      .call(0, 400, Heavy)
      .exit(400)
      .event(410, Is::TeamEnd);
  Main.call(100, 410, Wait).event(410, Is::TeamEnd).event(410, Is::Join);
  EXPECT_EQ(waitsOf(finish(410)), Lines{"lock_contention solve 300 1 heavy"});
}

TEST_F(ThreadTrace, ThreadsThatFollowEachOtherCountOnce) {
  // Two at a time, while the main thread sleeps.
  Main.call(0, 1000,
            P.region("pthread_join", abi::Paradigm::Threads, Role::Wait));
  for (const Time Start : {0, 0, 500, 500})
    P.thread(Start, Start + 500).call(Start, Start + 500, Heavy);
  EXPECT_EQ(rowsOf(finish(1000), "efficiency", {"value"}),
            (Lines{"1", "1", "1"}));
}

TEST_F(ThreadTrace, ALibrarysThreadWithOneSampleHasNotComputed) {
  P.thread(100, 900).event(100, Is::Sample, {0, 0});
  P.thread(100, 300).event(100, Is::ThreadStart, {1});
  EXPECT_EQ(rowsOf(finish(1000), "summary", {"category", "time_s"}),
            Lines{"compute 1200"});
}

TEST_F(ThreadTrace, TheHostWaitsForTheDevice) {
  const auto Cuda = [&](const char *Name, Role Role) {
    return P.region(Name, abi::Paradigm::Cuda, Role);
  };
  P.define(abi::DeviceStatusDef{});
  P.define(abi::DeviceCallDef{9, 1});
  P.define(abi::DeviceWorkDef{0, 7, 9, Cuda("scale", Role::Kernel),
                              abi::CopyDirection::Default, 110, 490});
  Main.enter(100, Cuda("cudaLaunchKernel", Role::Launch))
      .event(110, Is::Submit, {1})
      .exit(110)
      .call(200, 610, Cuda("cudaDeviceSynchronize", Role::Synchronize));
  const Trace T = finish(610);
  EXPECT_EQ(waitsOf(T), Lines{"wait_for_device solve 400 - scale"});
  EXPECT_EQ(pathOf(T), (Lines{"scale 490", "solve 100", "cudaLaunchKernel 10",
                              "cudaDeviceSynchronize 10"}));
}

TEST_F(ThreadTrace, AHybridRunSplitsItsEfficiency) {
  // Rank 0 has two threads, of which one works for half its time; rank 1 waits for half the run.
  P.rank(0, 2);
  fork(0).call(0, 400, Light).event(400, Is::TeamEnd);
  Main.call(0, 800, Heavy).event(800, Is::TeamEnd).event(800, Is::Join);
  ProcessBuilder &Other = B.process();
  Other.rank(1, 2);
  Other.thread().call(
      400, 800,
      Other.region("MPI_Wait", abi::Paradigm::Mpi, Role::PointToPoint));
  Other.exit(800);
  EXPECT_EQ(
      rowsOf(finish(800), "efficiency", {"metric", "value"}),
      (Lines{"parallel 0.6667", "load_balance 0.6667", "communication 1",
             "serialisation 1", "transfer 1", "mpi_parallel 0.75",
             "mpi_load_balance 0.75", "mpi_communication 1",
             "mpi_serialisation 1", "mpi_transfer 1", "openmp_parallel 0.8889",
             "openmp_load_balance 0.8889", "openmp_communication 1"}));
}

} // namespace

} // namespace instr
