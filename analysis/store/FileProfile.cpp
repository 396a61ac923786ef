#include "analysis/store/FileProfile.h"

#include "analysis/store/FoldedTotals.h"

namespace instr {

namespace {

class FileProfiler final : public Collector {
public:
  using Collector::Collector;

  /// The calls count where their frame begins, and its time where it lies.
  void event(const ThreadState &S, const abi::Event &E, Time Now) override {
    if (E.Kind != abi::EventKind::FileCalls ||
        !Only.Threads.contains(S.Info->Number))
      return;
    const auto Record = E.as<abi::event::FileCalls>();
    const Time Began = S.Stack.back().Entered;
    FileTotals New{0, 0, Only.clip(Now) - Only.clip(Began)};
    if (Only.containsTime(Began))
      New = {Record.Calls, Record.Bytes, New.Spent};
    Caller By = responsibleCaller(T, S);
    // An OTF2 archive has no call stacks.
    if (T.Points.empty() && S.Stack.size() > 1)
      By.Site = S.Stack.end()[-2].Site;
    add(Record.Path, By, Record.Operation,
        abi::sizeClassOf(Record.Bytes / Record.Calls), S.Info->Number, New);
  }

  void addTotals(const StoredTotals &Totals) override {
    using Is = abi::TotalKind;
    for (const auto &[Parent, Kind, Key, First, Second] : Totals.Entries)
      if (Kind == Is::FileCalls || Kind == Is::FileTime)
        add(Key >> 16, responsibleCaller(T, P, Totals, Parent),
            static_cast<abi::FileOperation>(Key >> 8 & 255), Key & 255, 0,
            Kind == Is::FileCalls ? FileTotals{First, Second, 0}
                                  : FileTotals{0, 0, P.ToTime.span(Second)});
  }

  FileProfile Found;

private:
  void add(uint64_t Path, const Caller &By, abi::FileOperation Operation,
           uint32_t SizeClass, uint32_t Thread, const FileTotals &New) {
    if ((!New.Calls && !New.Spent) ||
        (By.Site == NoSite ? !Only.Module.empty() : !WantedSites[By.Site]))
      return;
    Found.ByFile[{P.Paths[Path], By, Operation}].add(New);
    Found.ByKind[{By, Operation, SizeClass, {P.Rank, Thread}}].add(New);
  }
};

} // namespace

Results::Finisher FileProfile::plan(Results &Found, FileProfile &Into) {
  Found.gather<FileProfiler>(
      Into.Run, Covers::WholeRun,
      [&Into](const Process &, const FileProfile &Own) {
        for (const auto &[Of, More] : Own.ByFile)
          Into.ByFile[Into.ByFile.size() < MostRows || Into.ByFile.contains(Of)
                          ? Of
                          : Use{"", Of.By, Of.Operation}]
              .add(More);
        Into.ByKind.insert(Own.ByKind.begin(), Own.ByKind.end());
      });
  return nullptr;
}

} // namespace instr
