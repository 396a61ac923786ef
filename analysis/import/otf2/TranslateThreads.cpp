// The records of teams, tasks, locks and threads.
#include "analysis/import/otf2/Translator.h"

namespace instr::otf2 {

namespace {

/// OTF2 numbers each paradigm's locks, where instr has addresses.
uint64_t addressOfLock(const Record &R) { return R[0] << 32 | R[1]; }

} // namespace

bool Translator::applyThreads(ThreadTranslation &S, const Record &R) {
  namespace event = abi::event;
  size_t Ahead = 0;
  switch (R.Is) {
  case Kind::ThreadFork: {
    const Record *Begin = S.next(Ahead);
    if (!Begin || Begin->Is != Kind::ThreadTeamBegin ||
        (*Begin)[0] == OTF2_UNDEFINED_COMM || Known.AnyParallel == NoSite)
      return true;
    S.put(event::Fork{idOf(parallelRegionAt(S, Ahead)), (*Begin)[0], R[1]});
    S.Forks.push_back(S.Stack.size());
    return true;
  }
  case Kind::ThreadJoin:
    if (!S.Forks.empty()) {
      closeDownTo(S, S.Forks.back());
      S.Forks.pop_back();
      S.put(event::Join{});
    }
    return true;
  case Kind::ThreadTeamBegin:
    beginMember(S, R);
    return true;
  case Kind::ThreadTeamEnd:
    // Its region, if that was left first, has ended the member's part.
    if (!S.Stack.empty() && S.Stack.back().Is == Open::Member &&
        (S.Forks.empty() || S.Forks.back() < S.Stack.size()))
      closeDownTo(S, S.Stack.size() - 1);
    return true;
  case Kind::ThreadTaskCreate:
    if (Known.AnyTask != NoSite) {
      const uint64_t Delta = taskDelta(S, S.taskOf(R));
      S.put(event::TaskCreate{idOf(foresight().Tasks[S.taskOf(R)].second),
                              Delta, 0, 0});
    }
    return true;
  case Kind::ThreadTaskSwitch:
    S.Task = S.taskOf(R);
    return true;
  case Kind::ThreadAcquireLock:
  case Kind::ThreadReleaseLock:
    applyLock(S, R);
    return true;
  case Kind::ThreadCreate:
    S.put(event::ThreadCreate{R[1]});
    return true;
  case Kind::ThreadBegin:
    Tids[R[1]] = S.Number + 1;
    S.put(event::ThreadStart{R[1]});
    return true;
  default:
    return false;
  }
}

/// The region that follows a team's beginning.
SiteRef Translator::parallelRegionAt(ThreadTranslation &S, size_t Ahead) const {
  const SiteRef Site = siteOf(S.next(Ahead), true);
  return Site != NoSite && T.Sites[Site].EndBarrier != NoSite
             ? Site
             : Known.AnyParallel;
}

void Translator::beginMember(ThreadTranslation &S, const Record &R) {
  if (R[0] == OTF2_UNDEFINED_COMM) {
    ++Found.UnknownTeams;
    return;
  }
  ++S.TeamCounts[R[0]];
  const auto Team = Defs.Teams.find(R[0]);
  if (Team == Defs.Teams.end())
    return S.refuse("events of a team that is not defined");
  const bool IsPrimary = !S.Forks.empty() && S.Forks.back() == S.Stack.size();
  // EZTrace's teams list no members of their own.
  uint64_t Number = IsPrimary ? 0 : S.Number;
  const GroupDef &Group = *Team->second.Group;
  if (const auto All = Defs.Participants.find(OTF2_PARADIGM_OPENMP);
      All != Defs.Participants.end() &&
      Group.Type == OTF2_GROUP_TYPE_COMM_GROUP)
    for (size_t I = 0; I < Group.Members.size(); ++I)
      if (Group.Members[I] < All->second.size() &&
          All->second[Group.Members[I]] == S.Location)
        Number = I;
  const SiteRef Site = parallelRegionAt(S, 0);
  S.put(abi::event::TeamBegin{idOf(Site), R[0], Number});
  S.Stack.push_back({Site, Open::Member});
  S.IsWorker |= !IsPrimary;
}

/// A replay makes a parallel region's last barrier itself, from the end of each
/// member's part. So the archive's own must not become a second frame.
bool Translator::endsMembersPart(ThreadTranslation &S, SiteRef Barrier) const {
  const SiteRef Parallel = S.Stack.back().Site;
  if (Barrier != T.Sites[Parallel].EndBarrier)
    return false;
  // A loop's barrier may have the same line. One with so many tasks in it is
  // taken for the last.
  constexpr size_t Farthest = 4096;
  size_t Ahead = 0;
  for (const Record *R = nullptr; Ahead < Farthest && (R = S.next(Ahead));)
    if (siteOf(R, false) == Barrier)
      return siteOf(S.next(Ahead), false) == Parallel;
  return true;
}

uint64_t Translator::taskDelta(ThreadTranslation &S, const TaskKey &Task) {
  auto &Tasks = foresight().Tasks;
  const uint64_t Id = Tasks.try_emplace(Task, Tasks.size() + 1, Known.AnyTask)
                          .first->second.first;
  return abi::zigzag(
      static_cast<int64_t>(Id - std::exchange(S.LastTaskId, Id)));
}

uint64_t Translator::objectOf(uint64_t Address, abi::SyncType Type) {
  const auto [Id, IsNew] = ObjectIds.try_emplace(Address, P.Objects.size());
  if (IsNew)
    P.Objects.push_back({Type, Address, "", NoPoint});
  return Id->second;
}

/// A call waits for a lock if another thread holds it or has asked first.
void Translator::beginWait(ThreadTranslation &S, const Region &Call) {
  using abi::SyncType;
  size_t Ahead = 0;
  const Record *Next = S.next(Ahead);
  const bool IsOpenMP = Call.Paradigm == abi::Paradigm::OpenMP;
  if (Next && Next->Is == Kind::ThreadAcquireLock && !Call.waitsForOrdered()) {
    const uint64_t Address = addressOfLock(*Next);
    LockState &Lock = Locks[Address];
    if (!Lock.Users.empty() && !Lock.Users.contains(S.Number))
      S.put(abi::event::Blocked{objectOf(Address, !IsOpenMP ? SyncType::Mutex
                                                  : Call.IsConstruct
                                                      ? SyncType::OmpCritical
                                                      : SyncType::OmpLock),
                                Lock.HolderTid});
    Lock.Users.insert(S.Number);
    S.Joined = Address;
  } else if (!IsOpenMP) {
    // Nothing says what it waits for, unless that is a thread. Each type has
    // one object, at an address that no lock has.
    const SyncType Type = Call.joinsThread() ? SyncType::Thread
                          : Call.Role == abi::Role::LockWait
                              ? SyncType::Mutex
                              : SyncType::Condition;
    S.put(abi::event::Blocked{
        objectOf(static_cast<uint64_t>(Type) + 1, Type),
        Next && Next->Is == Kind::ThreadWait ? Tids[(*Next)[1]] : 0});
  }
}

void Translator::applyLock(ThreadTranslation &S, const Record &R) {
  const uint64_t Address = addressOfLock(R);
  LockState &Lock = Locks[Address];
  if (R.Is == Kind::ThreadAcquireLock) {
    if (std::exchange(S.Joined, std::nullopt) != Address)
      Lock.Users.insert(S.Number);
    Lock.HolderTid = S.Number + 1;
    return S.put(abi::event::Acquire{Address});
  }
  if (const auto Own = Lock.Users.find(S.Number); Own != Lock.Users.end())
    Lock.Users.erase(Own);
  S.put(abi::event::Release{Address});
  if (Lock.Users.empty())
    Locks.erase(Address);
  else if (!Lock.Users.contains(S.Number))
    S.put(abi::event::Wake{Address, 0});
}

} // namespace instr::otf2
