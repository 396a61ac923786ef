// Random schedules of MPI and OpenMP, whose waits and critical path a naive
// reference works out from the formulas in docs/waits.md; and whose predicted
// lengths are those of the same schedules with changed work.
#include "analysis/passes/CriticalPath.h"
#include "analysis/passes/Delays.h"
#include "analysis/passes/Diagnosis.h"
#include "analysis/passes/prediction/Prediction.h"
#include "test/unit/TraceBuilder.h"

#include <fmt/format.h>
#include <gtest/gtest.h>
#include <random>

namespace instr {

namespace {

using Is = abi::EventKind;
using Op = abi::CollectiveOp;
using Sums = std::map<std::string, Time>;

std::string keyOf(WaitKind Kind, Location Where, Location Cause) {
  return fmt::format("{} of {}.{} for {}.{}", nameOf(Kind), Where.Rank,
                     Where.Thread, Cause.Rank, Cause.Thread);
}

/// What happened in a run, in plain lists.
struct Reference {
  struct Moment {
    Location Where;
    Time When;
  };
  struct Call {
    WaitKind Kind;
    Location Where;
    Time Enter, Exit;
    std::vector<Moment> Needs;
  };
  struct Work {
    std::string Name;
    Location Where;
    Time From, To;
  };
  std::vector<Call> Calls;
  std::vector<Work> Works;
  /// Each is a worker that joins a team.
  std::vector<Moment> Starts;

  static std::optional<Moment> causeOf(const Call &Of) {
    std::optional<Moment> Latest;
    for (const Moment &Each : Of.Needs)
      if (Each.When > (Latest ? Latest->When : Of.Enter) &&
          Each.When <= Of.Exit)
        Latest = Each;
    return Latest;
  }
  Sums waits() const {
    Sums Found;
    for (const Call &Each : Calls)
      if (const auto Cause = causeOf(Each))
        Found[keyOf(Each.Kind, Each.Where, Cause->Where)] +=
            Cause->When - Each.Enter;
    return Found;
  }
  /// The path's time by rank, and by function that works.
  Sums path(Moment At) const {
    Sums Found;
    while (At.When) {
      Moment Next{At.Where, 0};
      for (const Call &Each : Calls)
        if (const auto Cause = causeOf(Each); Cause && Each.Where == At.Where &&
                                              Cause->When <= At.When &&
                                              Cause->When > Next.When)
          Next = *Cause;
      for (const Moment &Each : Starts)
        if (Each.Where == At.Where && Each.When <= At.When &&
            Each.When > Next.When)
          Next = {{At.Where.Rank, 0}, Each.When};
      Found[fmt::format("rank {}", At.Where.Rank)] += At.When - Next.When;
      for (const Work &Each : Works)
        if (Each.Where == At.Where && Each.From < At.When &&
            Each.To > Next.When)
          Found[Each.Name] +=
              std::min(Each.To, At.When) - std::max(Each.From, Next.When);
      At = Next;
    }
    return Found;
  }
};

/// Makes up a run step by step, into a trace and into the reference.
class RandomRun {
public:
  /// The function `work0` takes `Slower` times as long.
  explicit RandomRun(unsigned Seed, Time Slower = 1)
      : Random(Seed), Slower(Slower) {
    const uint32_t Size = 2 + below(4);
    for (uint32_t Number = 0; Number < Size; ++Number) {
      ProcessBuilder &P = Builder.process();
      P.rank(Number, Size);
      Ranks.push_back({P, {&P.thread().enter(0, P.region("main"))}, Number});
      work(Ranks.back());
    }
    for (unsigned Steps = 10 + below(60); Steps--;) {
      const uint32_t One = below(Size),
                     Other = (One + 1 + below(Size - 1)) % Size;
      const uint32_t Choice = below(7);
      if (Choice == 0)
        collective(One);
      else if (Choice == 1)
        parallelRegion(Ranks[One]);
      else if (Choice == 2)
        waitForAll(Ranks[One]);
      else if (Choice == 3)
        work(Ranks[One]);
      else
        message(Ranks[One], Ranks[Other]);
    }
    for (Rank &Each : Ranks) {
      waitForAll(Each);
      work(Each);
      Each.Threads[0]->exit(Each.Now);
      Each.P.exit(Each.Now);
      if (Each.Now > End.When)
        End = {Each.main(), Each.Now};
    }
  }

  TraceBuilder Builder;
  Reference Known;
  Reference::Moment End{};

private:
  static constexpr uint64_t World = 1;
  struct Rank {
    ProcessBuilder &P;
    std::vector<ThreadBuilder *> Threads;
    uint32_t Number;
    Time Now = 0;
    /// The fields of the records that will complete its posted receives.
    std::vector<std::vector<uint64_t>> Posted{};
    std::vector<Reference::Moment> Senders{};
    Location main() const { return {Number, 0}; }
  };

  uint32_t below(uint32_t Limit) { return Random() % Limit; }
  /// So many different lengths that no two things happen at once.
  Time someTime() { return 1 + below(100000000); }
  Time littleTime() { return 1 + below(1000000); }

