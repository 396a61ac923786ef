#include "analysis/views/Page.h"

#include "analysis/model/Progress.h"
#include "analysis/passes/Delays.h"
#include "analysis/passes/Diagnosis.h"
#include "analysis/store/CounterProfile.h"
#include "analysis/store/FileProfile.h"
#include "analysis/store/InstructionMix.h"
#include "analysis/store/KokkosProfile.h"
#include "analysis/store/MemoryProfile.h"
#include "analysis/store/SampledPoints.h"
#include "analysis/store/Stacks.h"
#include "analysis/store/StepCalls.h"
#include "analysis/store/cuda/CudaProfile.h"
#include "analysis/store/openmp/TaskProfile.h"
#include "analysis/store/openmp/TeamProfile.h"
#include "analysis/store/openmp/TeamSamples.h"
#include "analysis/store/threads/LockProfile.h"
#include "analysis/views/SourceText.h"
#include "analysis/views/SummaryParts.h"
#include "analysis/views/WhatIf.h"

#include <fmt/format.h>
#include <utility>

namespace instr {

namespace {

constexpr size_t PageRows = 1000, TreeRows = 4000, PairRows = 16000,
                 LockRows = 200, OutlierRows = 200, EvidenceRows = 100,
                 SampledFunctions = 6;

class PageBuilder {
public:
  PageBuilder(Results &Found, const ViewRequest &Request, Coverage &Run,
              size_t Reduction)
      : Found(Found), T(Found.T), Asked(Request), Run(Run),
        Reduction(Reduction) {}

  Page build() {
    Out.Selected = describeSelection(Found.Asked);
    wantAll();
    addSummary();
    if (canPredict())
      add(WhatIfView, requestFor(PageRows), "");
    if (add("hotspots"))
      addTreesAndSource();
    add("mix");
    add("iterations", OutlierRows);
    if (hasThreads()) {
      if (add("waitstates")) {
        add("delays");
        add("critical-path");
      }
      add("efficiency");
    }
    if (hasConcurrency())
      add("concurrency");
    if (hasPlacement())
      add("placement");
    if (hasLocks())
      addLocks();
    if (usesFiles(T))
      add("io");
    add("memory");
    if (uses(abi::Paradigm::Mpi) && add("mpi"))
      add("messages", PairRows);
    if (uses(abi::Paradigm::OpenMP))
      add("openmp");
    if (has(abi::Role::Task))
      add("tasks");
    if (uses(abi::Paradigm::Cuda))
      add("cuda");
    if (hasKokkos())
      add("kokkos");
    if (hasCounters())
      add("counters");
    if (!Run.endingNotes(T).empty())
      add("stacks");
    return std::move(Out);
  }

private:
  /// So that one pass serves all the views that `build` adds.
  void wantAll() {
    Run.select(T, Found.Asked.Ranks);
    Found.want<Profile, Diagnosis, SampledPoints, InstructionMix, MemoryProfile,
               RankedAdvice>();
    if (canPredict())
      wantSuggestions(Found);
    if (hasThreads())
      Found.want<Delays>();
    if (T.MpiRanks)
      Found.want<IdealNetwork>();
    if (usesFiles(T))
      Found.want<FileProfile>();
    Found.want<StepCalls, DependencyGraph>();
    if (hasConcurrency() || hasLocks())
      Found.want<LockProfile>();
    if (uses(abi::Paradigm::OpenMP))
      Found.want<TeamProfile, TeamSamples>();
    if (has(abi::Role::Task))
      Found.want<TaskProfile>();
    if (uses(abi::Paradigm::Cuda))
      Found.want<CudaProfile>();
    if (hasKokkos())
      Found.want<KokkosProfile>();
    if (hasCounters())
      Found.want<CounterProfile>();
    if (!Run.endingNotes(T).empty())
      Found.want<LastStacks>();
  }

  bool canPredict() const {
    return Found.Asked.Threads.Ranges.empty() && Found.Asked.Module.empty();
  }
  bool hasConcurrency() const {
    return std::ranges::any_of(
        Run.Processes, [](const Process *P) { return P->Threads.size() > 1; });
  }
  /// The kernel's totals cannot be selected by time or by module.
  bool hasPlacement() const {
    const Selection &Only = Found.Asked;
    return hasThreads() && !Only.From && Only.To == UINT64_MAX &&
           Only.Module.empty() &&
           std::ranges::any_of(T.Processes, [](const Process &P) {
             return !P.Threads.empty() && P.Threads[0].Placed;
           });
  }
  bool hasLocks() const {
    return uses(abi::Paradigm::Threads) || uses(abi::Paradigm::OpenMP);
  }
  bool hasKokkos() const {
    return std::ranges::any_of(T.Regions, [](const Region &R) {
      return R.Kokkos != abi::KokkosKind::None;
    });
  }
  bool hasCounters() const {
    return has(abi::Role::Value) ||
           std::ranges::any_of(Run.Processes, [](const Process *P) {
             return !P->Counters.empty();
           });
  }
  bool uses(abi::Paradigm Paradigm) const {
    return std::ranges::count(T.Regions, Paradigm, &Region::Paradigm);
  }
  bool has(abi::Role Role) const {
    return std::ranges::count(T.Regions, Role, &Region::Role);
  }
  const Region &regionNamed(const std::string &Name) const {
    return *std::ranges::find(T.Regions, Name, &Region::Name);
  }
  bool hasThreads() const {
    return T.Processes.size() > 1 ||
           std::ranges::any_of(T.Processes, [](const Process &P) {
             return P.locationCount() > 1;
           });
  }

  ViewRequest requestFor(size_t Rows) const {
    ViewRequest Own;

    Own.SearchDirs = Asked.SearchDirs;
    Own.Top = std::min(Asked.Top, std::max<size_t>(Rows / Reduction, 1));
    return Own;
  }

