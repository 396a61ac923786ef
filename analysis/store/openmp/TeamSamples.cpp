#include "analysis/store/openmp/TeamSamples.h"

namespace instr {

namespace {

struct TeamSampler final : Collector {
  using Collector::Collector;

  void event(const ThreadState &S, const abi::Event &E, Time Now) override {
    if (E.Kind != abi::EventKind::Sample || !P.UsesGomp || S.Teams.empty() ||
        !isSelected(S, sampleTime(P, E, Now)))
      return;
    const Team &In = *S.Teams.back();
    const Frame *Inner = &S.Stack.back();
    while (Inner->Site != NoSite &&
           T.regionOf(Inner->Site).Paradigm == abi::Paradigm::User)
      --Inner;
    if (Inner->Site != In.Site || !WantedSites[In.Site])
      return;
    TeamSamples::Parallel &Own = Found.Regions[T.Sites[In.Site].Region];
    Own.All += sampleWeight(E);
    Own.LargestTeam = std::max<uint32_t>(Own.LargestTeam, In.Members.size());
    for (auto Next = S.Callers.rbegin(); Next != S.Callers.rend(); ++Next) {
      if (*Next == NoPoint)
        continue;
      Own.Points[{*Next, S.Numbers.back()}] += sampleWeight(E);
      if (T.Points[*Next].IsOutlined)
        break;
    }
  }

  TeamSamples Found;
};

} // namespace

Results::Finisher TeamSamples::plan(Results &Found, TeamSamples &Into) {
  Found.gather<TeamSampler>(Into.Run, Covers::KeptEvents,
                            [&Into](const Process &, const TeamSamples &Own) {
                              for (const auto &[Id, More] : Own.Regions) {
                                Parallel &To = Into.Regions[Id];
                                To.All += More.All;
                                To.LargestTeam =
                                    std::max(To.LargestTeam, More.LargestTeam);
                                for (const auto &[Key, Spent] : More.Points)
                                  To.Points[Key] += Spent;
                              }
                            });
  return nullptr;
}

} // namespace instr
