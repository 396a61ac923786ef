// The MPI adapter, compiled once per MPI ABI: the remaining families, and the
// hooks.
#include "runtime/mpi/PointToPoint.h"

namespace instr::rt::mpi {

namespace family {

/// Calls `Family::describe` if the call has succeeded.
template <class Family> struct Described {
  static int run(auto &C) {
    CallFrame Frame(C);
    const int Result = C.forward();
    if (Frame.succeeded(Result))
      Family::describe(C, Frame);
    return Result;
  }
};

struct Plain : Described<Plain> {
  static void describe(auto &, CallFrame &) {}
};

struct Init : Described<Init> {
  static void describe(auto &, CallFrame &) { mpi::describe(MPI_COMM_WORLD); }
};

struct MakeComm : Described<MakeComm> {
  static void describe(auto &C, CallFrame &) {
    describeNew(as<MPI_Comm>(C.template get<Comm>()),
                *static_cast<MPI_Comm *>(C.template get<NewComm>()));
  }
};

/// Bytes are those of the program's buffers: what this rank puts in, and what
/// it gets out.
template <abi::CollectiveOp Op> struct Collective : Described<Collective<Op>> {
  template <class AnyCall> static void describe(AnyCall &C, CallFrame &Frame) {
    const Communicator &Over = commOf(C);
    uint64_t Sent = 0, Received = 0, RootField = abi::NoRoot;
    if constexpr (AnyCall::template has<Root>()) {
      const int Given = C.template get<Root>();
      const bool IsRoot = Over.IsInter ? Given == MPI_ROOT : Given == Over.Rank;
      // On an intercommunicator the root's neighbours take no part.
      const uint64_t Size = Given == MPI_PROC_NULL ? 0 : bytesOf(C);
      if (Op == abi::CollectiveOp::Bcast) {
        (IsRoot ? Sent : Received) = Size;
      } else {
        Sent = IsRoot && Over.IsInter ? 0 : Size;
        Received = IsRoot ? Size : 0;
      }
      if (Given >= 0)
        RootField = static_cast<uint64_t>(Given) + 1;
    } else if constexpr (AnyCall::template has<Count>()) {
      Sent = Received = bytesOf(C);
    }
    Frame.noteAtExit(EventKind::Collective, {static_cast<uint64_t>(Op), Over.Id,
                                             RootField, Sent, Received});
  }
};
using Barrier = Collective<abi::CollectiveOp::Barrier>;
using Bcast = Collective<abi::CollectiveOp::Bcast>;
using Reduce = Collective<abi::CollectiveOp::Reduce>;
using Allreduce = Collective<abi::CollectiveOp::Allreduce>;

} // namespace family

const HookRow Hooks[] = {
#define INSTR_API INSTR_HOOK_ROW
#include "abi/apis/Mpi.def"
};

} // namespace instr::rt::mpi

void *instrFindHook(const char *Symbol) {
  return findHookIn(instr::rt::mpi::Hooks, Symbol);
}
