// What the MPI families share: reading a call's arguments, and starting
// operations.
//
// Every record but `Await` is written after the real call has succeeded. So a
// message that was never sent is never in the trace, and we ask MPI only about
// handles that it has accepted.
#ifndef INSTR_RUNTIME_MPI_ARGUMENTS_H
#define INSTR_RUNTIME_MPI_ARGUMENTS_H

#include "runtime/dispatch/Hook.h"
#include "runtime/mpi/Objects.h"
#include "runtime/mpi/Requests.h"

#include <array>

namespace instr::rt::mpi {

using namespace abi::arg;
using abi::EventKind;

template <class Tag, class AnyCall>
inline constexpr bool Has = std::remove_cvref_t<AnyCall>::template has<Tag>();

/// The argument, as the type that it points to.
template <class Tag, class T> T *pointer(auto &C) {
  return static_cast<T *>(C.template getOr<Tag>(nullptr));
}

/// A count of either width; `Absent` if the call has none.
template <class Tag> int64_t countOf(auto &C, int Absent = 1) {
  if constexpr (Has<Big<Tag>, decltype(C)>)
    return static_cast<int64_t>(C.template get<Big<Tag>>());
  else
    return C.template getOr<Tag>(Absent);
}

/// The library's own function, for what is asked about every message: by its
/// name, a call would pass through our interposer.
template <auto &Function> auto *directly(const char *Symbol) {
  static std::atomic<void *> Found;
  if (!Found.load(std::memory_order_relaxed))
    Found = resolveFor(findModule(&Found), Symbol);
  return reinterpret_cast<decltype(&Function)>(
      Found.load(std::memory_order_relaxed));
}
#define INSTR_DIRECTLY(Function) directly<Function>(#Function)

inline uint64_t bytesOf(int64_t Items, MPI_Datatype Of) {
  MPI_Count Size = 0;
  if (Items > 0)
    INSTR_DIRECTLY(PMPI_Type_size_x)(Of, &Size);
  return static_cast<uint64_t>(Size) * Items;
}

/// The size of the call's `Count` items of its `Type`.
uint64_t bytesOf(auto &C) {
  return bytesOf(countOf<Count>(C), as<MPI_Datatype>(C.template get<Type>()));
}

inline uint64_t bytesIn(const MPI_Status &Outcome) {
#ifdef INSTR_MPI_ABI_openmpi
  // Part of its ABI, and a call would cost as much as all our records.
  return Outcome._ucount;
#else
  MPI_Count Size = 0;
  INSTR_DIRECTLY(PMPI_Get_elements_x)(&Outcome, MPI_BYTE, &Size);
  return static_cast<uint64_t>(std::max<MPI_Count>(Size, 0));
#endif
}

/// For a field that is a number plus one; wildcards are negative.
inline uint64_t maybe(int Number) {
  return Number < 0 ? abi::NotGiven : static_cast<uint64_t>(Number) + 1;
}

inline int classOf(int Code) {
  int Class = MPI_SUCCESS;
  PMPI_Error_class(Code, &Class);
  return Class;
}

Object *commOf(auto &C) {
  return describe(as<MPI_Comm>(C.template get<Comm>()));
}

/// Gives the call a status if it ignores its own. Only that tells a message's
/// true source, tag and size.
void requireStatus(auto &C, MPI_Status &Own) {
  if constexpr (Has<Status, decltype(C)>)
    if (C.template get<Status>() == MPI_STATUS_IGNORE)
      C.template get<Status>() = &Own;
}

[[gnu::noinline]] inline void writeAwait(CallFrame &Frame, abi::Awaited What,
                                         uint32_t Comm, int Peer, int Tag) {
  Frame.noteAtEntry(EventKind::Await, {static_cast<uint64_t>(What), Comm,
                                       maybe(Peer), maybe(Tag)});
}

/// Before a call that may block, records what it waits for. The record is left
/// out if the thread's last one of that kind, in the same window of its file,
/// had the same site and fields.
[[gnu::always_inline]] inline void noteAwaitOn(const Object *On,
                                               CallFrame &Frame,
                                               abi::Awaited What, int Peer,
                                               int Tag) {
  if (!Frame.isOneCall())
    return;
  struct Said {
    uint32_t Comm, Region;
    int Peer, Tag;
  };
  struct Recent {
    std::array<Said, 3> ByKind;
    uint64_t Window;
  };
  const Said Now{On ? On->Id : 0, InstrThread.Top->Region, Peer, Tag};
  auto &Own = adapterState<Recent>(abi::Paradigm::Mpi);
  if (const uint64_t Window = InstrThread.Header->Window.BaseTicks;
      Own.Window != Window) [[unlikely]]
    Own = {{}, Window};
  Said &Last = Own.ByKind[static_cast<size_t>(What)];
  if (Now.Comm == Last.Comm && Now.Region == Last.Region && Peer == Last.Peer &&
      Tag == Last.Tag)
    return;
  Last = Now;
  writeAwait(Frame, What, Now.Comm, Peer, Tag);
}

/// Returns the call's communicator, if that is known.
Object *noteAwait(auto &C, CallFrame &Frame,
                  abi::Awaited What = abi::Awaited::Collective, int Peer = -1,
                  int Tag = -1) {
  Object *On = nullptr;
  if constexpr (Has<Comm, decltype(C)>) {
    On = find(Comms, wordOf(as<MPI_Comm>(C.template get<Comm>())));
    noteAwaitOn(On, Frame, What, Peer, Tag);
  }
  return On;
}

/// Writes the operation's record. With a request, it is remembered until that
/// ends.
[[gnu::always_inline]] inline void
begin(CallFrame &Frame, const Operation &What, const MPI_Request *Handle) {
  if (!What)
    return;
  const uint64_t Id = Handle ? remember(Active, wordOf(*Handle), What) : 0;
  if (const auto *Post = What.as<event::Post>()) {
    Frame.noteAtEntry(EventKind::Post,
                      {Id, Post->Comm, Post->MaybePeer, Post->MaybeTag});
  } else if (const auto *Send = What.as<event::Send>()) {
    if (Handle)
      Frame.noteAtEntry(EventKind::Send,
                        {Send->Comm, Send->Peer, Send->Tag, Send->Bytes, Id});
    else
      Frame.noteAtEntry(EventKind::Send,
                        {Send->Comm, Send->Peer, Send->Tag, Send->Bytes});
  } else if (const auto *Of = What.as<event::Collective>()) {
    const auto Op = static_cast<uint64_t>(Of->Operation);
    if (Handle)
      Frame.noteAtEntry(
          EventKind::Collective,
          {Op, Of->Comm, Of->Root, Of->Sent, Of->Received, Id, Of->Persistent});
    else
      Frame.noteAtExit(EventKind::Collective,
                       {Op, Of->Comm, Of->Root, Of->Sent, Of->Received});
  } else if (const auto *Access = What.as<event::Access>()) {
    Frame.noteAtEntry(EventKind::Access, {Access->Comm, Access->Peer,
                                          static_cast<uint64_t>(Access->Form),
                                          Access->Sent, Access->Received, Id});
  } else if (const auto *Io = What.as<event::Io>()) {
    if (Handle)
      Frame.noteAtEntry(EventKind::Io, {Io->Comm, Io->Writes, Io->Together,
                                        Io->Asked, Io->Bytes, Id});
    else
      Frame.noteAtExit(EventKind::Io, {Io->Comm, Io->Writes, Io->Together,
                                       Io->Asked, Io->Bytes});
  }
}

/// Room for `Count` items, on the stack if they are few.
template <class T> class Scratch {
public:
  explicit Scratch(int Count)
      : Bytes(Count > Few ? Count * (sizeof Near / Few) : 0),
        Items(Bytes ? static_cast<T *>(mapMemory(Bytes)) : Near) {}
  Scratch(const Scratch &) = delete;
  Scratch &operator=(const Scratch &) = delete;
  ~Scratch() {
    if (Bytes)
      unmapMemory(static_cast<void *>(Items), Bytes);
  }
  /// Null if memory has run out.
  T *data() { return Items; }

private:
  static constexpr int Few = 256;
  size_t Bytes;
  T *Items;
  T Near[Few];
};

/// A family whose `describe` is called if the call has succeeded, and has not
/// been a poll that found nothing.
template <class Family> struct Described {
  static int run(auto &C) {
    CallFrame Frame(C);
    Family::prepare(C, Frame);
    const int Result = C.forward();
    if (!Frame.succeeded(Result))
      return Result;
    if (const int *Found = pointer<Flag, int>(C); Found && !*Found)
      Frame.foundNothing();
    else
      Family::describe(C, Frame);
    return Result;
  }
  static void prepare(auto &, CallFrame &) {}
  static void describe(auto &, CallFrame &) {}
};

} // namespace instr::rt::mpi

#endif
