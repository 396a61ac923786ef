// The CUDA adapter. It only looks at arguments and results, and makes no CUDA
// call of its own, so it creates no context and leaves the last error alone.
#include "runtime/dispatch/Hook.h"

namespace instr::rt {

using namespace abi::arg;
using abi::EventKind;

namespace {

uint64_t number(const void *Pointer) {
  return reinterpret_cast<uintptr_t>(Pointer);
}

namespace family {

struct Plain {
  static int run(auto &C) {
    CallFrame Frame(C);
    const int Result = C.forward();
    Frame.succeeded(Result);
    return Result;
  }
};

struct Allocate {
  static int run(auto &C) {
    CallFrame Frame(C);
    const int Result = C.forward();
    const auto *Out = static_cast<void **>(C.template get<NewAddress>());
    Frame.noteAtExit(EventKind::Allocate, {Result || !Out ? 0 : number(*Out),
                                           C.template get<Bytes>()});
    Frame.succeeded(Result);
    return Result;
  }
};

/// For calls whose arguments say it all. What was asked for is recorded even if
/// the call then fails.
template <class Family> struct Request {
  static int run(auto &C) {
    CallFrame Frame(C);
    Family::describe(C, Frame);
    const int Result = C.forward();
    Frame.succeeded(Result);
    return Result;
  }
};

struct Free : Request<Free> {
  static void describe(auto &C, CallFrame &Frame) {
    Frame.noteAtEntry(EventKind::Free, {number(C.template get<Address>())});
  }
};

struct Copy : Request<Copy> {
  static void describe(auto &C, CallFrame &Frame) {
    Frame.noteAtEntry(EventKind::Copy,
                      {C.template get<Bytes>(),
                       static_cast<uint32_t>(C.template get<Direction>()),
                       C.template has<Stream>(),
                       number(C.template getOr<Stream>(nullptr))});
  }
};

struct Launch : Request<Launch> {
  static void describe(auto &C, CallFrame &Frame) {
    const abi::Dim3 Blocks = C.template get<Grid>();
    const abi::Dim3 Threads = C.template get<Block>();
    Frame.noteAtEntry(EventKind::Launch,
                      {Blocks.X, Blocks.Y, Blocks.Z, Threads.X, Threads.Y,
                       Threads.Z, C.template get<Bytes>(),
                       number(C.template get<Stream>())});
  }
};

} // namespace family

const HookRow Hooks[] = {
#define INSTR_API INSTR_HOOK_ROW
#include "abi/apis/Cuda.def"
};

} // namespace

} // namespace instr::rt

void *instrFindHook(const char *Symbol) {
  return findHookIn(instr::rt::Hooks, Symbol);
}
