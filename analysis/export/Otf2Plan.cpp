#include "analysis/export/Otf2Plan.h"

#include "analysis/model/Replay.h"

#include <map>
#include <set>

namespace instr {

namespace {

/// Finds each team's threads, in the order of their numbers in it.
struct TeamCollector final : Visitor {
  struct Instance {
    uint64_t Parent;
    const std::vector<uint32_t> *Threads;
  };
  std::vector<Instance> Teams;
  std::set<std::vector<uint32_t>> Lists;
  std::set<uint32_t> Lone;

  void task(const ThreadState &, const Task &Of, TaskStep, Time) override {
    if (!Of.In)
      Lone.insert(Of.Creator);
  }
  void taskReturn(const ThreadState &S, Time Now) override {
    task(S, S.task(), TaskStep::Resume, Now);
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
    Teams.resize(std::max<size_t>(Teams.size(), Of.Ordinal + 1));
    Teams[Of.Ordinal] = {Of.ParentOrdinal, &*Lists.insert(Threads).first};
  }
};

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
    if (!P.Counters.empty())
      Plan.Counters[P.Counters];
    for (const DeviceStream &Stream : P.Devices.Streams)
      if (WithDevices)
        Plan.Streams.emplace_back(&P, &Stream);
  }
  OTF2_MetricRef Metrics = 0;
  for (auto &[Names, Id] : Plan.Counters)
    Id = Metrics++;
  for (uint32_t Id = 0; Id < T.Regions.size(); ++Id)
    if (T.Regions[Id].Purpose == abi::Role::Value)
      Plan.Values[Id] = Metrics++;
  Plan.EventCounts.resize(Plan.FirstLocation.back() + Plan.Streams.size());

  for (const Communicator &C : T.Comms)
    Plan.IsNameable.push_back(!std::ranges::count(C.Members, None) &&
                              !std::ranges::count(C.OtherMembers, None));

  std::map<abi::CommKind, uint32_t> Counts;
  for (const Communicator &C : T.Comms)
    Plan.Refs.push_back(Counts[std::max(C.Shape, abi::CommKind::Inter)]++);
  Plan.MpiComms = Counts[abi::CommKind::Inter];
  // Group 0 lists the locations, and must come first.
  for (size_t Id = 0; Id < T.Comms.size(); ++Id)
    Plan.Refs[Id] += T.Comms[Id].Shape == abi::CommKind::Group;

  std::vector<TeamCollector> Found(T.Ranks);
  survey(T, {}, [&](const Process &P) {
    return P.UsesOpenMP ? replay(T, P, Found[P.Rank]) : ReplayResult();
  });

  Plan.Teams.resize(T.Ranks);
  Plan.LoneTeams.resize(T.Ranks);
  for (uint32_t Rank = 0; Rank < T.Ranks; ++Rank) {
    for (const uint32_t Number : Found[Rank].Lone) {
      Plan.LoneTeams[Rank][Number] = Plan.TeamComms.size();
      Plan.TeamComms.push_back(
          {{Plan.FirstLocation[Rank] + Number}, OTF2_UNDEFINED_COMM});
    }
    std::vector<uint32_t> &Teams = Plan.Teams[Rank];
    std::map<std::pair<OTF2_CommRef, const void *>, uint32_t> Known;
    for (const TeamCollector::Instance &Of : Found[Rank].Teams) {
      const OTF2_CommRef Parent = Of.Parent < Teams.size()
                                      ? Plan.MpiComms + Teams[Of.Parent]
                                      : OTF2_UNDEFINED_COMM;
      const auto [Entry, IsNew] =
          Known.try_emplace({Parent, Of.Threads}, Plan.TeamComms.size());
      Teams.push_back(Entry->second);
      if (!IsNew)
        continue;
      Otf2Plan::TeamComm &New = Plan.TeamComms.emplace_back();
      New.Parent = Parent;
      for (const uint32_t Number : *Of.Threads)
        New.Locations.push_back(Plan.FirstLocation[Rank] + Number);
    }
  }
  return Plan;
}

} // namespace instr
