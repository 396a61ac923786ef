#include "analysis/store/MemoryProfile.h"

#include "analysis/store/FoldedTotals.h"

namespace instr {

namespace {

class MemoryProfiler final : public Collector {
public:
  using Collector::Collector;

  void event(const ThreadState &S, const abi::Event &E, Time Now) override {
    if (E.Kind != abi::EventKind::Sample || !S.isComputing() ||
        !isSelected(S, sampleTime(P, E, Now)))
      return;
    const Caller By = responsibleCaller(T, S);
    add(Found.InFaults, By, S.Info->Number, timeInFaults(E));
    if (isInAllocator(S.Callers, By))
      add(Found.InAllocator, By, S.Info->Number,
          sampleWeight(E) - timeInFaults(E));
  }

  void addTotals(const StoredTotals &Totals) override {
    using Is = abi::TotalKind;
    std::map<uint32_t, Time> Faults;
    for (const StoredTotals::Entry &Each : Totals.Entries)
      if (Each.Kind == Is::Faults)
        Faults[Each.Parent] = 1000 * Each.Second;
    for (uint32_t I = 0; I < Totals.Entries.size(); ++I) {
      if (Totals.Entries[I].Kind != Is::Caller || !Totals.Entries[I].Second)
        continue;
      const Caller By = responsibleCaller(T, P, Totals, I);
      const Time Sampled = 1000 * Totals.Entries[I].Second;
      add(Found.InFaults, By, 0, Faults[I]);
      if (isInAllocator(callersOf(P, Totals, I), By))
        add(Found.InAllocator, By, 0, Sampled - std::min(Sampled, Faults[I]));
    }
  }

  MemoryProfile Found;

private:
  /// Whether the user's function has called it, perhaps through a runtime.
  bool isInAllocator(const std::vector<PointRef> &Stack,
                     const Caller &By) const {
    for (auto Next = Stack.rbegin(); Next != Stack.rend() && *Next != By.Point;
         ++Next)
      if (*Next != NoPoint &&
          T.Sites[T.Points[*Next].Scopes.back().Site].IsAllocator)
        return true;
    return false;
  }

  void add(MemoryProfile::Times &To, const Caller &By, uint32_t Thread,
           Time Spent) {
    if (Spent &&
        (By.Site == NoSite ? Only.Module.empty() : WantedSites[By.Site]))
      To[{By, {P.Rank, Thread}}] += Spent;
  }
};

} // namespace

Results::Finisher MemoryProfile::plan(Results &Found, MemoryProfile &Into) {
  Found.gather<MemoryProfiler>(
      Into.Run, Covers::WholeRun,
      [&Into](const Process &, const MemoryProfile &Own) {
        Into.InFaults.insert(Own.InFaults.begin(), Own.InFaults.end());
        Into.InAllocator.insert(Own.InAllocator.begin(), Own.InAllocator.end());
      });
  return nullptr;
}

} // namespace instr
