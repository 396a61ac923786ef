#include "analysis/export/Otf2Plan.h"

#include "analysis/replay/Gather.h"
#include "analysis/replay/Replay.h"

#include <map>
#include <numeric>
#include <set>

namespace instr {

namespace {

/// Finds each team's threads, in the order of their numbers in it.
struct TeamCollector final : Visitor {
  struct Instance {
    uint64_t Ordinal, Parent;
    /// The teams that were forked in it.
    uint64_t Children;
    const std::vector<uint32_t> *Threads;
    uint64_t key() const { return Ordinal; }
  };
  Sorter<Instance> Teams;
  std::set<std::vector<uint32_t>> Lists;
  std::set<uint32_t> Lone;

  void task(const ThreadState &, const Task &Of, TaskStep, Time) override {
    if (!Of.In)
      Lone.insert(Of.Creator);
  }
  void taskReturn(const ThreadState &S, Time Now) override {
    task(S, S.task(), TaskStep::Resume, Now);
  }

  void fork(const ThreadState &S, const Team &, Time) override {
    if (!S.Teams.empty())
      ++S.Teams.back()->data<uint64_t>();
  }
  void teamEnd(const ThreadState &S, const Team &Of, Time) override {
    if (Of.Primary != None && Of.Primary != S.Info->Number)
      return;
    std::vector<Team::Member> Members = Of.Members;
    std::ranges::sort(Members, {}, &Team::Member::Number);
    std::vector<uint32_t> Threads;
    Threads.reserve(Members.size());
    for (const Team::Member &M : Members)
      Threads.push_back(M.Thread);
    Teams.push({Of.Ordinal, Of.ParentOrdinal, Of.data<uint64_t>(),
                &*Lists.insert(Threads).first});
  }
};

/// One process's, with the indices counting from its first.
struct OwnTeams {
  std::vector<Otf2Plan::TeamComm> Comms;
  std::map<uint32_t, uint32_t> Lone;
};

OwnTeams nameTeams(TeamCollector &Found, uint64_t FirstLocation,
                   Spool<uint64_t> &Indices) {
  OwnTeams Own;
  for (const uint32_t Number : Found.Lone) {
    Own.Lone[Number] = Own.Comms.size();
    Own.Comms.push_back({{FirstLocation + Number}, OTF2_UNDEFINED_COMM});
  }
  std::map<std::pair<OTF2_CommRef, const void *>, uint32_t> Known;
  // By ordinal: a team's index, and how many of its children are yet to come.
  std::map<uint64_t, std::pair<uint32_t, uint64_t>> Parents;
  Found.Teams.finish();
  for (auto In = Found.Teams.read(); In.peek(); In.pop()) {
    const TeamCollector::Instance &Of = *In.peek();
    OTF2_CommRef Parent = OTF2_UNDEFINED_COMM;
    if (const auto Above = Parents.find(Of.Parent); Above != Parents.end()) {
      Parent = Above->second.first;
      if (!--Above->second.second)
        Parents.erase(Above);
    }
    const auto [Entry, IsNew] =
        Known.try_emplace({Parent, Of.Threads}, Own.Comms.size());
    Indices.push(Entry->second);
    if (Of.Children)
      Parents[Of.Ordinal] = {Entry->second, Of.Children};
    if (!IsNew)
      continue;
    Own.Comms.push_back({{}, Parent});
    for (const uint32_t Number : *Of.Threads)
      Own.Comms.back().Locations.push_back(FirstLocation + Number);
  }
  Indices.seal();
  return Own;
}

} // namespace

Otf2Plan planOtf2(const Trace &T, bool WithDevices) {
  Otf2Plan Plan;
  std::vector<uint64_t> Sizes(T.Ranks, 1);
  for (const Process &P : T.Processes)
    Sizes[P.Rank] = std::max<size_t>(P.Threads.size(), 1);
  Plan.FirstLocation.push_back(0);
  for (const uint64_t Size : Sizes)
    Plan.FirstLocation.push_back(Plan.FirstLocation.back() + Size);
  for (const Process &P : T.Processes) {
    Plan.Programs[P.Program];
    if (!P.Counters.empty())
      Plan.Counters[P.Counters];
    for (const DeviceStream &Stream : P.Devices.Streams)
      if (WithDevices)
        Plan.Streams.emplace_back(&P, &Stream);
  }
  OTF2_StringRef Strings = 0;
  for (auto &[Name, Id] : Plan.Programs)
    Id = Strings++;
  OTF2_MetricRef Metrics = 0;
  for (auto &[Names, Id] : Plan.Counters)
    Id = Metrics++;
  for (RegionRef Id{}; Id < T.Regions.size(); ++Id)
    if (T.Regions[Id].Role == abi::Role::Value)
      Plan.Values[Id] = Metrics++;
  Plan.EventCounts.resize(Plan.FirstLocation.back() + Plan.Streams.size());

  for (const Communicator &C : T.Comms)
    Plan.IsNameable.push_back(!std::ranges::count(C.Members, None) &&
                              !std::ranges::count(C.OtherMembers, None));

  std::map<abi::CommKind, uint32_t> Counts;
  for (const Communicator &C : T.Comms)
    Plan.Refs.push_back(Counts[std::max(C.Shape, abi::CommKind::Inter)]++);
  Plan.MpiComms = Counts[abi::CommKind::Inter];
  Plan.FirstHandle.resize(T.Ranks + 1);
  Plan.FirstHandle[0] = Counts[abi::CommKind::File];
  for (const Process &P : T.Processes)
    Plan.FirstHandle[P.Rank + 1] = P.Paths.size() - 1;
  std::partial_sum(Plan.FirstHandle.begin(), Plan.FirstHandle.end(),
                   Plan.FirstHandle.begin());
  // Group 0 lists the locations, and must come first.
  for (size_t Id = 0; Id < T.Comms.size(); ++Id)
    Plan.Refs[Id] += T.Comms[Id].Shape == abi::CommKind::Group;

  Plan.Teams.resize(T.Ranks);
  Plan.FirstTeamComm.resize(T.Ranks);
  Plan.LoneTeams.resize(T.Ranks);
  gather<OwnTeams>(
      T, {},
      [&](const Process &P, OwnTeams &Own) {
        TeamCollector Found;
        ReplayResult Result =
            P.UsesOpenMP ? replay(T, P, Found) : ReplayResult();
        Own = nameTeams(Found, Plan.FirstLocation[P.Rank], Plan.Teams[P.Rank]);
        return Result;
      },
      [&](const Process &P, OwnTeams &Own) {
        const uint32_t First = Plan.FirstTeamComm[P.Rank] =
            Plan.TeamComms.size();
        for (const auto &[Number, Index] : Own.Lone)
          Plan.LoneTeams[P.Rank][Number] = First + Index;
        for (Otf2Plan::TeamComm &Each : Own.Comms) {
          Each.Parent +=
              Each.Parent == OTF2_UNDEFINED_COMM ? 0 : Plan.MpiComms + First;
          Plan.TeamComms.push_back(std::move(Each));
        }
      });
  return Plan;
}

} // namespace instr
