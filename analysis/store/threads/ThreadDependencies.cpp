#include "analysis/store/threads/ThreadDependencies.h"

namespace instr {

using abi::Role;

struct ThreadDependencies::TeamState {
  /// The last member to arrive at a barrier, or to make or end a task; and that
  /// as it was when the last barrier opened.
  Act Last, AtBarrier;
  uint64_t Barriers = 0;
  /// When the barrier before that one opened.
  Time InStep = 0;
  /// The last member to leave an ordered region.
  Act Ordered;
  /// The members in a reduction or a copyprivate, which may hide a barrier.
  size_t Reducing = 0;
};

/// Of a task's children or a group's tasks: the last to end on each thread.
struct ThreadDependencies::TaskEnds {
  std::vector<Act> ByThread;

  void add(Act End) {
    const auto Own = std::ranges::find(ByThread, End.Thread, &Act::Thread);
    (Own == ByThread.end() ? ByThread.emplace_back() : *Own) = End;
  }
};

struct ThreadDependencies::TaskState {
  /// Of an implicit task: the barriers that it has left.
  uint64_t Barriers = 0;
  /// Its own end, if a task depends on it; and the ends that it depends on.
  std::shared_ptr<Act> End;
  std::vector<std::shared_ptr<Act>> Awaited;
  /// Where it has last ended or been suspended.
  Act Left;
  std::shared_ptr<TaskEnds> Children, Siblings;
};

ThreadDependencies::ThreadDependencies(const Scope &Of)
    : Collector(Of), Log(Of), Calls(P.Threads.size()),
      LastActs(P.Threads.size()), Opened(P.Threads.size()) {
  Paths.Log = &Log;
  for (uint32_t Id = P.Objects.size(); Id-- > 1;)
    ObjectAt[P.Objects[Id].Address] = Id;
  for (uint32_t I = 0; I < P.Devices.Streams.size(); ++I)
    for (const DeviceWork &Work : P.Devices.Streams[I].Work)
      Finishes.push_back({static_cast<uint32_t>(P.Threads.size() + I),
                          P.ToTime(Work.EndTicks)});
  std::ranges::sort(Finishes, {}, &Act::When);
}

void ThreadDependencies::addWait(WaitKind Kind, const ThreadState &S,
                                 uint32_t Path, Act By, Time Now, Time Since,
                                 uint32_t Object) {
  Found.Edges.push({S.Last,
                    Now,
                    std::min(By.When, Now),
                    Since,
                    {P.Rank, S.Info->Number},
                    {By.Thread == None ? None : P.Rank, By.Thread},
                    Path,
                    Kind,
                    /*MayWait=*/By.Thread != S.Info->Number,
                    /*SharesCall=*/false,
                    Object});
}

void ThreadDependencies::addOrder(WaitKind Kind, const ThreadState &S, Act By,
                                  Time Now, uint32_t Object) {
  if (By.Thread != None)
    Found.Edges.push({Now,
                      Now,
                      By.When,
                      UINT64_MAX,
                      {P.Rank, S.Info->Number},
                      {P.Rank, By.Thread},
                      S.Stack.back().Node,
                      Kind,
                      /*MayWait=*/true,
                      /*SharesCall=*/false,
                      Object});
}

void ThreadDependencies::addAwaited(const ThreadState &S, const Frame &In,
                                    Act By, Time Now, WaitKind Kind) {
  if (By.Thread != None && By.Thread != S.Info->Number)
    Found.Edges.push({In.CountsAs == Category::OpenMP ? S.Last : Now,
                      Now,
                      By.When,
                      UINT64_MAX,
                      {P.Rank, S.Info->Number},
                      {P.Rank, By.Thread},
                      In.Node,
                      Kind});
}

void ThreadDependencies::leaveTaskwait(const ThreadState &S, const Frame &In,
                                       Time Now) {
  auto &Own = S.task().data<TaskState>();
  // With a depend clause, it waits only for those that the clause names.
  if (Own.Awaited.empty() && Own.Children)
    for (const Act &End : std::exchange(Own.Children->ByThread, {}))
      addAwaited(S, In, End, Now);
  for (const auto &End : std::exchange(Own.Awaited, {}))
    addAwaited(S, In, *End, Now);
}

void ThreadDependencies::actInTeam(const ThreadState &S, const Team &In,
                                   Time Now) {
  In.data<TeamState>().Last = {S.Info->Number, Now};
  LastActs[S.Info->Number] = Now;
}

void ThreadDependencies::openBarrier(const std::vector<Act> &All) {
  if (All.size() < 2)
    return;
  const Time Ready = std::ranges::max(All, {}, &Act::When).When;
  const auto Members = static_cast<uint32_t>(All.size());
  for (const auto &[Thread, When] : All) {
    Found.Barriers.push({BarrierCount, When, When, Thread, 0, Members, false});
    Opened[Thread] = {BarrierCount, 0, Ready, Thread, 0, Members, true};
  }
  ++BarrierCount;
}

void ThreadDependencies::leaveBarrier(const ThreadState &S, uint32_t Path) {
  BarrierPart Own = std::exchange(Opened[S.Info->Number], {});
  Own.Begin = S.Last;
  Own.Path = Path;
  if (Own.Members)
    Found.Barriers.push(Own);
}

/// The first member to leave finds all the others still there.
void ThreadDependencies::leaveTeamBarrier(const ThreadState &S,
                                          const Frame &In) {
  const Team &Of = *S.Teams.back();
  const bool HoldsAll = abi::isBarrier(T.regionOf(In.Site).Role) ||
                        Of.data<TeamState>().Reducing-- == Of.Members.size();
  if (HoldsAll && !Opened[S.Info->Number].Members) {
    Arrivals.clear();
    for (const Team::Member &Each : Of.Members)
      Arrivals.push_back(
          {Each.Thread, std::max(LastActs[Each.Thread], Of.Forked)});
    openBarrier(Arrivals);
  }
  leaveBarrier(S, In.Node);
}

ThreadDependencies::Act
ThreadDependencies::releaseOf(const ThreadState &S, const Frame &In, Time Now) {
  const OpenCall &Own = Calls[S.Info->Number];
  const SyncObject &Object = P.Objects[Own.Object];
  const auto Holder = std::ranges::find(P.Threads, Own.HolderTid, &Thread::Tid);
  const uint32_t Number = Holder == P.Threads.end() ? None : Holder->Number;
  if (Object.Type == abi::SyncType::Thread)
    return {Number, Ends.contains(Number) ? Ends[Number] : Now};
  const auto Last = Woken.find(Object.Address);
  // Without a release it has timed out, or the trace ends first.
  return Last != Woken.end() && Last->second.When >= In.Entered
             ? Last->second
             : Act{Number, Now};
}

void ThreadDependencies::addObjectWait(const ThreadState &S, const Frame &In,
                                       Time Now) {
  const Region &R = T.regionOf(In.Site);
  const OpenCall &Own = Calls[S.Info->Number];
  const SyncObject &Object = P.Objects[Own.Object];
  const uint32_t Path =
      R.Paradigm == abi::Paradigm::Threads ? Own.Path : In.Node;
  const Act By = releaseOf(S, In, Now);
  addWait(R.Role == Role::LockWait ? WaitKind::LockContention
                                   : WaitKind::ForThread,
          S, Path, By, Now, UINT64_MAX, Own.Object);
  if (Object.Type == abi::SyncType::Barrier) {
    if (!Opened[S.Info->Number].Members)
      openBarrier(std::exchange(AtBarrier[Object.Address], {}));
    leaveBarrier(S, Path);
  } else if (Object.Type == abi::SyncType::Thread && !Unjoined.empty()) {
    // A join cannot name a thread that has ended. Most programs join their
    // threads in the order of their making.
    const uint32_t Joined = By.Thread == None ? *Unjoined.begin() : By.Thread;
    if (Unjoined.erase(Joined) && By.Thread == None)
      addOrder(WaitKind::ThreadEnd, S, {Joined, Ends[Joined]}, Now);
  }
}

void ThreadDependencies::addDeviceWait(const ThreadState &S, const Frame &In,
                                       Time Now) {
  const OpenCall &Own = Calls[S.Info->Number];
  if (Own.HasFailed ||
      (T.regionOf(In.Site).Role != Role::Synchronize && !Own.CopiesAtOnce))
    return;
  if (const auto After =
          std::ranges::upper_bound(Finishes, Now, {}, &Act::When);
      After != Finishes.begin())
    addWait(WaitKind::ForDevice, S, In.Node, After[-1], Now);
  else if (Finishes.empty() && !Own.CopiesAtOnce)
    addWait(WaitKind::ForDevice, S, In.Node, {None, Now}, Now);
}

void ThreadDependencies::addTeamWait(const ThreadState &S, const Frame &In,
                                     Time Now, bool Leaves) {
  const Region &R = T.regionOf(In.Site);
  auto &Of = S.Teams.back()->data<TeamState>();
  const bool LeavesBarrier = Leaves && abi::isBarrier(R.Role);
  // The first member to leave a barrier may reach the next before the last has
  // woken.
  if (LeavesBarrier && ++S.task().data<TaskState>().Barriers > Of.Barriers) {
    ++Of.Barriers;
    Of.InStep = std::max(Of.AtBarrier.When, S.Teams.back()->Forked);
    Of.AtBarrier = Of.Last;
  }
  // A member that has run tasks here is no longer comparable with the others.
  addWait(abi::waitsForTasks(R.Role) ? WaitKind::OmpTaskwait
                                     : WaitKind::OmpBarrier,
          S, In.Node, LeavesBarrier ? Of.AtBarrier : Of.Last, Now,
          LeavesBarrier && S.Last == In.Entered ? Of.InStep : UINT64_MAX);
}

void ThreadDependencies::enter(const ThreadState &S, Frame &F, bool, Time Now) {
  const Frame &Parent = S.Stack.back();
  if (!S.Teams.empty()) {
    if (Parent.Site != NoSite &&
        categoryOf(T.regionOf(Parent.Site)) == Category::OpenMP)
      addTeamWait(S, Parent, Now, /*Leaves=*/false);
    if (const Region &R = T.regionOf(F.Site);
        categoryOf(R) == Category::OpenMP && !abi::waitsForTasks(R.Role)) {
      actInTeam(S, *S.Teams.back(), Now);
      S.Teams.back()->data<TeamState>().Reducing += !abi::isBarrier(R.Role);
    }
  }
  if (T.regionOf(F.Site).Paradigm != abi::Paradigm::Threads)
    return;
  Frame Inlined = Parent;
  Inlined.Site = F.Site;
  Paths.Tree.descendToCaller(T, S, /*Inlined=*/true, Inlined);
  Paths.Tree.descend(Inlined);
  Calls[S.Info->Number].Path = Inlined.Node;
}

void ThreadDependencies::leave(const ThreadState &S, const Frame &F, Time Now) {
  if (F.Is == Frame::Kind::Plain)
    return;
  const Region &R = T.regionOf(F.Site);
  OpenCall &Own = Calls[S.Info->Number];
  const bool InTeam = !S.Teams.empty();
  if (InTeam && categoryOf(R) == Category::OpenMP) {
    addTeamWait(S, F, Now, /*Leaves=*/true);
    if (abi::waitsForTeam(R.Role))
      leaveTeamBarrier(S, F);
    else if (R.Role == Role::Taskwait)
      leaveTaskwait(S, F, Now);
  } else if (InTeam && R.Role == Role::Ordered) {
    S.Teams.back()->data<TeamState>().Ordered = {S.Info->Number, Now};
  } else if (InTeam && R.waitsForOrdered()) {
    if (const Act By = S.Teams.back()->data<TeamState>().Ordered;
        By.Thread != None)
      addWait(WaitKind::LockContention, S, F.Node, By, Now, UINT64_MAX, 0);
  } else if (Own.Object && (R.Role == Role::LockWait || R.Role == Role::Wait)) {
    addObjectWait(S, F, Now);
  } else if (R.Paradigm == abi::Paradigm::Cuda) {
    addDeviceWait(S, F, Now);
  }
  Own = {};
}

void ThreadDependencies::task(const ThreadState &S, const Task &Of,
                              TaskStep Step, Time Now) {
  const Act This{S.Info->Number, Now};
  auto &Own = Of.data<TaskState>();
  if (Step == TaskStep::Create && Of.Pattern) {
    Own.Siblings = Of.Pattern->data<TaskState>().Siblings;
    return;
  }
  if (Step == TaskStep::Create || Step == TaskStep::Loop) {
    auto &Children = S.task().data<TaskState>().Children;
    Own.Siblings =
        Children ? Children : Children = std::make_shared<TaskEnds>();
  } else if (Step == TaskStep::Start) {
    addAwaited(S, S.Stack.back(), {Of.Creator, Of.Created}, Now,
               WaitKind::TaskStart);
    for (const auto &End : std::exchange(Own.Awaited, {}))
      addAwaited(S, S.Stack.back(), *End, Now);
  } else if (Step == TaskStep::Resume) {
    addAwaited(S, S.Stack.back(), Own.Left, Now);
  } else {
    Own.Left = This;
  }
  if (Step == TaskStep::End) {
    if (Own.End)
      *Own.End = This;
    if (Own.Siblings)
      Own.Siblings->add(This);
    if (Of.Group)
      Of.Group->data<TaskEnds>().add(This);
  }
  if (Of.In && Step != TaskStep::Start && Step != TaskStep::Resume &&
      Step < TaskStep::Discard)
    actInTeam(S, *Of.In, Now);
}

void ThreadDependencies::dependence(const ThreadState &, const Task &Earlier,
                                    const Task &Later, Time) {
  auto &Before = Earlier.data<TaskState>();
  if (!Before.End)
    Before.End = std::make_shared<Act>(Before.Left);
  Later.data<TaskState>().Awaited.push_back(Before.End);
}

void ThreadDependencies::groupEnd(const ThreadState &S, const TaskScope &Of,
                                  Time Now) {
  for (const Act &End : Of.data<TaskEnds>().ByThread)
    addAwaited(S, S.Stack.back(), End, Now);
}

void ThreadDependencies::teamBegin(const ThreadState &S, const Team &Of,
                                   Time Now) {
  if (Of.Primary != S.Info->Number)
    addOrder(WaitKind::ThreadStart, S, {Of.Primary, Of.Forked}, Now);
  if (Of.ParentOrdinal == UINT64_MAX)
    Found.LargestTeam =
        std::max<uint32_t>(Found.LargestTeam, Of.Members.size());
}

void ThreadDependencies::event(const ThreadState &S, const abi::Event &E,
                               Time Now) {
  using abi::EventKind;
  namespace event = abi::event;
  if (S.Operation)
    return;
  Log.event(S, E, Now);
  OpenCall &Own = Calls[S.Info->Number];
  const Act This{S.Info->Number, Now};
  switch (E.Kind) {
  case EventKind::Blocked:
    Own.Object = E.as<event::Blocked>().Object;
    Own.HolderTid = E.as<event::Blocked>().HolderTid;
    ObjectAt[P.Objects[Own.Object].Address] = Own.Object;
    if (P.Objects[Own.Object].Type == abi::SyncType::Barrier) {
      Woken[P.Objects[Own.Object].Address] = This;
      AtBarrier[P.Objects[Own.Object].Address].push_back(This);
    }
    break;
  case EventKind::Wake:
    Woken[E.as<event::Wake>().Address] = This;
    break;
  case EventKind::Release:
    Released[E.as<event::Release>().Address] = This;
    break;
  case EventKind::Acquire:
    if (const auto By = Released.find(E.as<event::Acquire>().Address);
        By != Released.end() && By->second.Thread != This.Thread) {
      const auto Known = ObjectAt.find(By->first);
      addOrder(WaitKind::LockOrder, S, By->second, Now,
               Known == ObjectAt.end() ? None : Known->second);
    }
    break;
  case EventKind::ThreadCreate:
    Created[E.as<event::ThreadCreate>().Serial] = This;
    break;
  case EventKind::ThreadStart:
    if (const auto By = Created.extract(E.as<event::ThreadStart>().Serial))
      addOrder(WaitKind::ThreadStart, S, By.mapped(), By.mapped().When);
    break;
  case EventKind::Submit:
    Found.Launches[E.as<event::Submit>().Call] = {This.Thread,
                                                  S.Stack.back().Site, Now};
    break;
  case EventKind::Failed:
    Own.HasFailed = true;
    break;
  case EventKind::Copy:
    Own.CopiesAtOnce = !E.as<event::Copy>().Async;
    break;
  default:
    break;
  }
}

void ThreadDependencies::endThread(const ThreadState &S, Time Now) {
  Log.endThread(S, Now);
  Ends[S.Info->Number] = Now;
  if (S.IsPrograms)
    Unjoined.insert(S.Info->Number);
}

/// A process that exits does so on its main thread; one that was cut short ends
/// where it was last at work.
void ThreadDependencies::endProcess(
    const std::vector<const ThreadState *> &Alive, Time) {
  Time Latest = 0;
  for (const ThreadState *S : Alive)
    if (S && P.How != Ending::Exited && S->Stack.size() > 1 &&
        S->Stack.back().Is != Frame::Kind::Call &&
        S->Stack.back().Is != Frame::Kind::EndBarrier && S->Last >= Latest) {
      Latest = S->Last;
      Found.LastThread = S->Info->Number;
    }
}

void ThreadDependencies::finish(const ReplayResult &Replayed) {
  Found.End = Replayed.End;
  Found.Edges.seal();
  Found.Barriers.seal();
  Found.Activity = std::move(Log.Locations);
  Found.SerialTimes = std::move(Log.SerialTimes);
  for (const CallTree::Node &N : Paths.Tree.Nodes)
    Found.Paths.push_back({N.Site, N.Parent});
}

} // namespace instr
