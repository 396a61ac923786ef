// The families that start, inspect, complete and free requests.
#ifndef INSTR_RUNTIME_MPI_COMPLETION_H
#define INSTR_RUNTIME_MPI_COMPLETION_H

#include "runtime/mpi/PointToPoint.h"

namespace instr::rt::mpi {

/// Records the end of a request's operations. `Outcome` is null if it failed.
[[gnu::flatten, gnu::noinline]] inline void finish(CallFrame &Frame,
                                                   MPI_Request Handle,
                                                   uint64_t Before,
                                                   const MPI_Status *Outcome) {
  for (bool More = Handle != MPI_REQUEST_NULL; More;) {
    const Operation What = take(Active, wordOf(Handle), Before);
    More = What.HasTwin;
    const bool IsReceive = What.as<event::Post>();
    int Cancelled = 0;
    if (Outcome && (IsReceive || What.as<event::Send>()))
      INSTR_DIRECTLY(PMPI_Test_cancelled)(Outcome, &Cancelled);
    if (const auto *New = What.as<PendingComm>()) {
      if (Outcome)
        defineComm(New->Handle, abi::CommOrigin::FromParent, New->Parent,
                   New->Order);
    } else if (Cancelled || (IsReceive && !Outcome)) {
      Frame.noteAtExit(EventKind::Cancelled, {What.Id});
    } else if (IsReceive) {
      noteReceive(Frame, What, *Outcome);
    } else if (What.as<event::Io>() && Outcome) {
      Frame.noteAtExit(EventKind::Done, {What.Id, bytesIn(*Outcome)});
    } else if (What) {
      Frame.noteAtExit(EventKind::Done, {What.Id});
    }
  }
}

/// Records that a request's operations are complete, though it is still active.
inline void noteSeenDone(CallFrame &Frame, MPI_Request Handle) {
  for (uint64_t Before = UINT64_MAX; Before;) {
    const Operation What = findActive(wordOf(Handle), Before);
    if (What)
      Frame.noteAtExit(EventKind::SeenDone, {What.Id});
    Before = What.HasTwin ? What.Id : 0;
  }
}

/// The handles as they were before the call, which overwrites them.
struct SavedRequests : Scratch<MPI_Request> {
  explicit SavedRequests(auto &C)
      : Scratch(C.template getOr<Count>(1)),
        Now(pointer<Requests, MPI_Request>(C)),
        Size(Now && data() ? std::max(C.template getOr<Count>(1), 0) : 0) {
    // Not memcpy, whose wide loads would wait for the handles' stores.
    for (int I = 0; I < Size; ++I)
      data()[I] = static_cast<const volatile MPI_Request *>(Now)[I];
  }
  const MPI_Request *Now;
  const int Size;
};

namespace family {

/// Every form of wait and test.
struct Complete {
  template <class AnyCall> static int run(AnyCall &C) {
    constexpr bool Many = Has<Statuses, AnyCall>;
    SavedRequests Before(C);
    void *&Given = C.template get<std::conditional_t<Many, Statuses, Status>>();
    // MPI_STATUSES_IGNORE has the same value.
    const bool Ignored = Given == MPI_STATUS_IGNORE;
    Scratch<MPI_Status> Own(Many && Ignored ? Before.Size : 1);
    if (Ignored && Own.data())
      Given = Own.data();
    const uint64_t Newer = nextOperationId();

    CallFrame Frame(C);
    // Only a wait names its requests, since a test may be one of a run of
    // polls; and only a few, since a long list would cost more than it tells.
    constexpr int MostNamed = 32;
    if constexpr (!Has<Flag, AnyCall> && !Has<DoneCount, AnyCall>)
      for (int I = 0; Before.Size <= MostNamed && I < Before.Size; ++I)
        if (const uint64_t Id = idOf(wordOf(Before.data()[I])))
          Frame.noteAtEntry(EventKind::AwaitRequest, {Id});
    const int Result = C.forward();
    const bool PerStatus =
        Many && Result && classOf(Result) == MPI_ERR_IN_STATUS;
    const auto Finish = [&](int At, int Slot) {
      const MPI_Status &Outcome = static_cast<const MPI_Status *>(Given)[Slot];
      const int Code = PerStatus ? Outcome.MPI_ERROR : Result;
      // After a failure, only a handle that MPI has nulled is sure to be done.
      if (hasArrived(Code) || Before.Now[At] == MPI_REQUEST_NULL)
        finish(Frame, Before.data()[At], Newer,
               hasArrived(Code) ? &Outcome : nullptr);
    };
    const int *Found =
        Has<Flag, AnyCall> ? pointer<Flag, int>(C) : pointer<DoneCount, int>(C);
    if (!Result && Found && !*Found) {
      Frame.foundNothing();
    } else if (Before.Size && Own.data() && (PerStatus || hasArrived(Result))) {
      if constexpr (Has<Indices, AnyCall>) {
        for (int I = 0; *Found != MPI_UNDEFINED && I < *Found; ++I)
          Finish(pointer<Indices, int>(C)[I], I);
      } else if constexpr (Has<Index, AnyCall>) {
        if (const int At = *pointer<Index, int>(C); At >= 0 && At < Before.Size)
          Finish(At, 0);
      } else {
        for (int I = 0; I < Before.Size; ++I)
          Finish(I, I);
      }
    }
    Frame.succeeded(Result);
    return Result;
  }
};

/// MPI_Request_get_status and its kin, which test requests and leave them as
/// they are.
struct Inspect {
  template <class AnyCall> static int run(AnyCall &C) {
    CallFrame Frame(C);
    const int Result = C.forward();
    if (!Frame.succeeded(Result))
      return Result;
    const int Found =
        *pointer<std::conditional_t<Has<Flag, AnyCall>, Flag, DoneCount>, int>(
            C);
    const auto *Handles = pointer<Requests, const MPI_Request>(C);
    if (!Found) {
      Frame.foundNothing();
    } else if constexpr (Has<OneRequest, AnyCall>) {
      noteSeenDone(Frame, as<MPI_Request>(C.template get<OneRequest>()));
    } else if constexpr (Has<Indices, AnyCall>) {
      // MPI_UNDEFINED, for no active request, is negative.
      for (int I = 0; I < Found; ++I)
        noteSeenDone(Frame, Handles[pointer<Indices, int>(C)[I]]);
    } else if constexpr (Has<Index, AnyCall>) {
      if (const int At = *pointer<Index, int>(C); At >= 0)
        noteSeenDone(Frame, Handles[At]);
    } else {
      for (int I = 0; I < C.template get<Count>(); ++I)
        noteSeenDone(Frame, Handles[I]);
    }
    return Result;
  }
};

/// Open MPI may give a persistent request a new handle when it is started.
struct Start {
  static int run(auto &C) {
    SavedRequests Before(C);
    const uint64_t Newer = nextOperationId();
    CallFrame Frame(C);
    const int Result = C.forward();
    for (int I = 0; !Result && I < Before.Size; ++I) {
      Operation What = take(Persistent, wordOf(Before.data()[I]), Newer);
      if (!What.Id)
        continue;
      remember(Persistent, wordOf(Before.Now[I]), What);
      What.Id = 0;
      begin(Frame, What, &Before.Now[I]);
    }
    Frame.succeeded(Result);
    return Result;
  }
};

/// A freed send still takes place. A freed receive is never heard of again,
/// unless it is complete already.
struct FreeRequest {
  static int run(auto &C) {
    const auto *Handle = pointer<Request, MPI_Request>(C);
    MPI_Request Before = Handle ? *Handle : MPI_REQUEST_NULL;
    const uint64_t Newer = nextOperationId();
    CallFrame Frame(C);
    MPI_Status Outcome;
    int IsComplete = 0;
    if (findActive(wordOf(Before), Newer).as<event::Post>())
      PMPI_Request_get_status(Before, &IsComplete, &Outcome);
    const int Result = C.forward();
    if (Frame.succeeded(Result)) {
      take(Persistent, wordOf(Before), Newer);
      finish(Frame, Before, Newer, IsComplete ? &Outcome : nullptr);
    }
    return Result;
  }
};

} // namespace family

} // namespace instr::rt::mpi

#endif
