#include "analysis/store/InstructionMix.h"

namespace instr {

namespace {

struct MixCounter final : Collector {
  using Collector::Collector;

  void event(const ThreadState &S, const abi::Event &E, Time Now) override {
    if (E.Kind != abi::EventKind::Sample ||
        !isSelected(S, sampleTime(P, E, Now)) || !S.isComputing() ||
        S.Callers.empty() || S.Callers.back() == NoPoint)
      return;
    // An instruction that faults is not slow arithmetic.
    const Time Weight = sampleWeight(E) - timeInFaults(E);
    if (!Weight)
      return;
    for (const PointRef Id : std::span(S.Callers).first(S.Callers.size() - 1))
      if (Id != NoPoint && T.Points[Id].Code.Loop.Test)
        Found.ScalarLoops[scalarLoopOf(T.Points[Id])].InCalls += Weight;

    const CodePoint &At = T.Points[S.Callers.back()];
    const SiteRef Function = At.Scopes.back().Site, In = S.Stack.back().Site;
    if (At.IsOwn || !WantedSites[Function])
      return;
    const bool IsBody = In != NoSite && T.regionOf(In).IsConstruct &&
                        T.Sites[In].Caller == T.regionOf(Function).Name;
    Found.Points[{T.Sites[IsBody ? In : Function].Region, S.Callers.back()}] +=
        Weight;
    // A runtime's code is not the user's to change.
    if (T.Sites[Function].IsInRuntime)
      return;
    if (At.Code.IsUnoptimised)
      Found.Unoptimised[P.Rank] += Weight;
    else if (At.Code.Loop.Test)
      Found.ScalarLoops[scalarLoopOf(At)].Self[P.Rank] += Weight;
  }

  InstructionMix Found;
};

} // namespace

Results::Finisher InstructionMix::plan(Results &Found, InstructionMix &Into) {
  Found.gather<MixCounter>(
      Into.Run, Covers::KeptEvents,
      [&Into](const Process &, const InstructionMix &Own) {
        for (const auto &[Key, Spent] : Own.Points)
          Into.Points[Key] += Spent;
        for (const auto &[Key, More] : Own.ScalarLoops) {
          Loop &To = Into.ScalarLoops[Key];
          To.Self.insert(More.Self.begin(), More.Self.end());
          To.InCalls += More.InCalls;
        }
        Into.Unoptimised.insert(Own.Unoptimised.begin(), Own.Unoptimised.end());
      });
  return nullptr;
}

} // namespace instr
