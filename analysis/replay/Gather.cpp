#include "analysis/replay/Gather.h"

#include "analysis/reader/Error.h"

#include <condition_variable>
#include <sched.h>
#include <thread>

namespace instr {

namespace {

using JobMaker = std::function<std::unique_ptr<Job>()>;
/// How many results of each worker may wait for their turn.
constexpr size_t LookAhead = 4;

void addJob(Survey &Into, const Process &P, Job &Done) {
  Done.merge(P);
  Into.End = std::max(Into.End, Done.Result.End);
  Into.Events += Done.Result.Events;
  std::ranges::move(Done.Result.Faults, std::back_inserter(Into.Faults));
}

Survey beginSurvey(const Trace &T, const NumberSet &Ranks) {
  Survey S;
  for (const Process &P : T.Processes)
    if (Ranks.contains(P.Rank))
      S.Processes.push_back(&P);
  S.Faults = T.Faults;
  return S;
}

size_t coresFor(const Survey &S) {
  // Login nodes have many cores, and other users.
  constexpr size_t MostWorkers = 32;
  cpu_set_t Allowed;
  const size_t Cores = sched_getaffinity(0, sizeof Allowed, &Allowed) == 0
                           ? CPU_COUNT(&Allowed)
                           : MostWorkers;
  return std::clamp<size_t>(S.Processes.size(), 1,
                            std::min(Cores, MostWorkers));
}

void runInCrew(Survey &S, const JobMaker &Make, Crew &Among) {
  for (size_t First = 0; First < S.Processes.size();) {
    std::vector<std::unique_ptr<Job>> Round(
        std::min(LookAhead * Among.Size, S.Processes.size() - First));
    for (size_t I = 0; I < Round.size(); ++I)
      if (Round[I] = Make(); ownerOf(First + I) == Among.Member)
        Round[I]->analyze(*S.Processes[First + I]);
    for (std::unique_ptr<Job> &Each : Round) {
      Each->share(Among, ownerOf(First));
      addJob(S, *S.Processes[First++], *std::exchange(Each, nullptr));
    }
  }
}

void runOnThreads(Survey &S, const JobMaker &Make, size_t Workers) {
  std::vector<std::unique_ptr<Job>> Done(S.Processes.size());
  size_t Taken = 0, Merged = 0;
  std::exception_ptr Failure;
  std::mutex Lock;
  std::condition_variable Changed;
  const auto Work = [&] {
    std::unique_lock Guard(Lock);
    try {
      while (true) {
        Changed.wait(Guard, [&] {
          return Failure || Taken < Merged + LookAhead * Workers;
        });
        if (Failure || Taken == Done.size())
          return;
        const size_t Own = Taken++;
        Guard.unlock();
        std::unique_ptr<Job> New = Make();
        New->analyze(*S.Processes[Own]);
        Guard.lock();
        Done[Own] = std::move(New);
        for (; Merged < Done.size() && Done[Merged]; ++Merged)
          addJob(S, *S.Processes[Merged],
                 *std::exchange(Done[Merged], nullptr));
        Changed.notify_all();
      }
    } catch (...) {
      if (!Guard)
        Guard.lock();
      Failure = std::current_exception();
      Changed.notify_all();
    }
  };
  {
    std::vector<std::jthread> Others;
    for (size_t I = 1; I < Workers; ++I)
      Others.emplace_back(Work);
    Work();
  }
  if (Failure)
    std::rethrow_exception(Failure);
}

} // namespace

void checkCrewAgrees(const Trace &T) {
  if (!Crew::Current)
    return;
  std::vector<uint64_t> Own{
      T.Run.Started,   T.Processes.size(), T.Sites.size(), T.Regions.size(),
      T.Points.size(), T.Comms.size(),     T.Bytes,        0};
  for (const Process &P : T.Processes)
    Own.back() += P.Threads.size() + P.Sites.size() + P.Objects.size() +
                  P.Devices.Streams.size();
  std::vector<uint64_t> Leaders = Own;
  Crew::Current->share(Crew::Leader, Leaders);
  for (uint32_t Member = 0; Member < Crew::Current->Size; ++Member) {
    bool Agrees = Own == Leaders;
    Crew::Current->share(Member, Agrees);
    if (!Agrees)
      throw Error("MPI ranks 0 and {} see different traces at '{}'. Each needs "
                  "the same files and binaries, and the recorded program must "
                  "have ended; else run instr without mpirun",
                  Member, T.Folder.string());
  }
}

Survey runJobs(const Trace &T, const NumberSet &Ranks, const JobMaker &Make) {
  Survey S = beginSurvey(T, Ranks);
  if (Crew::Current)
    runInCrew(S, Make, *Crew::Current);
  else
    runOnThreads(S, Make, coresFor(S));
  return S;
}

Survey survey(const Trace &T, const NumberSet &Ranks,
              const std::function<ReplayResult(const Process &)> &Analyze,
              bool InParallel) {
  struct Local final : Job {
    explicit Local(decltype(Analyze) Call) : Call(Call) {}
    void analyze(const Process &P) override { Result = Call(P); }
    void share(Crew &, uint32_t) override {}
    void merge(const Process &) override {}
    decltype(Analyze) Call;
  };
  Survey S = beginSurvey(T, Ranks);
  runOnThreads(
      S, [&] { return std::make_unique<Local>(Analyze); },
      InParallel ? coresFor(S) : 1);
  return S;
}

} // namespace instr
