// One thread as the aggregator sees it: where it is in the thread's events, and
// what is open there.
#ifndef INSTR_RUNTIME_CORE_FOLD_THREADREPLAY_H
#define INSTR_RUNTIME_CORE_FOLD_THREADREPLAY_H

#include "abi/Events.h"
#include "abi/Roles.h"
#include "runtime/core/StreamWriter.h"
#include "runtime/core/fold/Containers.h"

#include <span>

namespace instr::rt::fold {

/// The kinds are those of the reader's frames, in analysis/replay/Visitor.h.
struct OpenFrame {
  enum class Kind : uint8_t {
    Plain,
    Call,
    Range,
    Task,
    Fork,
    PrimaryPart,
    WorkerPart,
    WorkerWaiting,
    EndBarrier
  };
  uint32_t Region = 0;
  /// Entries of the totals: the one that gets the frame's time, the parent of
  /// its callees' entries, and the `Lineage` of the task that it is in.
  uint32_t Node = 0, Anchor = 0, Lineage = 0;
  Kind Is = Kind::Plain;
  abi::Role Role = abi::Role::Function;
  abi::Category CountsAs = abi::Category::Compute;
  uint64_t Entered = 0;
  /// The id of its task or its team, if it has one.
  uint64_t Id = 0;
};

struct OpenRange {
  uint64_t Key;
  /// 0 for one that began during a pause, and has no frame.
  uint32_t Region;
  bool Roams, IsOver = false;
};

/// A thread's part in a team.
struct Membership {
  uint32_t Team, Number;
  /// Its time in waits of any kind so far.
  uint64_t Waited = 0;
  /// The time, and `Waited`, when its current stretch between barriers began;
  /// and when its current shared construct did.
  struct Mark {
    uint64_t When, Waited;
  } Since[2]{};
  /// How many stretches, and how many shared constructs, it has ended.
  uint64_t Ended[2]{};
  /// The shared construct that it is in, and the one that the next barrier
  /// ends; or 0.
  uint32_t Construct = 0, LastShared = 0;
};

class ThreadReplay {
public:
  /// Sets `Error` and returns null if it cannot. `Live` is null if the thread
  /// has ended.
  static ThreadReplay *open(uint32_t Index, StreamWriter *Live, int &Error);
  void release();

  /// Decodes the next event, unless one is waiting. False if there is none yet,
  /// or on an error.
  bool peek() {
    if (!HasEvent && (Next != End || refill())) {
      Waiting = Next;
      Next = abi::getEvent(Next, End, Ticks, Event);
      HasEvent = Next || fail();
    }
    return HasEvent;
  }
  /// For a reader that decodes records itself, while no event is waiting.
  std::span<const uint8_t> unread() const { return {Next, End}; }
  void skipTo(const uint8_t *Record, uint64_t TicksBefore) {
    Next = Record;
    Ticks = TicksBefore;
  }
  /// The bytes of its chunk that have been folded.
  size_t position() const { return (HasEvent ? Waiting : Next) - Buffer; }
  /// The thread's window has been emptied, after all of it had been read.
  void restart(const abi::StreamHeader &Header);

  uint32_t Index = 0;
  StreamWriter *Live = nullptr;
  int Error = 0;
  /// When it ended, once all its events are read; or 0.
  uint64_t Closed = 0;
  uint64_t ChunksRead = 0;

  bool HasEvent = false;
  abi::Event Event{};
  uint64_t Ticks = 0, BaseTicks = 0;

  /// When its stack last changed.
  uint64_t Last = 0;
  /// The id of the last task that it has named, and the `Serial` of the last
  /// team that it has joined as a worker.
  uint64_t LastTask = 0, LastTeam = 0;
  /// The number of its frames that the shadow stack has too.
  uint64_t Depth = 0;
  bool HasBegun = false, IsMain = false, IsWorker = false;
  /// The program has made it, or it has had a frame.
  bool HasWorked = false;
  /// Begins with a root frame that has no region.
  Array<OpenFrame> Stack;
  Array<OpenRange> Ranges;
  Array<Membership> Teams;
  /// Its last call stack, outermost first.
  uint32_t CallerCount = 0, Callers[abi::DeepestStack] = {};

private:
  bool refill();
  bool fail();
  bool readFile(uint64_t At, void *Into, size_t Size);

  /// Where the chunk in `Buffer` lies in the file, or will lie; and whether it
  /// has grown for the last time.
  uint64_t Offset = MappingSize;
  bool IsWhole = false;
  const uint8_t *Waiting = Buffer, *Next = Buffer, *End = Buffer;
  uint8_t Buffer[WindowSize];
};

} // namespace instr::rt::fold

#endif
