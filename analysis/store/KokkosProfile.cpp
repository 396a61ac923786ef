#include "analysis/store/KokkosProfile.h"

namespace instr {

namespace {

class KokkosProfiler final : public Collector {
public:
  using Collector::Collector;

  void enter(const ThreadState &S, Frame &F, bool IsCall, Time Now) override {
    if (IsCall && isLabel(F) && isSelected(S, Now))
      ++Found.Labels[T.Sites[F.Site].Region].Count;
  }

  void leave(const ThreadState &S, const Frame &F, Time Now) override {
    if (isLabel(F) && Only.Threads.contains(S.Info->Number) &&
        !std::ranges::count(S.Stack, F.Site, &Frame::Site) &&
        Only.clip(Now) > Only.clip(F.Entered))
      Found.Labels[T.Sites[F.Site].Region].Total +=
          Only.clip(Now) - Only.clip(F.Entered);
  }

  void event(const ThreadState &S, const abi::Event &E, Time Now) override {
    if (E.Kind != abi::EventKind::KokkosBytes)
      return;
    const auto Record = E.as<abi::event::KokkosBytes>();
    const RegionRef Label = T.Sites[P.Sites[Record.Region]].Region;
    const bool IsMemory =
        T.Regions[Label].Kokkos == abi::KokkosKind::Allocation;
    // The allocation may lie before the events that are kept.
    uint64_t &Held = HeldBytes[Label];
    Held = !IsMemory      ? 0
           : Record.Freed ? Held - std::min(Held, Record.Bytes)
                          : Held + Record.Bytes;
    if (Record.Freed || !isSelected(S, Now))
      return;
    KokkosProfile::OfLabel &Own = Found.Labels[Label];
    Own.Count += IsMemory;
    Own.Bytes += Record.Bytes;
    Own.PeakBytes = std::max(Own.PeakBytes, Held);
  }

  KokkosProfile Found;

private:
  bool isLabel(const Frame &F) const {
    return F.Is == Frame::Kind::Range &&
           T.regionOf(F.Site).Kokkos != abi::KokkosKind::None;
  }

  std::map<RegionRef, uint64_t> HeldBytes;
};

} // namespace

Results::Finisher KokkosProfile::plan(Results &Found, KokkosProfile &Into) {
  Found.gather<KokkosProfiler>(
      Into.Run, Covers::KeptEvents,
      [&Into](const Process &, const KokkosProfile &Own) {
        for (const auto &[Id, More] : Own.Labels) {
          OfLabel &Sum = Into.Labels[Id];
          Sum = {Sum.Count + More.Count, Sum.Total + More.Total,
                 Sum.Bytes + More.Bytes,
                 std::max(Sum.PeakBytes, More.PeakBytes)};
        }
      });
  return nullptr;
}

} // namespace instr
