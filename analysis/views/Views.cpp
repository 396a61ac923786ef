#include "analysis/views/Views.h"

#include <fmt/core.h>
#include <fmt/format.h>

namespace instr {

std::span<const View> allViews() {
  static constexpr View Views[] = {
      {"summary",
       "the run, where its time went, what to fix, and the top functions", 5,
       summaryView},
      {"hotspots", "functions, API calls and constructs by their own time", 25,
       hotspotsView},
      {"calltree", "time by call path, top-down or --bottom-up", 40,
       callTreeView},
      {"source",
       "a function's lines with their sampled times, and with --asm its "
       "instructions",
       60, sourceView},
      {"mix",
       "scalar and vector arithmetic and memory access, by function and line",
       15, mixView},
      {"locks", "waits by lock, waiter and holder, worst use of the CPUs first",
       10, locksView},
      {"concurrency", "time by the number of threads that were running", 0,
       concurrencyView},
      {"placement",
       "each thread's cores, and its time running, ready and blocked", 25,
       placementView},
      {"io", "calls on files by file, function and operation, and their sizes",
       15, ioView},
      {"memory",
       "who holds the heap at its peak, page faults, and resident size", 12,
       memoryView},
      {"waitstates", "who waited where, for whom, and what that one was doing",
       15, waitStatesView},
      {"delays", "all waiting, charged to the work that caused it", 15,
       delaysView},
      {"critical-path", "the work that decides the run's length", 15,
       criticalPathView},
      {"efficiency",
       "load balance and communication efficiency, by the POP model", 0,
       efficiencyView},
      {"iterations", "the time per step, its trend, and what made steps slow",
       10, iterationsView},
      {"mpi", "MPI by function, category and call site, and message sizes", 12,
       mpiView},
      {"messages", "point-to-point messages between ranks", 40, messagesView},
      {"openmp",
       "work, barrier waits and imbalance by construct, and the teams", 20,
       openmpView},
      {"tasks", "OpenMP tasks by site: counts, sizes, delays and parallelism",
       15, tasksView},
      {"cuda", "CUDA calls, kernels, transfers, memory and failures", 12,
       cudaView},
      {"kokkos",
       "Kokkos's kernels, copies, fences, regions and allocations by label", 20,
       kokkosView},
      {"counters",
       "PAPI counters by region and thread, and the program's own values", 20,
       countersView},
      {"stacks", "where each thread was when the trace ends, or is now", 20,
       stacksView},
  };
  return Views;
}

const View *findView(std::string_view Name) {
  for (const View &V : allViews())
    if (Name == V.Name)
      return &V;
  return nullptr;
}

Report buildReport(const View &V, Results &Found, const ViewRequest &Request,
                   Coverage &Run) {
  const Trace &T = Found.T;
  Report R = V.Build(Found, Request, Run);
  R.View = V.Name;
  if (Found.Asked.From > Run.End && !T.Processes.empty())
    R.Notes.push_back(fmt::format("--from lies after the end of the run, which "
                                  "took {:.6f} s.",
                                  seconds(Run.End)));
  if (const std::string Apis = Run.unrecordedApis(T); !Apis.empty())
    R.Warning = fmt::format(
        "{} calls were not recorded, so their waits look like computing. "
        "Efficiency, findings and the critical path are left out. {}",
        Apis, R.Warning);
  else if (T.MpiRanks > std::ranges::count_if(T.Processes, &Process::UsesMpi))
    R.Warning = "Ranks are missing, so the figures leave out their work and "
                "the waits for them. " +
                R.Warning;
  if (!T.Run.Warning.empty())
    R.Warning = T.Run.Warning + " " + R.Warning;
  R.Warning.erase(R.Warning.find_last_not_of(' ') + 1);
  const std::vector<std::string> Common = Run.notes(T);
  R.Notes.insert(R.Notes.begin(), Common.begin(), Common.end());
  return R;
}

void addSpreadColumns(Table &To, const std::string &Stem, const Profile &P) {
  const bool Several = P.Ranks > 1;
  for (const std::string Name : {"min", "mean", "max"})
    To.Columns.push_back({Stem + Name + "_s", Several ? "rank " + Name : "",
                          Unit::Seconds, Name == "mean" ? 4 : 1});
}

void addSpreadCells(Row &To, const Spread &Values, const Profile &P) {
  To.Cells.insert(To.Cells.end(),
                  {seconds(Values.min(P.Ranks)), seconds(Values.mean(P.Ranks)),
                   seconds(Values.max())});
}

void keepTop(Report &R, Table &Of, size_t Top) {
  if (Of.Rows.size() <= Top)
    return;
  R.Notes.push_back(
      fmt::format("These are the top {} of {} rows; --top N gives "
                  "more, and --top 0 all.",
                  Top, Of.Rows.size()));
  Of.Rows.resize(Top);
}

void noteUnattributed(Report &R, const Profile &P) {
  const double Share = shareOf(P.Tree[0].Own, P.Own);
  constexpr Time StartUp = 20000000;
  if (Share >= 0.05 && P.Tree[0].Own > StartUp * P.Run.Processes.size())
    R.Notes.push_back(
        fmt::format("{:.0f}% of the time lies outside every "
                    "recorded function, in code that was not built "
                    "with instr or not recorded.",
                    100 * Share));
  if (const double Unseen = shareOf(P.CpuUnobserved, P.Cpu + P.CpuUnobserved);
      Unseen >= 0.02)
    R.Notes.push_back(fmt::format(
        "{:.0f}% of the CPU time could not be sampled, and is in no function's "
        "cpu. Threads that share a core may run only between the kernel's "
        "ticks; and "
        "before Linux 5.10 (5.16 on AArch64), time in system calls is not "
        "sampled.",
        100 * Unseen));
}

} // namespace instr
