// Where each thread is at the end of the selection, and what it waits for.
#ifndef INSTR_ANALYSIS_STORE_STACKS_H
#define INSTR_ANALYSIS_STORE_STACKS_H

#include "analysis/replay/Callers.h"
#include "analysis/replay/Requests.h"
#include "analysis/store/Results.h"

namespace instr {

struct ThreadStack {
  uint32_t Rank, Thread;
  std::vector<SiteRef> Sites;
  /// How long the innermost frame has been open.
  Time Open;
  std::vector<Wait> Waits;
  /// The threads of its own process that it waits for.
  std::vector<uint32_t> Holders{};
  /// If it crashed: the signal, and the user's functions, innermost first.
  uint32_t Signal = 0;
  std::vector<Caller> CrashPath{};
};

struct LastStacks {
  static constexpr const char *CacheName = "stacks";
  static Results::Finisher plan(Results &Found, LastStacks &Into);

  /// By rank and thread.
  std::vector<ThreadStack> Threads;
  Coverage Run;
};

} // namespace instr

#endif
