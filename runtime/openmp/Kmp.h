// The front for libomp's `__kmpc_*` entry points, which clang and flang call.
#ifndef INSTR_RUNTIME_OPENMP_KMP_H
#define INSTR_RUNTIME_OPENMP_KMP_H

#include "runtime/openmp/Constructs.h"

#include <alloca.h>
#include <cstdarg>

namespace instr::rt::openmp {

/// Bits in the second word of libomp's `ident_t`.
enum IdentFlag : uint32_t { ImplicitBarrierFlag = 0x40, SectionsFlag = 0x400 };

inline bool hasFlag(const void *Ident, IdentFlag Flag) {
  return Ident && static_cast<const uint32_t *>(Ident)[1] & Flag;
}

/// A region's body and captures, which reach its members as one argument.
struct KmpRegion {
  Team Forked;
  void *Body;
  void *const *Captures;
  size_t Count;

  static void runAsMember(int32_t *GlobalId, int32_t *Number,
                          const KmpRegion *R) {
    auto **Words =
        static_cast<void **>(alloca((R->Count + 6) * sizeof(void *)));
    Words[0] = GlobalId;
    Words[1] = Number;
    std::copy_n(R->Captures, R->Count, Words + 2);
    runMember(R->Forked, *Number, 0, R->Body, Words, R->Count + 2);
  }
};

namespace family {

struct KmpFork {
  static void entry(void *Ident, int Count, void *Body, ...) {
    Site &From = takeSite();
    auto **Words = static_cast<void **>(alloca((Count + 1) * sizeof(void *)));
    va_list Captures;
    va_start(Captures, Body);
    for (int I = 0; I < Count; ++I)
      Words[I] = va_arg(Captures, void *);
    va_end(Captures);

    const KmpRegion Region{
        fork(From, reinterpret_cast<uintptr_t>(__builtin_frame_address(0)), 0),
        Body, Words, static_cast<size_t>(Count)};
    using Fork = void(void *, int, decltype(KmpRegion::runAsMember) *, ...);
    const NoTailCall Guard;
    reinterpret_cast<Fork *>(From.Real)(Ident, 1, KmpRegion::runAsMember,
                                        &Region);
    if (Region.Forked.Id)
      join();
  }
};

/// `if(false)`: the program calls the body itself, between these two.
struct KmpSerialBegin {
  static void run(auto &C) {
    const Team T = fork(C.From, C.Sp, 1);
    C.forward();
    beginMember(T, 0);
  }
};

struct KmpSerialEnd {
  static void run(auto &C) {
    endMember();
    C.forward();
    join();
  }
};

struct KmpBarrier {
  static auto run(auto &C) {
    // A loop that was cancelled makes no call to end it.
    endWork(C.Sp);
    const CallFrame Frame(
        C.From, C.Sp,
        hasFlag(C.template get<abi::arg::Ident>(), ImplicitBarrierFlag)
            ? abi::Role::ImplicitBarrier
            : abi::Role::Barrier);
    return C.forward();
  }
};

/// A dispatched loop ends when it has no more chunks for this thread.
struct KmpLoopNext {
  static int run(auto &C) {
    const int More = C.forward();
    if (!More)
      endWork(C.Sp);
    return More;
  }
};

} // namespace family

} // namespace instr::rt::openmp

/// The one variadic function has its hook written out.
template <class Result, class... Args>
struct instr::rt::Hook<instr::rt::openmp::family::KmpFork, Result(Args...)>
    : instr::rt::openmp::family::KmpFork {};

#endif
