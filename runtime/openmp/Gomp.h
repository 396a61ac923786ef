// The front for the `GOMP_*` entry points, which GCC calls. libgomp and libomp
// both have them.
#ifndef INSTR_RUNTIME_OPENMP_GOMP_H
#define INSTR_RUNTIME_OPENMP_GOMP_H

#include "runtime/openmp/Constructs.h"

namespace instr::rt::openmp {

/// A region's body and data, which reach its members as their data.
struct GompRegion {
  using ThreadNumber = int();
  Team Forked;
  uint32_t Work;
  void *Body, *Data;
  /// omp_get_thread_num of the runtime that the site calls.
  ThreadNumber *Number;

  static void runAsMember(void *Self) {
    const auto &R = *static_cast<const GompRegion *>(Self);
    void *Words[6] = {R.Data};
    runMember(R.Forked, R.Number(), R.Work, R.Body, Words, 1);
  }
};

namespace family {

/// `Work` is the construct that a combined directive opens with the team.
template <abi::Role Work> struct GompForkWith {
  static void run(auto &C) {
    using namespace abi::arg;
    if (!C.From.Cache)
      C.From.Cache = resolveFor(C.From.Owner, "omp_get_thread_num");
    // Only a static libgomp hides it.
    if (!C.From.Cache)
      return C.forward();
    const uint32_t WorkRegion =
        Work == abi::Role::Parallel ? 0 : regionOf(C.From, Work);
    GompRegion Region{
        fork(C.From, C.Sp, C.template get<Threads>()), WorkRegion,
        C.template get<Outlined>(), C.template get<Data>(),
        reinterpret_cast<GompRegion::ThreadNumber *>(C.From.Cache.load())};
    C.template get<Outlined>() = reinterpret_cast<void *>(Region.runAsMember);
    C.template get<Data>() = &Region;
    C.forward();
    if (Region.Forked.Id)
      join();
  }
};
using GompFork = GompForkWith<abi::Role::Parallel>;
using GompForkLoop = GompForkWith<abi::Role::Loop>;
using GompForkSections = GompForkWith<abi::Role::Sections>;

/// The end of a loop or of sections, with its barrier.
struct GompLoopBarrier {
  static auto run(auto &C) {
    endWork(C.Sp);
    const CallFrame Frame(C);
    return C.forward();
  }
};

} // namespace family

} // namespace instr::rt::openmp

#endif
