#include "analysis/store/DependencyGraph.h"

#include "analysis/store/threads/ThreadDependencies.h"

namespace instr {

const char *nameOf(WaitKind Kind) {
  constexpr const char *Names[] = {
      "late_sender",          "late_receiver",   "late_progress",
      "wait_at_barrier",      "wait_at_nxn",     "late_broadcast",
      "early_reduce",         "early_scan",      "wait_at_finalize",
      "wait_at_nonblocking",  "wait_at_fence",   "wait_at_window",
      "wait_at_communicator", "wait_at_file",    "late_post",
      "early_wait",           "omp_barrier",     "omp_taskwait",
      "lock_contention",      "wait_for_thread", "wait_for_device",
      "idle_threads",         "thread_start",    "task_start",
      "task_dependence",      "lock_order",      "thread_end"};
  static_assert(std::size(Names) == static_cast<int>(WaitKind::ThreadEnd) + 1);
  return Names[static_cast<int>(Kind)];
}

std::vector<SiteRef> sitesOn(const std::vector<PathNode> &Paths,
                             uint32_t Path) {
  std::vector<SiteRef> Sites;
  for (uint32_t Node = Path; Node; Node = Paths[Node].Parent)
    Sites.push_back(Paths[Node].Site);
  std::ranges::reverse(Sites);
  return Sites;
}

Results::Finisher DependencyGraph::plan(Results &Found, DependencyGraph &Into) {
  Into.Ranks.resize(Found.T.Ranks);
  Found.gather<ThreadDependencies>(Into.Run, Covers::AllRanks,
                                   [&Into](const Process &P, RankGraph &Own) {
                                     Into.Ranks[P.Rank] = std::move(Own);
                                   });
  // In the same pass, so that both have the same call tree.
  return MessageTable::plan(Found, Into.Messages);
}

} // namespace instr
