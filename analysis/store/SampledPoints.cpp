#include "analysis/store/SampledPoints.h"

namespace instr {

namespace {

struct PointCounter final : Collector {
  using Collector::Collector;

  void event(const ThreadState &S, const abi::Event &E, Time Now) override {
    if (E.Kind != abi::EventKind::Sample ||
        !isSelected(S, sampleTime(P, E, Now)))
      return;
    // Recursion counts once, in the innermost call.
    std::set<RegionRef> Seen, Constructs;
    const auto Charged = chargedPoint(S.Callers);
    for (auto Next = S.Callers.rbegin(); Next != S.Callers.rend(); ++Next) {
      if (*Next == NoPoint)
        continue;
      const CodePoint &At = T.Points[*Next];
      const RegionRef Function = T.Sites[At.Scopes.back().Site].Region;
      if (!Seen.insert(Function).second)
        continue;
      const SampledPoints::Weight More{
          Next == S.Callers.rbegin() || Next == Charged ? sampleWeight(E) : 0,
          sampleWeight(E)};
      Found.Points[*Next].add(More);
      for (const Frame &F : S.Stack)
        if (F.Site != NoSite && T.regionOf(F.Site).IsConstruct &&
            T.Sites[F.Site].Caller == T.Regions[Function].Name &&
            Constructs.insert(T.Sites[F.Site].Region).second)
          Found.ByConstruct[T.Sites[F.Site].Region][*Next].add(More);
    }
  }

  /// The time of a script's line includes what Python and NumPy do for it. This
  /// is that line if the stack ends so.
  std::vector<PointRef>::const_reverse_iterator
  chargedPoint(const std::vector<PointRef> &Stack) const {
    const auto Users =
        std::find_if(Stack.rbegin(), Stack.rend(), [&](PointRef Id) {
          return Id == NoPoint ||
                 !T.Sites[T.Points[Id].Scopes.back().Site].IsInRuntime;
        });
    return Users != Stack.rend() && *Users != NoPoint &&
                   T.Points[*Users].IsScript
               ? Users
               : Stack.rend();
  }

  SampledPoints Found;
};

} // namespace

Results::Finisher SampledPoints::plan(Results &Found, SampledPoints &Into) {
  Found.gather<PointCounter>(
      Into.Run, Covers::KeptEvents,
      [&Into](const Process &, const SampledPoints &Own) {
        for (const auto &[Id, More] : Own.Points)
          Into.Points[Id].add(More);
        for (const auto &[Construct, Points] : Own.ByConstruct)
          for (const auto &[Id, More] : Points)
            Into.ByConstruct[Construct][Id].add(More);
      });
  return nullptr;
}

} // namespace instr
