#include "runtime/kokkos/Callbacks.h"

#include "runtime/annotations/Annotations.h"
#include "runtime/core/AddressMap.h"
#include "runtime/core/ProcessFolder.h"
#include "runtime/core/Recorder.h"
#include "runtime/dispatch/Site.h"
#include "runtime/kokkos/Labels.h"

#include <cstring>

namespace instr::rt::kokkos {

namespace {

using Kind = abi::KokkosKind;

/// Kokkos_Profiling_SpaceHandle.
struct Space {
  char Name[64];
  std::string_view text() const {
    return {Name, strnlen(Name, sizeof Name - 1)};
  }
};

/// The user's tool's callback for each of ours.
template <auto Ours> void *NextOf;
template <auto Ours, class... Args> void passOn(Args... Arguments) {
  if (NextOf<Ours>)
    reinterpret_cast<decltype(Ours)>(NextOf<Ours>)(Arguments...);
}

/// Above the keys of NVTX's ranges. A section adds its number.
constexpr uint64_t WorkKey = 4 * FirstOwnKey, RegionKey = WorkKey + 1,
                   FirstSectionKey = WorkKey + 2;

/// A thread's open ranges of one key, which nest. Those that are switched off
/// have no records.
class OpenRanges {
public:
  explicit constexpr OpenRanges(uint64_t Key) : Key(Key) {}

