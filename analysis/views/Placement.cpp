// The `placement` view, and the findings on threads that lack a core.
#include "analysis/base/Format.h"
#include "analysis/views/SummaryParts.h"

#include <fmt/core.h>
#include <fnmatch.h>
#include <sstream>

namespace instr {

namespace {

/// Such as "0-3,8".
template <size_t Size> std::string listOf(const std::bitset<Size> &Bits) {
  std::vector<uint32_t> Numbers;
  for (uint32_t I = 0, Count = Bits.count(); Numbers.size() < Count; ++I)
    if (Bits[I])
      Numbers.push_back(I);
  return NumberSet::of(std::move(Numbers)).text();
}

std::vector<uint32_t> ranksOf(const CoreSharing &Of) {
  std::vector<uint32_t> Ranks;
  for (const auto &[Where, Ready] : Of.Threads)
    if (Ranks.empty() || Ranks.back() != Where.Rank)
      Ranks.push_back(Where.Rank);
  return Ranks;
}

/// The settings by which OpenMP has bound the process's threads; or "".
std::string bindingOf(const Process &P) {
  std::string Found;
  std::istringstream Settings(P.UsesOpenMP ? P.Settings : "");
  for (std::string Each; std::getline(Settings, Each, '\0');)
    if (!fnmatch("@(OMP_PLACES|OMP_PROC_BIND|GOMP_CPU_AFFINITY|KMP_AFFINITY)=!("
                 "false|none|disabled)",
                 Each.c_str(), FNM_EXTMATCH | FNM_CASEFOLD))
      Found += (Found.empty() ? "" : " or ") + Each;
  return Found;
}

bool isSelected(const CoreSharing &Of, const Selection &Only) {
  return std::ranges::any_of(Of.Threads, [&](const auto &Sharer) {
    return Only.contains(Sharer.first);
  });
}

std::string remedyFor(const Trace &T, const CoreSharing &Of) {
  if (Of.Limit > 0)
    return "Raise the container's or the job's CPU limit";
  const Process &P = T.processOf(Of.Threads.begin()->first.Rank);
  if (P.Cpus > Of.Cpus.count()) {
    const std::string Binding = bindingOf(P);
    return Binding.empty()
               ? "The program binds them there, though it may use " +
                     counted(P.Cpus, "core")
               : "Change " + Binding + " to give each its own";
  }
  if (ranksOf(Of).size() > 1)
    return "Bind the ranks to different cores: see the launcher's --cpu-bind "
           "or --bind-to";
  return P.UsesMpi
             ? fmt::format(
                   "Give each rank more cores, as with `srun --cpus-per-task "
                   "{0}` or `mpirun --map-by slot:PE={0}`",
                   Of.AtOnce)
             : "The process was started on no other core: see its taskset, or "
               "the "
               "job's --cpus-per-task";
}

std::string describe(const Trace &T, const CoreSharing &Of) {
  Time Ready = 0;
  for (const auto &[Where, Own] : Of.Threads)
    Ready += Own;
  const bool IsOne = Of.AtOnce == 1;
  return fmt::format(
      "{}{} {} {}, and wait{} {}{} for a turn", counted(Of.AtOnce, "thread"),
      T.Processes.size() > 1 ? " of " + describeRanks(ranksOf(Of)) : "",
      IsOne ? "has" : "share",
      Of.Limit > 0 ? fmt::format("a cgroup's limit of {:g} core{}", Of.Limit,
                                 Of.Limit == 1 ? "" : "s")
                   : fmt::format("core{} {}", Of.Cpus.count() > 1 ? "s" : "",
                                 listOf(Of.Cpus)),
      IsOne ? "s" : "", formatSeconds(seconds(Ready / Of.Threads.size())),
      IsOne ? "" : " each");
}

/// The cores that a host's selected processes may use, and how many they do.
Table hostsTable(const Coverage &Run) {
  struct Use {
    CpuSet Allowed;
    uint32_t Cpus = 0;
    Time Running = 0, From = UINT64_MAX, To = 0;
  };
  std::map<std::string, Use> ByHost;
  for (const Process *P : Run.Processes)
    for (const Thread &Each : P->allThreads())
      if (Each.Placed) {
        Use &Own = ByHost[P->Host];
        const auto [From, To] = placedTime(*P, Each);
        Own = {Own.Allowed | Each.Placed->Cpus, P->HostCpus,
               Own.Running + Each.Placed->Running, std::min(Own.From, From),
               std::max(Own.To, To)};
      }
  Table Out{"hosts",
            "Cores by host",
            {{"host", "host"},
             {"cpus", "cores", Unit::Number},
             {"allowed_cpus", "allowed", Unit::Number},
             {"busy_cpus", "busy on average", Unit::Ratio}},
            {}};
  for (const auto &[Host, Of] : ByHost)
    Out.Rows.push_back({{Host, uint64_t{Of.Cpus}, uint64_t{Of.Allowed.count()},
                         shareOf(Of.Running, Of.To - Of.From)}});
  return Out;
}

} // namespace

std::vector<CoreSharing> harmfulSharing(const Trace &T, const Selection &Only,
                                        Time RunTime) {
  // The kernel's totals are of whole lives.
  if (Only.From || Only.To != UINT64_MAX)
    return {};
  std::vector<CoreSharing> All = findCoreSharing(T);
  std::erase_if(All, [&](const CoreSharing &Each) {
    return shareOf(Each.Saving, RunTime) < LeastSaving ||
           !isSelected(Each, Only);
  });
  return All;
}

std::vector<Advice> adviseOnCores(const Trace &T,
                                  const std::vector<CoreSharing> &All) {
  if (All.empty())
    return {};
  std::map<Location, Time> Cuts;
  for (const CoreSharing &Each : All)
    for (const auto &[Where, Ready] : Each.Threads)
      Cuts.try_emplace(Where, Each.Saving);
  return {{fmt::format("{}{}. {}", describe(T, All[0]),
                       All.size() > 1 ? "; likewise " + counted(All.size() - 1,
                                                                "other group")
                                      : "",
                       remedyFor(T, All[0])),
           All[0].Limit > 0 ? "cpu_limit" : "shared_core",
           All[0].Saving,
           "",
           0,
           "placement",
           false,
           {},
           {{"they had the host's unused cores",
             without({{}, Code::Part::All}, Cuts)}}}};
}

Report placementView(Results &Found, const ViewRequest &Request,
                     Coverage &Run) {
  const Trace &T = Found.T;
  Run = Found.get<Profile>().Run;
  Table Out{"rows",
            "Threads, by their time waiting for a core",
            {{"rank", "rank", Unit::Number},
             {"thread", "thread", Unit::Number},
             {"name", "name", Unit::Text, 3},
             {"host", "", Unit::Text},
             {"cpus", "may use cores"},
             {"numa_nodes", "NUMA nodes", Unit::Text, 2},
             {"migrations", "moves", Unit::Count, 1},
             {"running_s", "running", Unit::Seconds},
             {"ready_s", "ready", Unit::Seconds},
             {"blocked_s", "blocked", Unit::Seconds}},
            {}};
  std::multimap<Time, Row, std::greater<>> ByReady;
  uint64_t Unknown = 0;
  for (const Process *P : Run.Processes)
    for (const Thread &Each : P->allThreads()) {
      if (!Found.Asked.Threads.contains(Each.Number))
        continue;
      Unknown += !Each.Placed;
      if (!Each.Placed)
        continue;
      const Placement &At = *Each.Placed;
      const auto [From, To] = placedTime(*P, Each);
      ByReady.emplace(
          At.Ready, Row{{uint64_t{P->Rank}, uint64_t{Each.Number}, Each.Name,
                         P->Host, listOf(At.Cpus), listOf(At.Nodes),
                         At.Migrations ? Cell(*At.Migrations) : Cell(),
                         seconds(At.Running), seconds(At.Ready),
                         seconds(To - From -
                                 std::min(To - From, At.Running + At.Ready))}});
    }
  for (auto &[Ready, Each] : ByReady)
    Out.Rows.push_back(std::move(Each));
  Report R;
  keepTop(R, R.Tables.emplace_back(std::move(Out)), Request.Top);
  keepTop(R, R.Tables.emplace_back(hostsTable(Run)), Request.Top);
  for (const CoreSharing &Each : findCoreSharing(T))
    if (isSelected(Each, Found.Asked)) {
      R.Notes.push_back(fmt::format(
          "{}. {}.", describe(T, Each),
          Each.Saving ? remedyFor(T, Each) : "The host has no core to spare"));
      break;
    }
  if (Unknown)
    R.Notes.push_back(fmt::format(
        "There is no row for {}: a thread needs to live for 20 ms, or in a run "
        "that is cut short for a second, on a kernel that has "
        "/proc/self/schedstat.",
        counted(Unknown, "thread")));
  return R;
}

} // namespace instr
