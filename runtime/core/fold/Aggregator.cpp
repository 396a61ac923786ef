#include "runtime/core/fold/Aggregator.h"

#include "runtime/core/Process.h"

#include <cerrno>
#include <utility>

namespace instr::rt::fold {

ThreadReplay *Aggregator::replayOf(uint32_t Index) const {
  ThreadReplay **Found =
      std::ranges::lower_bound(Threads, Index, {}, &ThreadReplay::Index);
  return Found != Threads.end() && (*Found)->Index == Index ? *Found : nullptr;
}

Aggregator::Turn Aggregator::turnOf(ThreadReplay &T) {
  if (!T.HasBegun)
    return {T.Last, T.Index, &T};
  if (!T.peek())
    return {T.Closed ? std::max(T.Closed, T.Last) : UINT64_MAX,
            uint64_t{1} << 32 | T.Index, &T};
  const EventKind Is = T.Event.Kind;
  const bool Enables = Is == EventKind::Fork || Is == EventKind::TaskCreate ||
                       Is == EventKind::TaskSuspend;
  const uint64_t Priority = Enables ? 0 : Is == EventKind::Join ? 2 : 1;
  // A worker's region may be joined between its last record and a sample.
  const uint64_t After = Is == EventKind::Sample && isWaitingWorker(T)
                             ? T.Event.as<abi::event::Sample>().TicksAfter
                             : 0;
  return {std::max(T.Ticks + After, T.Last), Priority << 32 | T.Index, &T};
}

int Aggregator::enqueue(ThreadReplay &T, uint64_t Until) {
  if (const Turn Next = turnOf(T); Next.When <= Until) {
    Queue.push(Next);
    std::push_heap(Queue.begin(), Queue.end());
  }
  return T.Error;
}

/// Threads start in the order of their indices, so it is enough to open
/// the next one ahead of time. A run of many short threads then needs few
/// replays at once.
int Aggregator::openNextThread(uint64_t Until) {
  if (NextIndex == threadCount() || (Threads.Size && !Threads.back()->HasBegun))
    return 0;
  int Error = ENOMEM;
  ThreadReplay *New =
      Threads.reserve(1) && Queue.reserve(Threads.Size + 1)
          ? ThreadReplay::open(NextIndex, streamOfThread(NextIndex), Error)
          : nullptr;
  if (!New)
    return Error;
  New->IsMain = NextIndex++ == mainThreadIndex();
  if (New->IsMain)
    New->Last = startClock().Ticks;
  return enqueue(*Threads.push(New), Until);
}

int Aggregator::makeRoom(ThreadReplay &T) {
  // No record adds more totals than a call stack or resumed ranges do.
  constexpr size_t Margin = size_t{2} * abi::DeepestStack + abi::MostOpenRanges;
  if (!T.Stack.reserve(4) ||
      !T.Ranges.reserve(T.Event.Kind == EventKind::RangeBegin) ||
      !T.Teams.reserve(1) || !Teams.reserve() || !OpenTeams.reserve() ||
      !Tasks.reserve() || !Patterns.reserve() || !Messages.reserve())
    return ENOMEM;
  return Totals.reserve(Margin + 4 * Threads.Size);
}

/// Folds the thread's events until another thread's turn comes, or a chunk
/// ends.
int Aggregator::advance(ThreadReplay &T, uint64_t Until) {
  for (const uint64_t Chunks = T.ChunksRead;
       T.ChunksRead == Chunks && T.peek() && T.Ticks <= Until;) {
    if (Queue.Size && turnOf(T) < Queue[0])
      break;
    if (const int Error = makeRoom(T))
      return Error;
    apply(T, T.Event, std::max(T.Ticks, T.Last));
    T.HasEvent = false;
    ++Events;
    foldCalls(T, Until);
  }
  return 0;
}

int Aggregator::sweep(uint64_t Until, uint64_t MostChunks) {
  INSTR_CHECK(holdsCritical());
  Totals.beginSweep();
  Queue.Size = 0;
  int Error = 0;
  for (ThreadReplay *T : Threads)
    Error = Error ? Error : enqueue(*T, Until);
  for (uint64_t Chunks = 0; !Error && !(Error = openNextThread(Until)) &&
                            Queue.Size && Chunks < MostChunks;) {
    std::pop_heap(Queue.begin(), Queue.end());
    ThreadReplay &T = *Queue.pop().Of;
    const uint64_t Before = T.ChunksRead;
    if (!std::exchange(T.HasBegun, true)) {
      Error = enqueue(T, Until);
    } else if (T.HasEvent) {
      Error = advance(T, Until);
      Error = Error ? Error : enqueue(T, Until);
      Chunks += T.ChunksRead - Before;
    } else if (Error = makeRoom(T); !Error) {
      finish(T, std::max(T.Closed, T.Last));
      Threads.erase(std::ranges::find(Threads, &T));
      T.release();
    }
  }
  return Error;
}

int Aggregator::commit(uint64_t Until, bool IsFinal) {
  INSTR_CHECK(holdsCritical());
  // The reader ends the main thread first.
  for (const bool IsMain : {true, false})
    for (ThreadReplay *T : Threads) {
      if (T->IsMain != IsMain || !T->HasBegun)
        continue;
      if (const int Error = makeRoom(*T))
        return Error;
      Totals.IsProvisional = !IsFinal;
      if (!IsFinal)
        Totals.add(TotalKind::Position, 0, T->Index, T->BaseTicks,
                   T->position());
      if (IsFinal)
        finish(*T, std::max(Until, T->Last));
      else if (Until > T->Last && (T->IsMain || T->Stack.Size > 1))
        charge(*T, Until);
    }
  const int Error = IsFinal ? 0 : Teams.addOpenTeams(Totals, Threads, Until);
  return Error ? Error : Totals.commit(Until, Events, IsFinal);
}

} // namespace instr::rt::fold
