// The families of sends, receives and the calls that complete them.
//
// Every record is written after the real call has succeeded. So a message that
// was never sent is never in the trace, and we ask MPI only about handles that
// it has accepted.
#ifndef INSTR_RUNTIME_MPI_POINTTOPOINT_H
#define INSTR_RUNTIME_MPI_POINTTOPOINT_H

#include "runtime/dispatch/Hook.h"
#include "runtime/mpi/Communicators.h"
#include "runtime/mpi/Requests.h"

namespace instr::rt::mpi {

using namespace abi::arg;
using abi::EventKind;

/// The size of the call's `Count` items of its `Type`.
uint64_t bytesOf(auto &C) {
  MPI_Count Size = 0;
  if (C.template get<Count>() > 0)
    PMPI_Type_size_x(as<MPI_Datatype>(C.template get<Type>()), &Size);
  return static_cast<uint64_t>(Size) * C.template get<Count>();
}

Communicator &commOf(auto &C) {
  return describe(as<MPI_Comm>(C.template get<Comm>()));
}

inline void noteReceive(CallFrame &Frame, uint32_t CommId,
                        const MPI_Status &From, uint64_t RequestId) {
  MPI_Count Size = 0;
  PMPI_Get_elements_x(&From, MPI_BYTE, &Size);
  Frame.noteAtExit(EventKind::Receive,
                   {CommId, static_cast<uint32_t>(From.MPI_SOURCE),
                    static_cast<uint32_t>(From.MPI_TAG),
                    static_cast<uint64_t>(std::max<MPI_Count>(Size, 0)),
                    RequestId});
}

/// Room for `Count` items, on the stack if they are few.
template <class T> class Scratch {
public:
  explicit Scratch(int Count)
      : Bytes(Count > Few ? Count * sizeof(T) : 0),
        Items(Bytes ? static_cast<T *>(mapMemory(Bytes)) : Near) {}
  Scratch(const Scratch &) = delete;
  Scratch &operator=(const Scratch &) = delete;
  ~Scratch() {
    if (Bytes)
      unmapMemory(Items, Bytes);
  }
  /// Null if memory has run out.
  T *data() { return Items; }

private:
  static constexpr int Few = 256;
  size_t Bytes;
  T *Items;
  T Near[Few];
};

namespace family {

/// Sends if the row has a `Dest`, receives if it has a `Source`, and does
/// either in the background if it has a `Request`.
struct Transfer {
  template <class AnyCall> static int run(AnyCall &C) {
    // Only a status tells the true source, tag and size.
    MPI_Status Own;
    if constexpr (AnyCall::template has<Status>())
      if (C.template get<Status>() == MPI_STATUS_IGNORE)
        C.template get<Status>() = &Own;

    CallFrame Frame(C);
    const int Result = C.forward();
    if (!Frame.succeeded(Result))
      return Result;
    const uint32_t CommId = commOf(C).Id;
    const auto *Handle =
        static_cast<MPI_Request *>(C.template getOr<Request>(nullptr));

    if constexpr (AnyCall::template has<Dest>())
      if (C.template get<Dest>() != MPI_PROC_NULL)
        Frame.noteAtEntry(
            EventKind::Send,
            {CommId, static_cast<uint32_t>(C.template get<Dest>()),
             static_cast<uint32_t>(C.template get<SendTag>()), bytesOf(C),
             Handle ? remember(*Handle, CommId, false) : 0});

    if (C.template getOr<Source>(MPI_PROC_NULL) == MPI_PROC_NULL)
      return Result;
    if constexpr (AnyCall::template has<Status>())
      noteReceive(Frame, CommId,
                  *static_cast<MPI_Status *>(C.template get<Status>()), 0);
    else if (Handle)
      Frame.noteAtEntry(EventKind::Post, {remember(*Handle, CommId, true)});
    return Result;
  }
};

/// Every form of wait and test.
struct Complete {
  template <class AnyCall> static int run(AnyCall &C) {
    constexpr bool Many = AnyCall::template has<Statuses>();
    using StatusTag = std::conditional_t<Many, Statuses, Status>;
    const int Size = C.template getOr<Count>(1);
    const auto *Handles =
        static_cast<MPI_Request *>(C.template get<Requests>());
    void *&Given = C.template get<StatusTag>();
    const bool Ignored =
        Given == (Many ? MPI_STATUSES_IGNORE : MPI_STATUS_IGNORE);

    // MPI overwrites the handles that it completes.
    Scratch<MPI_Request> Before(Size);
    Scratch<MPI_Status> Own(Many && Ignored ? Size : 1);
    const bool Tracked = Size > 0 && Handles && Before.data() && Own.data();
    if (Tracked) {
      std::copy_n(Handles, Size, Before.data());
      if (Ignored)
        Given = Own.data();
    }
    const uint64_t Newer = nextRequestId();

    CallFrame Frame(C);
    const int Result = C.forward();
    const bool Whole = Frame.succeeded(Result);
    if (!Tracked)
      return Result;
    const bool PerStatus = Many && !Whole && isErrorInStatus(Result);
    const auto *Results = static_cast<const MPI_Status *>(Given);
    const auto Finish = [&](int At, const MPI_Status &Outcome) {
      // The requests that we track are not persistent, so MPI nulls each one
      // that it is done with.
      if (Before.data()[At] != MPI_REQUEST_NULL &&
          Handles[At] == MPI_REQUEST_NULL)
        finish(Frame, take(Before.data()[At], Newer),
               Whole || (PerStatus && Outcome.MPI_ERROR == MPI_SUCCESS)
                   ? &Outcome
                   : nullptr);
    };
    if constexpr (AnyCall::template has<Indices>()) {
      const int Done = Whole || PerStatus
                           ? *static_cast<int *>(C.template get<DoneCount>())
                           : 0;
      for (int I = 0; I < Done && Done != MPI_UNDEFINED; ++I)
        Finish(static_cast<int *>(C.template get<Indices>())[I], Results[I]);
    } else {
      for (int I = 0; I < Size; ++I)
        Finish(I, Results[Many ? I : 0]);
    }
    return Result;
  }

private:
  static bool isErrorInStatus(int Code) {
    int Class = MPI_SUCCESS;
    PMPI_Error_class(Code, &Class);
    return Class == MPI_ERR_IN_STATUS;
  }

