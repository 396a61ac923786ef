// A place that calls an API function. Rewritten and interposed calls both come
// to one, so an adapter need not tell them apart.
#ifndef INSTR_RUNTIME_DISPATCH_SITE_H
#define INSTR_RUNTIME_DISPATCH_SITE_H

#include "abi/Api.h"
#include "runtime/core/Regions.h"
#include "runtime/core/Thread.h"

namespace instr::rt {

/// The names by which an MPI function can be reached; others have only the
/// first.
enum class Binding : uint8_t {
  C,
  Profiling,
  Fortran,
  Fortran08,
  Fortran08Arrays
};

/// What an adapter calls its hooks for all Fortran functions: those that return
/// a real, and the others.
inline constexpr char FortranRealHookName[] = "FortranReal",
                      FortranHookName[] = "Fortran";

class CallFrame;
struct ScriptLine;

/// What a site has variants for; see Variants.h.
enum class Variation : uint8_t { None, ByKernel, ByScriptLine };

/// What the dispatcher must know of a family. Hook.h explains each.
struct FamilyTraits {
  bool IsOptional, IsFortranHelper, NestsTasks;
};

/// An adapter's answer for one API function.
struct FoundHook {
  /// Null if the adapter has none.
  void *Entry;
  FamilyTraits Traits;
};

struct Site {
  const abi::ApiFunction *Api;
  /// What the call would have reached without instr; null if nothing.
  void *Real;
  /// The adapter's hook; null if calls from here are not recorded.
  void *Hook;
  Module *Owner;
  /// Overhead control clears this, for calls that nothing else depends on.
  uint8_t On = 1;
  Variation Varies;
  bool IsVariant;
  FamilyTraits Traits;
  /// A rewritten call has a descriptor, and an interposed one an address.
  const abi::SiteDescriptor *Descriptor;
  const void *Address;
  /// The line that a variant is for, or null.
  ScriptLine *Line;
  /// The adapter keeps here what it looks up once per site.
  std::atomic<void *> Cache;
  /// One call may open several regions, such as a team's and its loop's.
  std::atomic<uint32_t> Regions[abi::RoleCount];
};

struct CallState {
  /// Sites on their way from `instrDispatch` to a hook. A signal handler may
  /// come between the two and make a call itself.
  Site *Announced[4];
  unsigned AnnouncedCount;
  /// The program's function that an adapter is calling, if any. A tail call out
  /// of it has no return address of the program's to identify its site.
  const void *Callback;
  /// A Fortran call has a frame, but only the C function that its binding calls
  /// has arguments that we can read. That call's records go into the Fortran
  /// one's frame.
  const abi::ApiFunction *FortranApi;
  CallFrame *FortranFrame;
  bool JoinsFortranFrame;
  /// Whether the thread runs a kernel of Kokkos's; and the region of the last
  /// team that it has become a member of, or 0.
  bool InKernel;
  uint32_t TeamRegion;
  /// The region and end of the last unsuccessful poll, and how many came in a
  /// row.
  uint32_t PollRegion, PollStreak;
  uint64_t PollEnd;
  /// For `adapterState`. A library that is loaded late may find no room for
  /// thread-local storage of its own.
  alignas(8) std::byte OfAdapters[abi::ParadigmCount][64];
};
extern "C" INSTR_EXPORT constinit thread_local CallState InstrCalls
    __attribute__((tls_model("initial-exec")));

/// An adapter's state for the calling thread, which starts as zeros.
template <class State> State &adapterState(abi::Paradigm Paradigm) {
  static_assert(sizeof(State) <= sizeof InstrCalls.OfAdapters[0]);
  void *Bytes = InstrCalls.OfAdapters[static_cast<unsigned>(Paradigm)];
  return *static_cast<State *>(Bytes);
}

inline Site &takeSite() {
  Site *S = InstrCalls.Announced[(InstrCalls.AnnouncedCount - 1) % 4];
  keepOrder();
  --InstrCalls.AnnouncedCount;
  return *S;
}

INSTR_EXPORT uint32_t defineSite(Site &S, abi::Role Role);

/// 0 if recording has stopped.
inline uint32_t regionOf(Site &S, abi::Role Role) {
  const uint32_t Id =
      S.Regions[static_cast<unsigned>(Role)].load(std::memory_order_acquire);
  return Id ? Id : defineSite(S, Role);
}

/// As `regionOf`, for a region that overhead control may switch off while its
/// hook still runs.
inline Region *optionalRegionOf(Site &S, abi::Role Role) {
  const uint32_t Id = regionOf(S, Role);
  Region *R = Id ? &regionAt(Id) : nullptr;
  if (R && !R->On)
    R->On = &R->OwnSwitch;
  return R;
}

/// The definition of `Symbol` that code in `From` would be bound to without
/// instr, or null.
INSTR_EXPORT void *resolveFor(const Module *From, const char *Symbol);

/// The frames that adapters open: a call into a paradigm's library, and kinds
/// of their own, which `Serial` numbers from 1.
constexpr FrameKind frameKind(abi::Paradigm Paradigm, uint32_t Serial = 0) {
  return FrameKind{static_cast<uint32_t>(FrameKind::FirstOfAdapters) +
                   static_cast<uint32_t>(Paradigm) + (Serial << 8)};
}

/// Whose code runs inside a frame, if that is the frame of an API call.
constexpr abi::ApiCalls apiCallsOf(FrameKind Kind) {
  const uint32_t Paradigm = static_cast<uint32_t>(Kind) -
                            static_cast<uint32_t>(FrameKind::FirstOfAdapters);
  return Paradigm < abi::ParadigmCount ? abi::ParadigmTable[Paradigm].Calls
                                       : abi::ApiCalls::None;
}

} // namespace instr::rt

#endif
