// Streams one process's events to a visitor as properly nested frames.
//
// This is the one place that knows what the records mean for the stack. It adds
// what the runtime cannot see (the barrier that ends a parallel region, and the
// path by which a worker came into it), and it closes what a sudden end left
// open. Memory follows the open frames and teams, not the trace's length.
#ifndef INSTR_ANALYSIS_MODEL_REPLAY_H
#define INSTR_ANALYSIS_MODEL_REPLAY_H

#include "analysis/model/EventCursor.h"
#include "analysis/model/Visitor.h"

#include <algorithm>
#include <queue>
#include <unordered_map>

namespace instr {

template <class V> class Replay {
public:
  Replay(const Trace &T, const Process &P, V &Visit)
      : T(T), P(P), Visit(Visit), Lanes(P.Threads.size()) {}

  ReplayResult run() {
    Result.End = std::max(P.Start, P.KnownEnd);
    for (const Thread &Of : P.Threads)
      Queue.push({Of.IsMain ? P.Start : P.ToTime(Of.StartTicks), 0, Of.Number});
    while (!Queue.empty()) {
      const uint32_t Number = Queue.top().Thread;
      Queue.pop();
      advance(Number);
    }
    std::vector<const ThreadState *> Alive;
    Alive.reserve(Lanes.size());
    for (const auto &L : Lanes)
      Alive.push_back(L.get());
    Visit.endProcess(Alive, Result.End);
    for (auto &L : Lanes)
      if (L)
        finish(L, Result.End);
    return std::move(Result);
  }

private:
  using Kind = Frame::Kind;
  using EventKind = abi::EventKind;

  struct Lane : ThreadState {
    Lane(const Trace &T, const Process &P, const Thread &Of)
        : Events(T, P, Of) {}
    EventCursor Events;
    /// False once the cursor is past the last event.
    bool HasEvent = false;
    /// Of the frames that the runtime knows.
    uint64_t Depth = 0;
    /// Frames of kind `WorkerWaiting`.
    uint32_t Waiting = 0;
  };

  /// When a thread is next due. At equal times forks come first and joins last.
  struct Turn {
    Time When;
    uint32_t Priority, Thread;
    auto operator<=>(const Turn &) const = default;
  };

  /// Runs one thread until another's turn comes.
  void advance(uint32_t Number) {
    const Thread &Of = P.Threads[Number];
    std::unique_ptr<Lane> &Slot = Lanes[Number];
    if (!Slot) {
      Slot = std::make_unique<Lane>(T, P, Of);
      Slot->Info = &Of;
      Slot->Stack.emplace_back();
      Slot->Last = Of.IsMain ? P.Start : P.ToTime(Of.StartTicks);
      Visit.beginThread(*Slot, Slot->Last);
      Slot->HasEvent = Slot->Events.next();
    }
    Lane &L = *Slot;
    const auto MustWait = [&](const Turn &Mine) {
      if (Queue.empty() || Mine < Queue.top())
        return false;
      Queue.push(Mine);
      return true;
    };
    const Clock ToTime = P.ToTime;
    for (; L.HasEvent; L.HasEvent = L.Events.next()) {
      const abi::Event &E = L.Events.event();
      const Time Now = std::max(ToTime(L.Events.ticks()), L.Last);
      const bool IsLocal = !V::InterleavesAll && !L.Waiting;
      if (IsLocal && E.Kind == EventKind::Enter) {
        push(L, L.Stack.back(), P.Sites[E.Fields[0]], Kind::Plain, true, Now);
        ++L.Depth;
      } else if (IsLocal && E.Kind == EventKind::Exit && L.Depth &&
                 L.Stack.back().Is == Kind::Plain) {
        pop(L, Now);
        --L.Depth;
      } else {
        const uint32_t Priority = E.Kind == EventKind::Fork   ? 0
                                  : E.Kind == EventKind::Join ? 2
                                                              : 1;
        if (MustWait({Now, Priority, Number}))
          return;
        apply(L, E, Now);
      }
      ++Result.Events;
    }

    Result.End = std::max(Result.End, L.Last);
    const uint64_t Closed = Of.Stream.Header.ClosedTicks;
    // What a damaged thread did after its last event is not known.
    const bool IsDamaged = !L.Events.fault().empty();
    if (!IsDamaged && (!Closed || Closed > P.LastTicks))
      return;
    const Time End = IsDamaged ? L.Last : std::max(ToTime(Closed), L.Last);
    if (!MustWait({End, 1, Number}))
      finish(Slot, End);
  }

  [[gnu::noinline]] void apply(Lane &L, const abi::Event &E, Time Now) {
    switch (abi::eventInfo(E.Kind).Effect) {
    case abi::StackEffect::Push:
      if (E.Kind == EventKind::Fork)
        fork(L, E, Now);
      else if (E.Kind == EventKind::TeamBegin)
        beginMember(L, E, Now);
      else
        push(L, L.Stack.back(), P.Sites[E[0]], Kind::Plain,
             E.Kind == EventKind::Enter, Now);
      ++L.Depth;
      break;
    case abi::StackEffect::Pop:
      if (L.Depth)
        popRecorded(L, Now);
      else
        L.Events.stop("is damaged: it has an exit without an entry");
      break;
    case abi::StackEffect::Cut:
      while (L.Depth > E[0])
        popRecorded(L, Now);
      break;
    case abi::StackEffect::None:
      if (E.Kind != EventKind::SetClock)
        Visit.event(L, E, Now);
      break;
    }
    leaveIfJoined(L, Now);
  }

  [[gnu::always_inline]] void push(Lane &L, Frame New, uint32_t SiteId, Kind Is,
                                   bool IsCall, Time Now) {
    New.Site = SiteId;
    New.Is = Is;
    New.Entered = Now;
    Visit.enter(L, New, IsCall, Now);
    L.Stack.push_back(New);
    L.Last = Now;
  }

  [[gnu::always_inline]] void pop(Lane &L, Time Now) {
    const Frame Old = L.Stack.back();
    L.Stack.pop_back();
    Visit.leave(L, Old, Now);
    L.Last = Now;
  }

  std::shared_ptr<Team> createTeam() {
    auto New = std::make_shared<Team>();
    New->Ordinal = TeamCount++;
    return New;
  }

  void fork(Lane &L, const abi::Event &E, Time Now) {
    const std::shared_ptr<Team> New = createTeam();
    if (!L.Teams.empty()) {
      New->ParentOrdinal = L.Teams.back()->Ordinal;
      New->Level = L.Teams.back()->Level + 1;
    }
    New->Requested = static_cast<uint32_t>(E[abi::field::Fork::Requested]);
    New->Opener = L.Stack.back();
    New->OpenerDepth = L.Stack.size();
    New->Primary = L.Info->Number;
    New->Id = E[abi::field::Fork::Team];
    Open[New->Id] = New;
    Visit.fork(L, *New, Now);
    addMember(L, New, 0, E[0], Kind::Fork, Now);
  }

  void addMember(Lane &L, const std::shared_ptr<Team> &Of, uint32_t Number,
                 uint64_t Region, Kind Is, Time Now) {
    Of->Members.push_back({Number, L.Info->Number});
    L.Teams.push_back(Of);
    Visit.teamBegin(L, *Of, Number, Now);
    push(L, Of->Opener, P.Sites[Region], Is, true, Now);
  }

  void beginMember(Lane &L, const abi::Event &E, Time Now) {
    const uint64_t Id = E[abi::field::TeamBegin::Team];
    if (L.Stack.back().Is == Kind::Fork && L.Teams.back()->Id == Id) {
      L.Stack.push_back(L.Stack.back());
      L.Stack.back().Is = Kind::PrimaryPart;
      return;
    }
    // A worker may be handed on before its last primary has recorded the join.
    while (isWaitingWorker(L))
      leaveTeam(L, Now);
    L.IsWorker = true;
    const auto Found = Open.find(Id);
    std::shared_ptr<Team> Of = Found == Open.end() ? nullptr : Found->second;
    // In a running or damaged trace the fork may be missing.
    if (!Of) {
      Of = createTeam();
      Of->Joined = Now;
    }
    addMember(L, Of, static_cast<uint32_t>(E[abi::field::TeamBegin::Member]),
              E[0], Kind::WorkerPart, Now);
  }

  static bool isWaitingWorker(const Lane &L) {
    return L.Stack.back().Is == Kind::EndBarrier &&
           L.Stack.end()[-2].Is == Kind::WorkerWaiting;
  }

  void leaveIfJoined(Lane &L, Time Now) {
    if (isWaitingWorker(L) && L.Teams.back()->Joined <= Now)
      leaveTeam(L, std::max(L.Teams.back()->Joined, L.Last));
  }

  /// Closes the innermost parallel region, with its barrier if that is open.
  void leaveTeam(Lane &L, Time Now) {
    if (L.Stack.back().Is == Kind::EndBarrier)
      pop(L, Now);
    const Kind Is = L.Stack.back().Is;
    L.Waiting -= Is == Kind::WorkerWaiting;
    pop(L, Now);
    const std::shared_ptr<Team> Of = L.Teams.back();
    Visit.teamEnd(L, *Of, Now);
    L.Teams.pop_back();
    if (Is != Kind::Fork)
      return;
    Of->Joined = Now;
    Open.erase(Of->Id);
    for (const Team::Member &M : Of->Members)
      if (Lanes[M.Thread] && Lanes[M.Thread].get() != &L)
        leaveIfJoined(*Lanes[M.Thread], Now);
    Visit.join(L, *Of, Now);
  }

  /// Ends the innermost frame that the runtime knows.
  void popRecorded(Lane &L, Time Now) {
    while (isWaitingWorker(L))
      leaveTeam(L, Now);
    --L.Depth;
    Frame &Top = L.Stack.back();
    switch (Top.Is) {
    case Kind::Plain:
      return pop(L, Now);
    case Kind::PrimaryPart:
      L.Stack.pop_back();
      break;
    case Kind::WorkerPart:
      Top.Is = Kind::WorkerWaiting;
      ++L.Waiting;
      break;
    default:
      return leaveTeam(L, Now);
    }
    push(L, L.Stack.back(), T.Sites[L.Stack.back().Site].EndBarrier,
         Kind::EndBarrier, true, Now);
  }

  void finish(std::unique_ptr<Lane> &Slot, Time End) {
    Lane &L = *Slot;
    while (L.Stack.size() > 1)
      if (L.Stack.back().Is == Kind::Plain)
        pop(L, End);
      else if (L.Stack.back().Is == Kind::PrimaryPart)
        L.Stack.pop_back();
      else
        leaveTeam(L, End);
    Visit.endThread(L, End);
    Result.End = std::max(Result.End, End);
    if (!L.Events.fault().empty())
      Result.Faults.push_back(
          T.describeFault(L.Info->Stream.Path, L.Events.fault()));
    Slot.reset();
  }

  const Trace &T;
  const Process &P;
  V &Visit;
  /// By thread number; null before a thread's first turn and after its end.
  std::vector<std::unique_ptr<Lane>> Lanes;
  std::priority_queue<Turn, std::vector<Turn>, std::greater<>> Queue;
  /// By the runtime's id.
  std::unordered_map<uint64_t, std::shared_ptr<Team>> Open;
  uint64_t TeamCount = 0;
  ReplayResult Result;
};

template <class V>
ReplayResult replay(const Trace &T, const Process &P, V &Visit) {
  return Replay<V>(T, P, Visit).run();
}

} // namespace instr

#endif
