#include "runtime/kokkos/Labels.h"

#include "runtime/core/AddressMap.h"
#include "runtime/core/Clock.h"
#include "runtime/core/Hash.h"
#include "runtime/core/Process.h"

namespace instr::rt::kokkos {

Region *labelled(abi::KokkosKind Kind, std::string_view Label,
                 std::string_view Space) {
  // A program may put the number of its time step into its labels.
  constexpr uint32_t MostLabels = 10000;
  constexpr std::string_view Others = "(other labels)";
  static AddressMap<Region> Known;
  static std::atomic<uint32_t> Count;
  if (!isRecording())
    return nullptr;
  const uint64_t Key =
      hashBytes(hashBytes(static_cast<uint64_t>(Kind), Label), Space) | 1;
  if (Region *Found = Known.find(Key))
    return Found;
  if (Count >= MostLabels && Label != Others)
    return labelled(Kind, Others, Space);
  const Critical Guard;
  if (Known.find(Key))
    return Known.find(Key);
  const bool IsMemory = Kind == abi::KokkosKind::Allocation;
  const uint32_t Id =
      defineRegion({.Role = IsMemory ? abi::Role::Allocate : abi::Role::Range,
                    .Name = keepText(Label),
                    .Kokkos = Kind,
                    .Space = keepText(Space)},
                   nullptr);
  if (!Id)
    return nullptr;
  ++Count;
  Region &New = regionAt(Id);
  New.On = &New.OwnSwitch;
  Known.insert(Key, &New);
  return &New;
}

bool isWorthRecording(Region &Label) {
  // A range costs about 3% of that.
  constexpr uint64_t Run = 4096, ShortNanoseconds = 2000;
  constexpr auto Relaxed = std::memory_order_relaxed;
  if (Label.IsOff)
    return false;
  // Ranges are no frames, so these two are free to count the uses, and to hold
  // the time of the last review.
  const uint64_t Uses = Label.Calls.load(Relaxed);
  Label.Calls.store(Uses + 1, Relaxed);
  if (Uses % Run || functionMode() == abi::FunctionMode::All)
    return true;
  const uint64_t Now = readNanoseconds(CLOCK_MONOTONIC);
  if (Now - Label.Ticks.exchange(Now) < Run * ShortNanoseconds)
    switchOff(Label, abi::OffReason::Overhead);
  return !Label.IsOff;
}

} // namespace instr::rt::kokkos