  void begin(Region *Of) {
    const bool IsRecorded = Of && Depth < MostDeep && isWorthRecording(*Of);
    if (Depth < MostDeep)
      Recorded = Recorded << 1 | IsRecorded;
    ++Depth;
    if (IsRecorded)
      beginRange(Of->Def.Id, Key);
  }
  void end() {
    if (!Depth)
      return;
    if (Depth-- > MostDeep)
      return;
    if (Recorded & 1)
      endRange(Key);
    Recorded >>= 1;
  }

private:
  static constexpr unsigned MostDeep = 64;
  uint64_t Key;
  /// A bit for each, with the innermost as the lowest.
  uint64_t Recorded = 0;
  unsigned Depth = 0;
};
constinit thread_local OpenRanges OpenWork(WorkKey), OpenRegions(RegionKey);

void noteBytes(const Region *Of, uint64_t Bytes, bool AreFreed = false) {
  if (!Of || Of->IsOff || FunctionsArePaused)
    return;
  if (Recorder Out; Out)
    Out.write(abi::EventKind::KokkosBytes, {Of->Def.Id, Bytes, AreFreed});
}

// The user's tool is called outside our range, so that its time is not in it.
// The numbers of kernels and fences are that tool's alone.

template <Kind Is>
void beginWork(const char *Label, uint32_t Device, uint64_t *Number) {
  passOn<beginWork<Is>>(Label, Device, Number);
  OpenWork.begin(labelled(Is, Label));
  if (Is != Kind::Fence)
    InstrCalls.InKernel = true;
}

template <Kind Is> void endWork(uint64_t Number) {
  if (Is != Kind::Fence)
    InstrCalls.InKernel = false;
  OpenWork.end();
  passOn<endWork<Is>>(Number);
}

void beginCopy(Space To, const char *ToLabel, const void *ToData, Space From,
               const char *FromLabel, const void *FromData, uint64_t Bytes) {
  passOn<beginCopy>(To, ToLabel, ToData, From, FromLabel, FromData, Bytes);
  char LabelText[512], SpaceText[2 * sizeof To + 8];
  TextBuilder Label(LabelText, sizeof LabelText),
      Spaces(SpaceText, sizeof SpaceText);
  Label << "deep_copy " << FromLabel << " to " << ToLabel;
  Spaces << From.text() << " to " << To.text();
  Region *Copy = labelled(Kind::DeepCopy, Label.text(), Spaces.text());
  OpenWork.begin(Copy);
  noteBytes(Copy, Bytes);
}

void endCopy() {
  OpenWork.end();
  passOn<endCopy>();
}

void pushRegion(const char *Label) {
  passOn<pushRegion>(Label);
  OpenRegions.begin(labelled(Kind::Region, Label));
}

void popRegion() {
  OpenRegions.end();
  passOn<popRegion>();
}

template <bool Frees>
void changeMemory(Space In, const char *Label, const void *Data,
                  uint64_t Bytes) {
  passOn<changeMemory<Frees>>(In, Label, Data, Bytes);
  noteBytes(labelled(Kind::Allocation, Label, In.text()), Bytes, Frees);
}

/// By their numbers plus 1. The user's tool chooses those, if it has sections.
AddressMap<Region> Sections;

void createSection(const char *Label, uint32_t *Number) {
  if (static std::atomic<uint32_t> Count; !NextOf<createSection>)
    *Number = Count++;
  passOn<createSection>(Label, Number);
  Region *Section = labelled(Kind::Region, Label);
  const Critical Guard;
  Sections.insert(uint64_t{*Number} + 1, Section);
}

void startSection(uint32_t Number) {
  passOn<startSection>(Number);
  if (const Region *Section = Sections.find(uint64_t{Number} + 1))
    beginRange(Section->Def.Id, FirstSectionKey + Number);
}

void stopSection(uint32_t Number) {
  if (Sections.find(uint64_t{Number} + 1))
    endRange(FirstSectionKey + Number);
  passOn<stopSection>(Number);
}

void start(int Order, uint64_t Version, uint32_t Count, void *Devices) {
  passOn<start>(Order, Version, Count, Devices);
  constexpr uint64_t FirstToAsk = 20210225;
  if (Version < FirstToAsk)
    define(abi::OmissionDef{
        "Kokkos before 3.4 fences around each kernel for any tool, so work on "
        "a device did not overlap with the host's as it otherwise does"});
}

/// Kokkos fences around each kernel and region that a tool has a callback for,
/// unless the tool declines. That would keep a device and the host from
/// overlapping, so it is left on only where the user's tool would have had it.
void requestSettings(uint32_t Count, bool *Fences) {
  passOn<requestSettings>(Count, Fences);
  *Fences &= NextOf<beginWork<Kind::ParallelFor>> ||
             NextOf<beginWork<Kind::ParallelReduce>> ||
             NextOf<beginWork<Kind::ParallelScan>> || NextOf<pushRegion>;
}

template <auto Ours> Callback callback(std::string_view Symbol) {
  return {Symbol, reinterpret_cast<void *>(Ours), &NextOf<Ours>};
}

} // namespace

std::optional<Callback> findCallback(std::string_view Symbol) {
  for (const Callback &Each : {
           callback<start>("kokkosp_init_library"),
           callback<requestSettings>("kokkosp_request_tool_settings"),
           callback<beginWork<Kind::ParallelFor>>("kokkosp_begin_parallel_for"),
           callback<endWork<Kind::ParallelFor>>("kokkosp_end_parallel_for"),
           callback<beginWork<Kind::ParallelReduce>>(
               "kokkosp_begin_parallel_reduce"),
           callback<endWork<Kind::ParallelReduce>>(
               "kokkosp_end_parallel_reduce"),
           callback<beginWork<Kind::ParallelScan>>(
               "kokkosp_begin_parallel_scan"),
           callback<endWork<Kind::ParallelScan>>("kokkosp_end_parallel_scan"),
           callback<beginWork<Kind::Fence>>("kokkosp_begin_fence"),
           callback<endWork<Kind::Fence>>("kokkosp_end_fence"),
           callback<beginCopy>("kokkosp_begin_deep_copy"),
           callback<endCopy>("kokkosp_end_deep_copy"),
           callback<pushRegion>("kokkosp_push_profile_region"),
           callback<popRegion>("kokkosp_pop_profile_region"),
           callback<changeMemory<false>>("kokkosp_allocate_data"),
           callback<changeMemory<true>>("kokkosp_deallocate_data"),
           callback<createSection>("kokkosp_create_profile_section"),
           callback<startSection>("kokkosp_start_profile_section"),
           callback<stopSection>("kokkosp_stop_profile_section"),
       })
    if (Each.Symbol == Symbol)
      return Each;
  return std::nullopt;
}

} // namespace instr::rt::kokkos
