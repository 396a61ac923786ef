#include "analysis/waits/ThreadWaits.h"

#include "analysis/profiles/Profile.h"

#include <algorithm>

namespace instr {

using abi::Role;

struct ThreadWaits::TeamState {
  /// The last member to arrive at a barrier, or to make or end a task; and that
  /// as it was when the last barrier opened.
  Act Last, AtBarrier;
  uint64_t Barriers = 0;
  /// When the barrier before that one opened; and the last member to leave an
  /// ordered region.
  Time InStep = 0;
  Act Ordered;
};

ThreadWaits::ThreadWaits(const Trace &T, const Process &P,
                         const Selection &Only, RankWaits &Into,
                         Spool<WaitState> &Waits)
    : T(T), P(P), Only(Only), Into(Into), Waits(Waits),
      Threads(P.Threads.size()) {
  for (uint32_t I = 0; I < P.Devices.Streams.size(); ++I)
    for (const DeviceWork &Work : P.Devices.Streams[I].Work)
      Finishes.push_back({static_cast<uint32_t>(P.Threads.size() + I),
                          P.ToTime(Work.EndTicks)});
  std::ranges::sort(Finishes, {}, &Act::When);
}

void ThreadWaits::add(WaitKind Kind, const ThreadState &S, const Frame &In,
                      Act By, Time Now, Time Since) {
  if (By.Thread != S.Info->Number && std::min(By.When, Now) > S.Last)
    Waits.push({Kind,
                {P.Rank, S.Info->Number},
                {By.Thread == None ? None : P.Rank, By.Thread},
                In.Node,
                S.Last,
                std::min(By.When, Now),
                1,
                Since});
}

ThreadWaits::Act ThreadWaits::releaseOf(const ThreadState &S, const Frame &In,
                                        Time Now) {
  const OfThread &Own = Threads[S.Info->Number];
  const SyncObject &Object = P.Objects[Own.Object];
  const auto Holder = std::ranges::find(P.Threads, Own.HolderTid, &Thread::Tid);
  const uint32_t Number = Holder == P.Threads.end() ? None : Holder->Number;
  if (Object.Type == abi::SyncType::Thread)
    return {Number, Ends.contains(Number) ? Ends[Number] : Now};
  const auto Last = Released.find(Object.Address);
  // Without a release it has timed out, or the trace ends first.
  return Last != Released.end() && Last->second.When >= In.Entered
             ? Last->second
             : Act{Number, Now};
}

void ThreadWaits::chargeDevice(const ThreadState &S, const Frame &In,
                               Time Now) {
  const OfThread &Own = Threads[S.Info->Number];
  if (Own.HasFailed ||
      (T.regionOf(In.Site).Purpose != Role::Synchronize && !Own.CopiesAtOnce))
    return;
  if (const auto After =
          std::ranges::upper_bound(Finishes, Now, {}, &Act::When);
      After != Finishes.begin())
    add(WaitKind::ForDevice, S, In, After[-1], Now);
  else if (Finishes.empty() && !Own.CopiesAtOnce)
    add(WaitKind::ForDevice, S, In, {None, Now}, Now);
}

void ThreadWaits::charge(const ThreadState &S, const Frame &In, Time Now,
                         bool Leaves) {
  if (P.UsesOpenMP && S.Info->IsMain &&
      (S.Teams.empty() ||
       (S.Teams.size() == 1 && S.Teams[0]->Forked == Now && !Leaves))) {
    if (In.Node >= SerialTimes.size())
      SerialTimes.resize(In.Node + 1);
    SerialTimes[In.Node] += std::clamp(Now, Only.From, Only.To) -
                            std::clamp(S.Last, Only.From, Only.To);
  }
  if (In.Is == Frame::Kind::Plain || In.Site == None)
    return;
  const Region &R = T.regionOf(In.Site);
  OfThread &Own = Threads[S.Info->Number];
  if (categoryOf(R) == Category::OpenMP && !S.Teams.empty()) {
    auto &Of = S.Teams.back()->data<TeamState>();
    const bool IsBarrier =
        R.Purpose == Role::Barrier || R.Purpose == Role::ImplicitBarrier;
    // The first member to leave a barrier may reach the next before the last
    // has woken.
    if (IsBarrier && Leaves && ++S.task().data<uint64_t>() > Of.Barriers) {
      ++Of.Barriers;
      Of.InStep = std::max(Of.AtBarrier.When, S.Teams.back()->Forked);
      Of.AtBarrier = Of.Last;
    }
    const bool ForTasks =
        R.Purpose >= Role::Taskwait && R.Purpose <= Role::Taskloop;
    // A member that has run tasks here is no longer comparable with the others.
    add(ForTasks ? WaitKind::OmpTaskwait : WaitKind::OmpBarrier, S, In,
        IsBarrier && Leaves ? Of.AtBarrier : Of.Last, Now,
        IsBarrier && Leaves && S.Last == In.Entered ? Of.InStep : UINT64_MAX);
  } else if (Leaves && R.Purpose == Role::Ordered && !S.Teams.empty()) {
    S.Teams.back()->data<TeamState>().Ordered = {S.Info->Number, Now};
  } else if (Leaves && R.Name.starts_with("!$omp ordered wait") &&
             !S.Teams.empty()) {
    if (const Act By = S.Teams.back()->data<TeamState>().Ordered;
        By.Thread != None)
      add(WaitKind::LockContention, S, In, By, Now);
  } else if (Leaves && Own.Object &&
             (R.Purpose == Role::LockWait || R.Purpose == Role::Wait)) {
    add(R.Purpose == Role::LockWait ? WaitKind::LockContention
                                    : WaitKind::ForThread,
        S, In, releaseOf(S, In, Now), Now);
  } else if (Leaves && R.Model == abi::Paradigm::Cuda) {
    chargeDevice(S, In, Now);
  }
  if (Leaves)
    Own = {};
}

void ThreadWaits::enter(const ThreadState &S, const Frame &F, Time Now) {
  if (F.Is != Frame::Kind::Plain && !S.Teams.empty())
    if (const Region &R = T.regionOf(F.Site);
        categoryOf(R) == Category::OpenMP &&
        (R.Purpose < Role::Taskwait || R.Purpose > Role::Taskloop))
      S.Teams.back()->data<TeamState>().Last = {S.Info->Number, Now};
}

void ThreadWaits::task(const ThreadState &S, const Task &Of, TaskStep Step,
                       Time Now) {
  if (Of.In && !(Step == TaskStep::Create && Of.Pattern) &&
      Step != TaskStep::Start && Step != TaskStep::Resume &&
      Step < TaskStep::Discard)
    Of.In->data<TeamState>().Last = {S.Info->Number, Now};
}

void ThreadWaits::teamBegin(const ThreadState &S, const Team &Of, Time Now) {
  if (Of.Primary != S.Info->Number && Of.Primary != None)
    Waits.push({WaitKind::Start,
                {P.Rank, S.Info->Number},
                {P.Rank, Of.Primary},
                0,
                Now,
                Now});
  if (Of.ParentOrdinal == UINT64_MAX)
    LargestTeam = std::max<uint32_t>(LargestTeam, Of.Members.size());
}

void ThreadWaits::event(const ThreadState &S, const abi::Event &E, Time Now) {
  OfThread &Own = Threads[S.Info->Number];
  const Act This{S.Info->Number, Now};
  switch (E.Kind) {
  case abi::EventKind::Blocked:
    Own.Object = E[abi::field::Blocked::Object];
    Own.HolderTid = E[abi::field::Blocked::HolderTid];
    if (P.Objects[Own.Object].Type == abi::SyncType::Barrier)
      Released[P.Objects[Own.Object].Address] = This;
    break;
  case abi::EventKind::Wake:
    Released[E[abi::field::Wake::Address]] = This;
    break;
  case abi::EventKind::ThreadCreate:
    Created[E[0]] = This;
    break;
  case abi::EventKind::ThreadStart:
    if (const auto By = Created.extract(E[0]))
      Waits.push({WaitKind::Start,
                  {P.Rank, This.Thread},
                  {P.Rank, By.mapped().Thread},
                  0,
                  By.mapped().When,
                  By.mapped().When});
    break;
  case abi::EventKind::Submit:
    Into.Submits[E[0]] = {This.Thread, Now};
    break;
  case abi::EventKind::Failed:
    Own.HasFailed = true;
    break;
  case abi::EventKind::Copy:
    Own.CopiesAtOnce = !E[abi::field::Copy::Async];
    break;
  default:
    break;
  }
}

void ThreadWaits::finish() {
  for (uint32_t Path = 0; Path < SerialTimes.size(); ++Path)
    if (const Time Spent = SerialTimes[Path]; Spent && LargestTeam > 1)
      Waits.push({WaitKind::IdleThreads,
                  {P.Rank, 1},
                  {P.Rank, 0},
                  Path,
                  0,
                  Spent,
                  LargestTeam - 1});
}

} // namespace instr