  /// `Outcome` is null if the operation failed.
  static void finish(CallFrame &Frame, const Pending &Operation,
                     const MPI_Status *Outcome) {
    if (!Operation.Id)
      return;
    int Cancelled = 0;
    if (Outcome)
      PMPI_Test_cancelled(Outcome, &Cancelled);
    if (Cancelled || (!Outcome && Operation.IsReceive))
      Frame.noteAtExit(EventKind::Cancelled, {Operation.Id});
    else if (Operation.IsReceive)
      noteReceive(Frame, Operation.Comm, *Outcome, Operation.Id);
    else
      Frame.noteAtExit(EventKind::SendDone, {Operation.Id});
  }
};

/// A freed send still takes place; a freed receive is never heard of again.
struct FreeRequest {
  static int run(auto &C) {
    const auto *Handle = static_cast<MPI_Request *>(C.template get<Request>());
    MPI_Request Before = Handle ? *Handle : MPI_REQUEST_NULL;
    const uint64_t Newer = nextRequestId();
    CallFrame Frame(C);
    const int Result = C.forward();
    if (Frame.succeeded(Result))
      if (const Pending Operation = take(Before, Newer); Operation.Id)
        Frame.noteAtExit(Operation.IsReceive ? EventKind::Cancelled
                                             : EventKind::SendDone,
                         {Operation.Id});
    return Result;
  }
};

} // namespace family

} // namespace instr::rt::mpi

#endif
