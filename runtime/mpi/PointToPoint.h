// The families that send, receive and probe.
#ifndef INSTR_RUNTIME_MPI_POINTTOPOINT_H
#define INSTR_RUNTIME_MPI_POINTTOPOINT_H

#include "runtime/mpi/Arguments.h"

namespace instr::rt::mpi {

Operation sendOf(auto &C, uint32_t CommId) {
  if constexpr (Has<Dest, decltype(C)>)
    if (C.template get<Dest>() != MPI_PROC_NULL)
      return {
          event::Send{.Comm = CommId,
                      .Peer = static_cast<uint32_t>(C.template get<Dest>()),
                      .Tag = static_cast<uint32_t>(C.template get<SendTag>()),
                      .Bytes = bytesOf(C) * countOf<Partitions>(C)}};
  return {};
}

Operation postOf(auto &C, uint32_t CommId) {
  const int From = C.template getOr<Source>(MPI_PROC_NULL);
  if (From == MPI_PROC_NULL)
    return {};
  return {event::Post{.Comm = CommId,
                      .MaybePeer = maybe(From),
                      .MaybeTag = maybe(C.template getOr<RecvTag>(0))}};
}

[[gnu::always_inline]] inline void
noteReceive(CallFrame &Frame, const Operation &Posted, const MPI_Status &From) {
  // MPICH leaves the status of some operations empty.
  const auto Pick = [](uint64_t Asked, int Got) {
    return Asked == abi::NotGiven ? static_cast<uint32_t>(Got) : Asked - 1;
  };
  const auto *Post = Posted.as<event::Post>();
  if (!Post || (Post->MaybePeer == abi::NotGiven && From.MPI_SOURCE < 0))
    return;
  const uint64_t Peer = Pick(Post->MaybePeer, From.MPI_SOURCE),
                 Tag = Pick(Post->MaybeTag, From.MPI_TAG),
                 Bytes = bytesIn(From);
  if (Posted.Id)
    Frame.noteAtExit(EventKind::Receive,
                     {Post->Comm, Peer, Tag, Bytes, Posted.Id});
  else
    Frame.noteAtExit(EventKind::Receive, {Post->Comm, Peer, Tag, Bytes});
}

/// A message that was too long has arrived all the same.
inline bool hasArrived(int Code) {
  return !Code || classOf(Code) == MPI_ERR_TRUNCATE;
}

namespace family {

/// Sends if the row has a `Dest`, receives if it has a `Source`, and does
/// either in the background if it has a `Request`.
struct Transfer {
  template <class AnyCall> [[gnu::flatten]] static int run(AnyCall &C) {
    MPI_Status Own;
    requireStatus(C, Own);
    CallFrame Frame(C);
    const Object *On = nullptr;
    if constexpr (!Has<Request, AnyCall>) {
      if (const int From = C.template getOr<Source>(MPI_PROC_NULL);
          From != MPI_PROC_NULL)
        On = noteAwait(C, Frame, abi::Awaited::Receive, From,
                       C.template getOr<RecvTag>(0));
      else
        On = noteAwait(C, Frame, abi::Awaited::Send, C.template getOr<Dest>(-1),
                       C.template getOr<SendTag>(0));
    }
    // Another thread may free the communicator during the call.
    uint32_t CommId = On ? On->Id : 0;
    const int Result = C.forward();
    const bool Arrived = hasArrived(Result);
    if (const Object *Found = !CommId && Arrived ? commOf(C) : nullptr)
      CommId = Found->Id;
    if (CommId && Arrived) {
      const auto *Handle = pointer<Request, MPI_Request>(C);
      const Operation Sent = sendOf(C, CommId);
      Operation Posted = postOf(C, CommId);
      Posted.HasTwin = static_cast<bool>(Sent);
      begin(Frame, Sent, Handle);
      if constexpr (Has<Status, AnyCall>)
        noteReceive(Frame, Posted, *pointer<Status, MPI_Status>(C));
      else
        begin(Frame, Posted, Handle);
    }
    Frame.succeeded(Result);
    return Result;
  }
};

/// Makes a persistent request.
struct Prepare : Described<Prepare> {
  template <class AnyCall> static void describe(AnyCall &C, CallFrame &) {
    if (const Object *On = commOf(C))
      remember(Persistent, wordOf(*pointer<Request, MPI_Request>(C)),
               Has<Dest, AnyCall> ? sendOf(C, On->Id) : postOf(C, On->Id));
  }
};

/// A probe that takes its message out of the queue is where the receive is
/// posted. Any other records which message it has found.
struct Probe : Described<Probe> {
  static int run(auto &C) {
    MPI_Status Own;
    requireStatus(C, Own);
    return Described::run(C);
  }
  static void prepare(auto &C, CallFrame &Frame) {
    noteAwait(C, Frame, abi::Awaited::Receive, C.template get<Source>(),
              C.template get<RecvTag>());
  }
  template <class AnyCall> static void describe(AnyCall &C, CallFrame &Frame) {
    const Object *On = commOf(C);
    const Operation Posted = On ? postOf(C, On->Id) : Operation();
    const auto *Post = Posted.as<event::Post>();
    if (!Post)
      return;
    if constexpr (Has<Message, AnyCall>) {
      const uintptr_t Handle = wordOf(*pointer<Message, MPI_Message>(C));
      Frame.noteAtExit(EventKind::Post,
                       {remember(Matched, Handle, Posted), Post->Comm,
                        Post->MaybePeer, Post->MaybeTag});
    } else {
      const MPI_Status &Found = *pointer<Status, MPI_Status>(C);
      Frame.noteAtExit(EventKind::Probed,
                       {Post->Comm, static_cast<uint32_t>(Found.MPI_SOURCE),
                        static_cast<uint32_t>(Found.MPI_TAG)});
    }
  }
};

struct ReceiveMatched {
  template <class AnyCall> static int run(AnyCall &C) {
    MPI_Status Own;
    requireStatus(C, Own);
    const auto *Handle = pointer<Message, MPI_Message>(C);
    const Operation Posted =
        Handle ? take(Matched, wordOf(*Handle), UINT64_MAX) : Operation();
    CallFrame Frame(C);
    const int Result = C.forward();
    if (Posted && hasArrived(Result)) {
      if constexpr (Has<Status, AnyCall>)
        noteReceive(Frame, Posted, *pointer<Status, MPI_Status>(C));
      else
        remember(Active, wordOf(*pointer<Request, MPI_Request>(C)), Posted);
    }
    Frame.succeeded(Result);
    return Result;
  }
};

/// MPI_Pready and its kin, which let partitions of a send go.
struct MarkReady {
  static int run(auto &C) {
    // Afterwards, another thread may have completed the request.
    const uint64_t Id =
        idOf(wordOf(as<MPI_Request>(C.template get<OneRequest>())));
    CallFrame Frame(C);
    const int Result = C.forward();
    if (!Result && Id)
      Frame.noteAtEntry(EventKind::Ready, {Id});
    Frame.succeeded(Result);
    return Result;
  }
};

} // namespace family

} // namespace instr::rt::mpi

#endif