  Time work(Rank &Of, uint32_t Thread, Time From) {
    const std::string Name = fmt::format("work{}", below(4));
    const Time To = From + someTime() * (Name == "work0" ? Slower : 1);
    Of.Threads[Thread]->call(From, To, Of.P.region(Name));
    Known.Works.push_back({Name, {Of.Number, Thread}, From, To});
    return To;
  }
  void work(Rank &Of) { Of.Now = work(Of, 0, Of.Now); }
  static ThreadBuilder &enterMpi(Rank &Of, const char *Name) {
    return Of.Threads[0]->enter(
        Of.Now, Of.P.region(Name, abi::Paradigm::Mpi, abi::Role::PointToPoint));
  }
  void leaveMpi(Rank &Of, Time When, WaitKind Kind,
                std::vector<Reference::Moment> Needs) {
    Known.Calls.push_back({Kind, Of.main(), Of.Now, When, std::move(Needs)});
    Of.Threads[0]->exit(When);
    Of.Now = When;
    work(Of);
  }

  void message(Rank &From, Rank &To) {
    const uint64_t Tag = below(3);
    const Reference::Moment Sent{From.main(), From.Now},
        Asked{To.main(), To.Now};
    const Time Both = std::max(From.Now, To.Now);
    const bool IsEager = below(2);
    enterMpi(From, IsEager ? "MPI_Bsend" : "MPI_Ssend")
        .event(From.Now, Is::Send, {World, To.Number, Tag, 8});
    leaveMpi(From, (IsEager ? From.Now : Both) + littleTime(),
             WaitKind::LateReceiver, {Asked});
    if (below(2)) {
      const Time Done = Both + littleTime();
      enterMpi(To, "MPI_Recv")
          .event(Done, Is::Receive, {World, From.Number, Tag, 8});
      return leaveMpi(To, Done, WaitKind::LateSender, {Sent});
    }
    const uint64_t Request = To.Posted.size() + 1;
    enterMpi(To, "MPI_Irecv")
        .event(To.Now, Is::Post,
               {Request, World, From.Number + uint64_t{1}, Tag + 1});
    leaveMpi(To, To.Now + littleTime(), WaitKind::LateSender, {});
    To.Posted.push_back({World, From.Number, Tag, 8, Request});
    To.Senders.push_back(Sent);
  }

  void waitForAll(Rank &Of) {
    Time Done = Of.Now;
    for (const Reference::Moment &Each : Of.Senders)
      Done = std::max(Done, Each.When);
    Done += littleTime();
    ThreadBuilder &Main = enterMpi(Of, "MPI_Waitall");
    std::shuffle(Of.Posted.begin(), Of.Posted.end(), Random);
    for (const std::vector<uint64_t> &Fields : std::exchange(Of.Posted, {}))
      Main.event(Done, Is::Receive, Fields);
    leaveMpi(Of, Done, WaitKind::LateSender, std::exchange(Of.Senders, {}));
  }

  void collective(uint32_t Root) {
    constexpr std::pair<Op, WaitKind> Kinds[] = {
        {Op::Barrier, WaitKind::AtBarrier},
        {Op::Allreduce, WaitKind::AtNxN},
        {Op::Bcast, WaitKind::LateBroadcast},
        {Op::Reduce, WaitKind::EarlyReduce},
        {Op::Scan, WaitKind::EarlyScan}};
    const auto [Of, Kind] = Kinds[below(std::size(Kinds))];
    std::vector<Reference::Moment> Entries;
    Entries.reserve(Ranks.size());
    for (const Rank &Each : Ranks)
      Entries.push_back({Each.main(), Each.Now});
    for (Rank &Each : Ranks) {
      std::vector<Reference::Moment> Needs = Entries;
      if (Of == Op::Bcast)
        Needs = {Entries[Root]};
      else if (Of == Op::Reduce && Each.Number != Root)
        Needs.clear();
      else if (Of == Op::Scan)
        Needs.resize(Each.Number);
      Time Done = Each.Now;
      for (const Reference::Moment &Need : Needs)
        Done = std::max(Done, Need.When);
      Done += littleTime();
      const bool HasRoot = Of == Op::Bcast || Of == Op::Reduce;
      enterMpi(Each, "MPI_Any")
          .event(Done, Is::Collective,
                 {static_cast<uint64_t>(Of), World, HasRoot ? Root + 1 : 0});
      leaveMpi(Each, Done, Kind, Needs);
    }
  }

