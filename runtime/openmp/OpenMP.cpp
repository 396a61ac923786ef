// The OpenMP adapter: the families that both runtimes share, and the hooks.
#include "runtime/openmp/Gomp.h"
#include "runtime/openmp/Kmp.h"

namespace instr::rt::openmp {

using namespace abi::arg;

namespace family {

struct Plain {
  static auto run(auto &C) {
    const CallFrame Frame(C);
    return C.forward();
  }
};

struct LoopBegin {
  static auto run(auto &C) {
    // clang runs sections as a static loop.
    const abi::Role Purpose =
        hasFlag(C.template getOr<Ident>(nullptr), SectionsFlag)
            ? abi::Role::Sections
            : C.From.Api->Purpose;
    beginWork(regionOf(C.From, Purpose), C.Sp);
    return C.forward();
  }
};

struct LoopEnd {
  static void run(auto &C) {
    C.forward();
    endWork(C.Sp);
  }
};

} // namespace family

const HookRow Hooks[] = {
#define INSTR_API INSTR_HOOK_ROW
#include "abi/apis/OpenMP.def"
};

} // namespace instr::rt::openmp

void *instrFindHook(const char *Symbol) {
  return findHookIn(instr::rt::openmp::Hooks, Symbol);
}
