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
};

struct ThreadDependencies::TaskState {
  /// Of an implicit task: the barriers that it has left.
  uint64_t Barriers = 0;
  /// Its own end, if a task depends on it; and the ends that it depends on.
  std::shared_ptr<Act> End;
  std::vector<std::shared_ptr<Act>> Awaited;
};

ThreadDependencies::ThreadDependencies(const Scope &Of)
    : Collector(Of), Log(Of), Calls(P.Threads.size()) {
  Paths.Log = &Log;
  for (uint32_t I = 0; I < P.Devices.Streams.size(); ++I)
    for (const DeviceWork &Work : P.Devices.Streams[I].Work)
      Finishes.push_back({static_cast<uint32_t>(P.Threads.size() + I),
                          P.ToTime(Work.EndTicks)});
  std::ranges::sort(Finishes, {}, &Act::When);
}

void ThreadDependencies::addWait(WaitKind Kind, const ThreadState &S,
                                 uint32_t Path, Act By, Time Now, Time Since) {
  Found.Edges.push({S.Last,
                    Now,
                    std::min(By.When, Now),
                    Since,
                    {P.Rank, S.Info->Number},
                    {By.Thread == None ? None : P.Rank, By.Thread},
                    Path,
                    Kind,
                    /*MayWait=*/By.Thread != S.Info->Number});
}

void ThreadDependencies::addOrder(WaitKind Kind, const ThreadState &S, Act By,
                                  Time Now) {
  if (By.Thread != None)
    Found.Edges.push({Now,
                      Now,
                      By.When,
                      UINT64_MAX,
                      {P.Rank, S.Info->Number},
                      {P.Rank, By.Thread},
                      S.Stack.back().Node,
                      Kind});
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
        categoryOf(R) == Category::OpenMP && !abi::waitsForTasks(R.Role))
      S.Teams.back()->data<TeamState>().Last = {S.Info->Number, Now};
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
  } else if (InTeam && R.Role == Role::Ordered) {
    S.Teams.back()->data<TeamState>().Ordered = {S.Info->Number, Now};
  } else if (InTeam && R.waitsForOrdered()) {
    if (const Act By = S.Teams.back()->data<TeamState>().Ordered;
        By.Thread != None)
      addWait(WaitKind::LockContention, S, F.Node, By, Now);
  } else if (Own.Object && (R.Role == Role::LockWait || R.Role == Role::Wait)) {
    addWait(R.Role == Role::LockWait ? WaitKind::LockContention
                                     : WaitKind::ForThread,
            S, R.Paradigm == abi::Paradigm::Threads ? Own.Path : F.Node,
            releaseOf(S, F, Now), Now);
  } else if (R.Paradigm == abi::Paradigm::Cuda) {
    addDeviceWait(S, F, Now);
  }
  Own = {};
}

void ThreadDependencies::task(const ThreadState &S, const Task &Of,
                              TaskStep Step, Time Now) {
  const Act This{S.Info->Number, Now};
  if (Step == TaskStep::Start) {
    addOrder(WaitKind::TaskStart, S, {Of.Creator, Of.Created}, Now);
    if (auto *Own = Of.find<TaskState>())
      for (const auto &End : std::exchange(Own->Awaited, {}))
        addOrder(WaitKind::TaskDependence, S, *End, Now);
  }
  if (auto *Own = Of.find<TaskState>();
      Step == TaskStep::End && Own && Own->End)
    *Own->End = This;
  if (Of.In && !(Step == TaskStep::Create && Of.Pattern) &&
      Step != TaskStep::Start && Step != TaskStep::Resume &&
      Step < TaskStep::Discard)
    Of.In->data<TeamState>().Last = This;
}

void ThreadDependencies::dependence(const ThreadState &S, const Task &Earlier,
                                    const Task &Later, Time) {
  // A taskwait has an edge of its own.
  if (&Later == &S.task())
    return;
  std::shared_ptr<Act> &End = Earlier.data<TaskState>().End;
  if (!End)
    End = std::make_shared<Act>();
  Later.data<TaskState>().Awaited.push_back(End);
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
    if (P.Objects[Own.Object].Type == abi::SyncType::Barrier)
      Woken[P.Objects[Own.Object].Address] = This;
    break;
  case EventKind::Wake:
    Woken[E.as<event::Wake>().Address] = This;
    break;
  case EventKind::Release:
    Released[E.as<event::Release>().Address] = This;
    break;
  case EventKind::Acquire:
    if (const auto By = Released.find(E.as<event::Acquire>().Address);
        By != Released.end() && By->second.Thread != This.Thread)
      addOrder(WaitKind::LockOrder, S, By->second, Now);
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
  Found.Activity = std::move(Log.Locations);
  Found.SerialTimes = std::move(Log.SerialTimes);
  for (const CallTree::Node &N : Paths.Tree.Nodes)
    Found.Paths.push_back({N.Site, N.Parent});
}

} // namespace instr