  /// Its members work up to each of some barriers, and then to its end.
  void parallelRegion(Rank &Of) {
    const uint32_t Size = 2 + below(2);
    const auto Construct = [&](abi::Role Role) {
      return Of.P.region("__kmpc_any", abi::Paradigm::OpenMP, Role);
    };
    const uint32_t Parallel = Construct(abi::Role::Parallel),
                   Barrier = Construct(abi::Role::Barrier);
    while (Of.Threads.size() < Size)
      Of.Threads.push_back(&Of.P.thread(Of.Now));
    Of.Threads[0]->event(Of.Now, Is::Fork, {Parallel, 1, Size});
    std::vector<Reference::Moment> Members;
    for (uint32_t I = 0; I < Size; ++I) {
      Members.push_back({{Of.Number, I}, Of.Now + (I ? littleTime() : 0)});
      Of.Threads[I]->event(Members[I].When, Is::TeamBegin, {Parallel, 1, I});
      if (I)
        Known.Starts.push_back(Members[I]);
    }
    for (bool IsLast = false; !IsLast;) {
      IsLast = below(2);
      for (auto &[Where, When] : Members) {
        When = work(Of, Where.Thread, When);
        Of.Now = std::max(Of.Now, When);
      }
      const std::vector<Reference::Moment> Arrivals = Members;
      for (auto &[Where, When] : Members) {
        const Time Left = Of.Now + littleTime();
        Known.Calls.push_back(
            {WaitKind::OmpBarrier, Where, When, Left, Arrivals});
        if (IsLast)
          Of.Threads[Where.Thread]->event(When, Is::TeamEnd);
        else
          Of.Threads[Where.Thread]->call(When, Left, Barrier);
        When = Left;
      }
    }
    Of.Threads[0]->event(Of.Now = Members[0].When, Is::Join);
    work(Of);
  }

  std::mt19937 Random;
  const Time Slower;
  std::deque<Rank> Ranks;
};

TEST(RandomSchedules, HaveTheWaitsAndThePathOfTheReference) {
  std::set<WaitKind> Seen;
  for (unsigned Seed = 0; Seed < 150; ++Seed) {
    const RandomRun Run(Seed);
    const Trace T = Run.Builder.write();
    Results Found(T, {});

    Sums Waits;
    for (const WaitGroup &G : Found.get<Diagnosis>().Groups) {
      Seen.insert(G.Kind);
      for (const auto &[Thread, Spent] : G.Times)
        if (G.Kind != WaitKind::IdleThreads)
          Waits[keyOf(G.Kind, {G.Rank, Thread}, G.Cause)] += Spent;
    }
    ASSERT_EQ(Waits, Run.Known.waits()) << "seed " << Seed;

    Sums Path;
    const auto &Critical = Found.get<CriticalPathTimes>();
    for (const auto &[Rank, Spent] : Critical.ByRank)
      Path[fmt::format("rank {}", Rank)] = Spent;
    for (const auto &[Id, Spent] : Critical.OnPath)
      if (Id != NoRegion && T.Regions[Id].Name.starts_with("work"))
        Path[T.Regions[Id].Name] += Spent;
    ASSERT_EQ(Path, Run.Known.path(Run.End)) << "seed " << Seed;
    ASSERT_EQ(Critical.Length, Run.End.When) << "seed " << Seed;
  }
  // Seven kinds between ranks, the OpenMP barrier, and idle threads.
  EXPECT_EQ(Seen.size(), 9U);
}

TEST(RandomSchedules, ArePredictedFromEachOther) {
  const auto Predict = [](const RandomRun &From, double Scale) {
    const Trace T = From.Builder.write();
    Change Own{{}, Scale};
    for (RegionRef Id{}; Id < T.Regions.size(); ++Id)
      if (T.Regions[Id].Name == "work0")
        Own.Of.Regions.insert(Id);
    Results Found(T, {});
    const Scenario Both[] = {{}, {{Own}}};
    const std::vector<double> Savings = predictSavings(Found, Both);
    EXPECT_EQ(Savings[0], 0);
    return static_cast<double>(From.End.When) -
           (Own.Of.Regions.empty() ? 0 : Savings[1]);
  };
  for (unsigned Seed = 0; Seed < 25; ++Seed) {
    const RandomRun Fast(Seed), Slow(Seed, 4);
    ASSERT_NEAR(Predict(Fast, 4), Slow.End.When, 1) << "seed " << Seed;
    ASSERT_NEAR(Predict(Slow, 0.25), Fast.End.When, 1) << "seed " << Seed;
  }
}

TEST(RandomSchedules, HaveDelayCostsThatAddUpToTheirWaits) {
  for (unsigned Seed = 0; Seed < 25; ++Seed) {
    const RandomRun Run(Seed);
    const Trace T = Run.Builder.write();
    Results Found(T, {});
    double Waited = 0, Charged = 0;
    for (const WaitGroup &G : Found.get<Diagnosis>().Groups)
      Waited += static_cast<double>(G.Total);
    const auto &All = Found.get<Delays>();
    for (const DelayCost &Each : All.Costs) {
      Charged += static_cast<double>(Each.Direct + Each.Indirect);
      ASSERT_FALSE(Each.IsCircular) << "seed " << Seed;
    }
    ASSERT_EQ(All.Waited, Waited) << "seed " << Seed;
    // Each cost is rounded.
    ASSERT_NEAR(Charged, Waited, 100) << "seed " << Seed;
  }
}

} // namespace

} // namespace instr
