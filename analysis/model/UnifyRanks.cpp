// Numbers the processes and matches their communicators.
#include "analysis/model/Unify.h"

#include <algorithm>
#include <numeric>
#include <set>

namespace instr {

namespace {

/// One start of an MPI program.
struct Job {
  std::string Name;
  uint32_t Size, FirstRank;
  std::set<uint32_t> Seen;
};

class CommUnifier {
public:
  explicit CommUnifier(Trace &Into) : Into(Into) {}

  void add(Process &P, const ProcessFacts &Facts, const Job &Of) {
    const auto InTrace = [&](std::vector<uint32_t> Members) {
      for (uint32_t &Rank : Members)
        Rank = Rank < Of.Size ? Of.FirstRank + Rank : None;
      return Members;
    };
    P.Comms.resize(1);
    for (const ProcessFacts::Comm &Def : Facts.Comms) {
      Communicator C{Def.Shape, P.Comms[Def.Parent].Comm, InTrace(Def.Members),
                     InTrace(Def.RemoteMembers)};
      // Both sides of an intercommunicator must arrive at the same one.
      const bool IsInter = C.Shape == abi::CommKind::Inter;
      const bool IsSecondSide = IsInter && C.OtherMembers < C.Members;
      if (IsSecondSide)
        std::swap(C.Members, C.OtherMembers);
      const auto [Found, IsNew] =
          Ids.try_emplace({Of.FirstRank, C.Shape, C.Parent, Def.Order,
                           C.Members, C.OtherMembers},
                          Into.Comms.size());
      if (IsNew && C.Shape == abi::CommKind::World) {
        C.Members.resize(Of.Size);
        std::iota(C.Members.begin(), C.Members.end(), Of.FirstRank);
      }
      if (IsNew)
        Into.Comms.push_back(std::move(C));
      P.Comms.push_back({Found->second, IsInter && !IsSecondSide});
    }
  }

private:
  Trace &Into;
  std::map<std::tuple<uint32_t, abi::CommKind, uint32_t, uint32_t,
                      std::vector<uint32_t>, std::vector<uint32_t>>,
           uint32_t>
      Ids;
};

} // namespace

void assignRanks(Trace &T, const std::vector<ProcessFacts> &Facts) {
  std::vector<size_t> ByStart(Facts.size());
  std::iota(ByStart.begin(), ByStart.end(), 0);
  std::ranges::sort(ByStart, {}, [&](size_t I) {
    return std::pair(T.Processes[I].Start, I);
  });

  std::vector<Job> Jobs;
  CommUnifier Comms(T);
  for (const size_t I : ByStart) {
    const ProcessFacts &F = Facts[I];
    if (!F.WorldSize)
      continue;
    // Some launchers name no job; then a rank that comes again begins the next.
    auto Of = std::ranges::find_if(Jobs, [&](const Job &J) {
      return J.Name == F.Job && J.Size == F.WorldSize &&
             !J.Seen.contains(F.WorldRank);
    });
    if (Of == Jobs.end()) {
      Of = Jobs.insert(Of, {F.Job, F.WorldSize, T.MpiRanks, {}});
      T.MpiRanks += F.WorldSize;
    }
    Of->Seen.insert(F.WorldRank);
    Process &P = T.Processes[I];
    P.UsesMpi = true;
    P.Rank = Of->FirstRank + F.WorldRank;
    Comms.add(P, F, *Of);
  }
  T.Ranks = T.MpiRanks;
  for (const size_t I : ByStart)
    if (!T.Processes[I].UsesMpi)
      T.Processes[I].Rank = T.Ranks++;
  std::ranges::sort(T.Processes, {}, &Process::Rank);
}

} // namespace instr