  bool add(const char *Name, size_t Rows = PageRows) {
    return add(Name, requestFor(Rows), "");
  }

  bool add(const char *Name, const ViewRequest &Request, std::string Variant) {
    return add(*findView(Name), Request, std::move(Variant));
  }

  /// Leaves out a view without rows, and returns whether it had any.
  bool add(const View &Shown, const ViewRequest &Request, std::string Variant) {
    const char *Name = Shown.Name;
    ReadingProgress.Stage = Name;
    Coverage Own;
    Report R = buildReport(Shown, Found, Request, Own);
    std::erase_if(R.Notes, [&](const std::string &Note) {
      return std::ranges::count(Out.Notes, Note);
    });
    if (std::ranges::all_of(
            R.Tables, [](const Table &Each) { return Each.Rows.empty(); }))
      return false;
    // The page's tables have all the rows that it has room for.
    for (std::string &Note : R.Notes)
      if (const size_t Advice = Note.find("; --top N");
          Advice != std::string::npos)
        Note.replace(
            Advice, std::string::npos,
            fmt::format("; `instr report {} --top 0` gives all.", Name));
    Out.Parts.push_back({std::move(Variant), std::move(R)});
    return true;
  }

  void addSummary() {
    constexpr size_t TopFunctions = 8;
    ReadingProgress.Stage = "summary";
    Report R = buildReport(*findView("summary"), Found,
                           requestFor(TopFunctions * Reduction), Run);
    Out.Notes = std::exchange(R.Notes, {});
    Out.Parts.push_back({"", R});
    addEvidence(Out, Found,
                *std::ranges::find(R.Tables, "findings", &Table::Key),
                EvidenceRows);
  }

  /// Those with the most samples, of the functions whose source is at hand. A
  /// construct's lines are in the function that has it.
  std::vector<std::string> sampledFunctions(const Table &Tree) const {
    const size_t NameAt = Tree.find("name"), CpuAt = Tree.find("cpu_s"),
                 FileAt = Tree.find("file");
    std::map<std::string, double> Sampled;
    std::vector<std::string> Owners;
    std::map<std::string, bool> Known;
    const auto HasSource = [&](const std::string &File) {
      if (!Known.contains(File))
        Known[File] = readSource(T, File, Asked.SearchDirs).Note.empty();
      return Known[File];
    };
    for (const Row &Each : Tree.Rows) {
      const auto &Name = std::get<std::string>(Each.Cells[NameAt]);
      Owners.resize(Each.Depth);
      Owners.push_back(
          regionNamed(Name).IsConstruct && Each.Depth ? Owners.back() : Name);
      if (const auto *Cpu = std::get_if<double>(&Each.Cells[CpuAt]);
          Cpu && *Cpu > 0 &&
          regionNamed(Owners.back()).Paradigm == abi::Paradigm::User &&
          HasSource(std::get<std::string>(Each.Cells[FileAt])))
        Sampled[Owners.back()] += *Cpu;
    }
    std::vector<std::string> Names;
    for (const auto &[Name, Cpu] : heaviestFirst(Sampled, std::identity()))
      if (Names.size() < SampledFunctions)
        Names.push_back(Name);
    return Names;
  }

  void addTreesAndSource() {
    ViewRequest Request = requestFor(TreeRows);
    if (!add("calltree", Request, "top-down"))
      return;
    const std::vector<std::string> Sampled =
        sampledFunctions(Out.Parts.back().Shown.Tables[0]);
    Request.BottomUp = true;
    add("calltree", Request, "bottom-up");
    Request = requestFor(PageRows);
    for (const std::string &Name : Sampled) {
      Request.Function = Name;
      add("source", Request, Name);
    }
  }

  /// Each grouping alone, the object with the function, and what was asked for.
  void addLocks() {
    std::vector<std::vector<size_t>> Groupings;
    if (!Asked.GroupBy.empty())
      Groupings.push_back(Asked.GroupBy);
    for (size_t I = 0; I <= std::size(LockGroupings); ++I)
      if (const auto Next = I < std::size(LockGroupings)
                                ? std::vector{I}
                                : std::vector<size_t>{0, 1};
          Next != Asked.GroupBy)
        Groupings.push_back(Next);
    ViewRequest Request = requestFor(LockRows);
    for (const std::vector<size_t> &GroupBy : Groupings) {
      std::string Name;
      for (const size_t Each : GroupBy)
        Name += (Name.empty() ? "" : " / ") + std::string(LockGroupings[Each]);
      Request.GroupBy = GroupBy;
      if (!add("locks", Request, Name))
        return;
    }
  }

  Results &Found;
  const Trace &T;
  const ViewRequest &Asked;
  Coverage &Run;
  const size_t Reduction;
  Page Out;
};

} // namespace

std::string describeSelection(const Selection &Only) {
  std::vector<std::string> Parts;
  if (!Only.Ranks.Ranges.empty())
    Parts.push_back("--rank " + Only.Ranks.text());
  if (!Only.Threads.Ranges.empty())
    Parts.push_back("--thread " + Only.Threads.text());
  if (!Only.Module.empty())
    Parts.push_back("--module " + Only.Module);
  if (Only.From)
    Parts.push_back(fmt::format("--from {}", seconds(Only.From)));
  if (Only.To != UINT64_MAX)
    Parts.push_back(fmt::format("--to {}", seconds(Only.To)));
  return fmt::format("{}", fmt::join(Parts, " "));
}

Page buildReports(Results &Found, const ViewRequest &Request, Coverage &Run,
                  size_t Reduction) {
  return PageBuilder(Found, Request, Run, Reduction).build();
}

} // namespace instr
