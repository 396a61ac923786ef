// A fixture of one process, whose threads and calls a test adds.
#ifndef INSTR_TEST_UNIT_THREADTRACE_H
#define INSTR_TEST_UNIT_THREADTRACE_H

#include "test/unit/TraceBuilder.h"
#include "test/unit/ViewRows.h"

#include <gtest/gtest.h>

namespace instr {

struct ThreadTrace : testing::Test {
  using Is = abi::EventKind;
  using Role = abi::Role;
  TraceBuilder B;
  ProcessBuilder &P = B.process();
  const uint32_t Solve = P.region("solve"), Light = P.region("light"),
                 Heavy = P.region("heavy");
  ThreadBuilder &Main = P.thread().enter(0, Solve);

  uint32_t omp(Role Role) {
    return P.region("__kmpc_any", abi::Paradigm::OpenMP, Role);
  }
  ThreadBuilder &fork(Time When) {
    const uint32_t Parallel = omp(Role::Parallel);
    Main.event(When, Is::Fork, {Parallel, 1, 2})
        .event(When, Is::TeamBegin, {Parallel, 1, 0});
    return P.thread().event(When, Is::TeamBegin, {Parallel, 1, 1});
  }
  Trace finish(Time End) {
    Main.exit(End);
    P.exit(End);
    return B.write();
  }
  static Lines waitsOf(const Trace &T) {
    return rowsOf(T, "waitstates",
                  {"kind", "function", "wait_s", "caused_by_thread",
                   "caused_by_function"});
  }
  static Lines pathOf(const Trace &T) {
    return rowsOf(T, "critical-path", {"name", "time_s"});
  }
};

} // namespace instr

#endif
