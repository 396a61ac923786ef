// What each record means for a thread's frames, and for the path that they
// continue.
#include "runtime/core/Regions.h"
#include "runtime/core/fold/Aggregator.h"

#include <utility>

namespace instr::rt::fold {

void Aggregator::charge(ThreadReplay &T, uint64_t Now) {
  const OpenFrame &In = T.Stack.back();
  const uint64_t Length = Now - std::min(T.Last, Now);
  // Between parallel regions a worker is idle.
  if (Totals.IsProvisional)
    Totals.addProvisional(In.Node, 0, Length);
  else if (!T.IsWorker || T.Stack.Size > 1)
    Totals.add(In.Node, 0, Length);
  if (T.Teams.Size && isWait(In))
    TeamTotals::wait(Totals, T, Teams[T.Teams.back().Team].Region, Length);
  T.Last += Totals.IsProvisional ? 0 : Length;
}

/// Gives a new entry its depth, and ends recursion as the analysis's call tree
/// does.
void Aggregator::place(uint32_t Node) {
  abi::Total &New = Totals[Node];
  New.Depth = std::min(Totals[New.Parent].Depth + 1, UINT16_MAX);
  if (New.Depth > abi::DeepestRecursion || Node > abi::LargestTree)
    for (uint32_t Up = New.Parent; Up && !New.IsLeaf; Up = Totals[Up].Parent)
      New.IsLeaf = Totals[Up].Key == New.Key && Totals[Up].Kind == New.Kind;
}

/// Returns the entry below `From` for the part of the thread's call stack that
/// its recorded frames lack.
uint32_t Aggregator::descendCallers(const ThreadReplay &T, uint32_t From) {
  uint32_t First = T.Stack.Size > 1 ? T.CallerCount : 0;
  while (First)
    if (T.Callers[--First] == abi::RecordedCall)
      break;
  // New stacks turn up for as long as a program runs. So in a large table only
  // the innermost instruction is kept, of which there are only so many.
  constexpr uint32_t MostWithStacks = 30000;
  if (Totals.size() > MostWithStacks && T.CallerCount)
    First = T.CallerCount - 1;
  do {
    const uint16_t Depth = Totals[From].Depth;
    From = Totals.find(TotalKind::Caller, From,
                       First < T.CallerCount ? T.Callers[First]
                                             : abi::RecordedCall);
    Totals[From].Depth = Depth;
  } while (++First < T.CallerCount);
  return From;
}

void Aggregator::push(ThreadReplay &T, OpenFrame New, uint32_t Region, Kind Is,
                      bool IsCall, uint64_t Now) {
  charge(T, Now);
  T.HasWorked = true;
  const abi::RegionDef &Def = regionAt(Region).Def;
  New.Region = Region;
  New.Is = Is == Kind::Plain && Def.Paradigm != abi::Paradigm::User ? Kind::Call
                                                                    : Is;
  New.Entered = Now;
  const abi::Role Role =
      Is == Kind::EndBarrier ? abi::Role::ImplicitBarrier : Def.Role;
  New.CountsAs = abi::categoryOf(Def.Paradigm, Role);
  New.Role = Def.Paradigm == abi::Paradigm::OpenMP ? Role : abi::Role::Function;
  if (abi::comesWithStack(Def.Paradigm))
    New.Anchor = descendCallers(T, New.Anchor);
  descend(New,
          Is == Kind::EndBarrier ? TotalKind::EndBarrier : TotalKind::Frame);
  Totals.add(New.Node, IsCall, 0);
  if (T.Teams.Size)
    TeamTotals::enter(T, New, Now);
  T.Stack.push(New);
}

void Aggregator::pop(ThreadReplay &T, uint64_t Now) {
  charge(T, Now);
  const OpenFrame &Old = T.Stack.pop();
  if (T.Teams.Size && Old.Role != abi::Role::Function && !Totals.reserve(64))
    Teams.leave(Totals, T, Old, Now);
}

void Aggregator::fork(ThreadReplay &T, const abi::Event &E, uint64_t Now) {
  const auto Record = E.as<abi::event::Fork>();
  const auto Region = static_cast<uint32_t>(Record.Region);
  const OpenTeam *Outer = T.Teams.Size ? &Teams[T.Teams.back().Team] : nullptr;
  OpenTeam New{Record.Team,
               ++TeamCount,
               Now,
               UINT64_MAX,
               T.Stack.back(),
               Region,
               (regionAt(Region).Def.Role != abi::Role::Teams) +
                   (Outer ? Outer->Level : 0)};
  New.Opener.Lineage = 0;
  New.Opener.Id = New.Id;
  constexpr uint16_t DeepestPath = 64;
  const uint32_t Above = Outer ? Outer->Path : 0;
  New.Path = Totals[Above].Depth == DeepestPath
                 ? Above
                 : Totals.find(TotalKind::Team, Above, Region);
  Totals[New.Path].Depth = Totals[Totals[New.Path].Parent].Depth + 1;
  charge(T, Now);
  Teams.begin(T, OpenTeams[New.Id] = Teams.create(New), 0, Now);
  push(T, New.Opener, Region, Kind::Fork, true, Now);
}

void Aggregator::beginMember(ThreadReplay &T, const abi::Event &E,
                             uint64_t Now) {
  const auto Record = E.as<abi::event::TeamBegin>();
  const uint64_t Id = Record.Team;
  const auto Region = static_cast<uint32_t>(Record.Region),
             Number = static_cast<uint32_t>(Record.Member);
  const bool IsOwn = T.Teams.Size && Teams[T.Teams.back().Team].Id == Id;
  // libgomp runs the teams of a league one after the other, on the thread that
  // opens it.
  if (IsOwn && T.Stack.back().Is == Kind::EndBarrier &&
      T.Stack.end()[-2].Is == Kind::Fork)
    pop(T, Now);
  if (IsOwn && T.Stack.back().Is == Kind::Fork) {
    T.Stack.push(T.Stack.back()).Is = Kind::PrimaryPart;
    return;
  }
  while (isWaitingWorker(T))
    leaveTeam(T, Now);
  T.IsWorker = true;
  const uint32_t *Open = OpenTeams.find(Id);
  const uint32_t Team =
      Open && std::exchange(T.LastTeam, Teams[*Open].Serial) !=
                  Teams[*Open].Serial
          ? *Open
          : Teams.create({Id, ++TeamCount, Now, Now, {.Id = Id}, Region, 1});
  charge(T, Now);
  Teams.begin(T, Team, Number, Now);
  push(T, Teams[Team].Opener, Region, Kind::WorkerPart, true, Now);
}

/// Closes the innermost parallel region, with its barrier if that is open.
void Aggregator::leaveTeam(ThreadReplay &T, uint64_t Now) {
  const uint32_t Team = T.Teams.back().Team;
  if (T.Stack.back().Is == Kind::EndBarrier)
    pop(T, Now);
  const bool Joins = T.Stack.back().Is == Kind::Fork;
  pop(T, Now);
  Teams.end(T, Now);
  if (Joins) {
    OpenTeams.erase(Teams[Team].Id);
    for (ThreadReplay *Other : Threads)
      if (isWaitingWorker(*Other) && Other->Teams.back().Team == Team)
        leaveTeam(*Other, std::max(Now, Other->Last));
    Teams.join(Totals, Team, Now);
  }
  Teams.forget(Team);
}

/// The `Lineage` entry that says where a new task continues the call tree. A
/// recursive task shares its ancestor's. The key is the function of the
/// task's construct, and the entry that the task hangs from.
uint32_t Aggregator::lineageOf(const ThreadReplay &T, uint32_t Region) {
  // Only the pass says which function holds a construct.
  const std::string_view Holder = regionAt(Region).Def.Caller;
  uint32_t Function = Holder.empty() ? Region : 0;
  for (const char Letter : Holder.substr(0, Holder.find('.')))
    Function = spread(uint64_t{Function} << 8 | static_cast<uint8_t>(Letter));
  const OpenFrame &In = T.Stack.back();
  for (uint32_t Up = In.Lineage; Up; Up = Totals[Up].Parent)
    if (Totals[Up].Key >> 32 == Function)
      return Up;
  return Totals.find(TotalKind::Lineage, In.Lineage,
                     uint64_t{Function} << 32 | In.Anchor);
}

void Aggregator::beginTask(ThreadReplay &T, const abi::Event &E, uint64_t Now) {
  const auto Record = E.as<abi::event::TaskBegin>();
  const auto Region = static_cast<uint32_t>(Record.Region);
  OpenTask *Own = Tasks.find(T.LastTask);
  if (!Own) {
    OpenPattern *Pattern =
        Record.Pattern ? Patterns.find(Record.Pattern) : nullptr;
    *(Own = &Tasks[T.LastTask]) =
        Pattern ? Pattern->Each
                : OpenTask{lineageOf(T, Region), T.Index, false};
    if (Pattern && --Pattern->Unstarted == 0)
      Patterns.erase(Record.Pattern);
  }
  T.IsWorker |= T.Stack.Size == 1 && Own->Creator != T.Index;
  push(T,
       {.Anchor = static_cast<uint32_t>(Totals[Own->Lineage].Key),
        .Lineage = Own->Lineage,
        .Id = T.LastTask},
       Region, Kind::Task, !std::exchange(Own->HasStarted, true), Now);
}

/// Ends the innermost frame that the shadow stack has.
void Aggregator::popRecorded(ThreadReplay &T, EventKind By, uint64_t Now) {
  size_t Lifted = liftRanges(T, Now);
  while (isWaitingWorker(T)) {
    leaveTeam(T, Now);
    Lifted += liftRanges(T, Now);
  }
  --T.Depth;
  OpenFrame &Top = T.Stack.back();
  const Kind Is = Top.Is;
  if (Is == Kind::Task && By != EventKind::TaskSuspend)
    Tasks.erase(Top.Id);
  if (Is <= Kind::Task) {
    pop(T, Now);
  } else if (Is == Kind::PrimaryPart || Is == Kind::WorkerPart) {
    Top.Is = Kind::WorkerWaiting;
    T.Stack.Size -= Is == Kind::PrimaryPart;
    push(T, T.Stack.back(), Top.Region, Kind::EndBarrier, true, Now);
  } else {
    leaveTeam(T, Now);
  }
  if (!T.Ranges.Size)
    return;
  // A task or a member takes its ranges with it.
  for (size_t Left = Is <= Kind::Call ? 0 : Lifted, Next = T.Ranges.Size; Left;)
    if (OpenRange &Each = T.Ranges[--Next]; Each.Region) {
      Each.IsOver = true;
      --Left;
    }
  lowerRanges(T, Lifted, Now);
  if (std::ranges::any_of(T.Ranges, &OpenRange::IsOver))
    lowerRanges(T, liftRanges(T, Now), Now);
}

/// A record that opens and closes no frame of the shadow stack.
void Aggregator::note(ThreadReplay &T, const abi::Event &E, uint64_t Now) {
  const OpenFrame &In = T.Stack.back();
  switch (E.Kind) {
  case EventKind::ThreadStart:
    T.HasWorked = true;
    return;
  case EventKind::Polls:
    if (T.Stack.Size > 1 && Now > In.Entered) {
      // The time between them is the caller's.
      const uint64_t Between =
          std::min(E.as<abi::event::Polls>().TicksBetween, Now - T.Last);
      Totals.add(In.Node, E.as<abi::event::Polls>().More, -Between);
      Totals.add(T.Stack.end()[-2].Node, 0, Between);
    }
    return;
  case EventKind::Stack:
    T.CallerCount =
        std::min<uint64_t>(E.as<abi::event::Stack>().Kept, T.CallerCount);
    for (unsigned I = 1; I < E.Count && T.CallerCount < abi::DeepestStack; ++I)
      T.Callers[T.CallerCount++] = E[I];
    return;
  case EventKind::Sample: {
    const auto Record = E.as<abi::event::Sample>();
    const uint64_t Weight = Record.Microseconds;
    Totals.add(TotalKind::ThreadCpu, 0, T.Index, Record.InInstr ? Weight : 0,
               Weight + Record.Unobserved);
    Totals.add(0, Record.FreeLocks, 0);
    if (T.IsWorker && T.Stack.Size == 1)
      return Totals.add(TotalKind::Idle, 0, 0, 1, Weight);
    // What an API call does inside its library is that call's.
    if (In.CountsAs != abi::Category::Compute)
      return Totals.add(TotalKind::Caller, In.Node, abi::RecordedCall, 1,
                        Weight);
    const uint32_t Innermost = descendCallers(T, In.Node);
    if (Record.InFaults)
      Totals.add(TotalKind::Faults, Innermost, 0, 0, Record.InFaults);
    return Totals.add(Innermost, 1, Weight);
  }
  case EventKind::FileCalls: {
    const auto Record = E.as<abi::event::FileCalls>();
    const uint64_t Key =
        abi::fileKeyOf(Record.Path, static_cast<unsigned>(Record.Operation),
                       abi::sizeClassOf(Record.Bytes / Record.Calls));
    Totals.add(In.Node, Record.Calls - 1, 0);
    Totals.add(TotalKind::FileCalls, In.Node, Key, Record.Calls, Record.Bytes);
    return Totals.add(TotalKind::FileTime, In.Node, Key, 0,
                      Now - std::min(Now, In.Entered));
  }
  case EventKind::RangeBegin:
    return beginRange(T, E, Now);
  case EventKind::RangeEnd:
    return endRange(T, E, Now);
  case EventKind::TaskCreate: {
    const auto Record = E.as<abi::event::TaskCreate>();
    const OpenTask New{lineageOf(T, Record.Region), T.Index, false};
    if (Record.Parts)
      Patterns[T.LastTask] = {New, Record.Parts};
    else if (!(Record.Traits & abi::LoopPattern) && !Tasks.find(T.LastTask))
      Tasks[T.LastTask] = New;
    return;
  }
  case EventKind::Chunk:
    if (T.Teams.Size)
      Totals.add(TotalKind::Work, 0,
                 T.Stack.end()[In.Is == Kind::Plain ? -2 : -1].Region,
                 1 + E.as<abi::event::Chunk>().More, 0);
    return;
  default:
    if (In.Region)
      Messages.add(Totals, E, In.Region);
  }
}

void Aggregator::apply(ThreadReplay &T, const abi::Event &E, uint64_t Now) {
  if (E.Kind == EventKind::TaskCreate)
    T.LastTask += abi::unzigzag(E.as<abi::event::TaskCreate>().Task);
  else if (E.Kind == EventKind::TaskBegin)
    T.LastTask += abi::unzigzag(E.as<abi::event::TaskBegin>().Task);
  switch (abi::eventInfo(E.Kind).Effect) {
  case abi::StackEffect::Push:
    if (E.Kind == EventKind::Fork)
      fork(T, E, Now);
    else if (E.Kind == EventKind::TeamBegin)
      beginMember(T, E, Now);
    else if (E.Kind == EventKind::TaskBegin)
      beginTask(T, E, Now);
    else if (E.Kind == EventKind::Enter)
      push(T, T.Stack.back(), E.as<abi::event::Enter>().Region, Kind::Plain,
           /*IsCall=*/true, Now);
    else
      push(T, T.Stack.back(), E.as<abi::event::Resume>().Region, Kind::Plain,
           /*IsCall=*/false, Now);
    ++T.Depth;
    break;
  case abi::StackEffect::Pop:
    if (T.Depth)
      popRecorded(T, E.Kind, Now);
    break;
  case abi::StackEffect::Cut:
    while (T.Depth > E.as<abi::event::Unwind>().Depth && !makeRoom(T))
      popRecorded(T, E.Kind, Now);
    break;
  case abi::StackEffect::None:
    note(T, E, Now);
    break;
  }
  if (isWaitingWorker(T))
    if (const uint64_t Joined = Teams[T.Teams.back().Team].Joined;
        Joined <= Now)
      leaveTeam(T, std::max(Joined, T.Last));
}

void Aggregator::finish(ThreadReplay &T, uint64_t End) {
  while (T.Stack.Size > 1 && !makeRoom(T))
    if (const Kind Is = T.Stack.back().Is; Is <= Kind::Task)
      pop(T, End);
    else if (Is == Kind::PrimaryPart)
      T.Stack.pop();
    else
      leaveTeam(T, End);
  if (T.IsMain || (T.Closed && T.HasWorked))
    charge(T, End);
}

} // namespace instr::rt::fold
