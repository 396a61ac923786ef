#include "runtime/dispatch/Dispatch.h"

#include "runtime/core/AddressMap.h"
#include "runtime/core/ProcessFolder.h"
#include "runtime/core/Regions.h"
#include "runtime/core/ReturnStubs.h"
#include "runtime/dispatch/Loader.h"
#include "runtime/dispatch/Variants.h"

#include <dlfcn.h>
#include <new>

namespace instr::rt {

constinit thread_local CallState InstrCalls{};

namespace {

/// What the stub has pushed.
struct SavedCall {
  void *Arguments[arch::ArgumentRegisters];
  /// The count of vector arguments on x86-64; where a result goes on AArch64.
  void *Hidden;
  const void *ReturnAddress;
};

AddressMap<Site> InterposedSites;

/// An interposer's number is its row, with its `Binding` above these bits.
constexpr unsigned RowBits = 12, NumberBits = 15;
static_assert(abi::ApiFunctions.size() <= 1 << RowBits);
const abi::ApiFunction &apiOf(size_t Number) {
  return abi::ApiFunctions[Number % (1 << RowBits)];
}
Binding bindingOf(size_t Number) {
  return static_cast<Binding>(Number >> RowBits);
}

void *resolveInterposed(const Module *From, size_t Number) {
  constexpr const char *Suffixes[] = {"", "", "_", "_f08_", "_f08ts_"};
  const Binding Through = bindingOf(Number);
  char Symbol[80];
  TextBuilder(Symbol, sizeof Symbol)
      << (Through == Binding::Profiling ? "P" : "") << apiOf(Number).Symbol
      << Suffixes[static_cast<int>(Through)];
  for (char *C = Symbol; Through >= Binding::Fortran && *C; ++C)
    if (*C >= 'A' && *C <= 'Z')
      *C += 'a' - 'A';
  return resolveFor(From, Symbol);
}

// For a program that probes for a library it does not have, and finds our stub.
int answerNo(int *Flag) { return *Flag = 0; }
int answerFailure() { return 1; }

Site *createSite(const abi::ApiFunction &Api, void *Real, Module *Owner,
                 Binding Through) {
  // Libraries call themselves, and an adapter's call of the real function may
  // come back here through a PLT or another tool.
  const bool IsProgramsCall =
      !isAdapter(Owner) && !(Owner && Owner->contains(Real));
  FoundHook Hook = Real && IsProgramsCall && isRecording()
                       ? findHook(Api, Through, Owner)
                       : FoundHook{};
  if (Hook.Traits.IsFortranHelper && Through == Binding::Profiling)
    Hook = {};
  const Critical Guard;
  void *Memory = allocateForever(sizeof(Site));
  return Memory ? new (Memory) Site{.Api = &Api,
                                    .Real = Real,
                                    .Hook = Hook.Entry,
                                    .Owner = Owner,
                                    .Varies = variationOf(Api, Owner),
                                    .Traits = Hook.Traits}
                : nullptr;
}

[[gnu::noinline]] Site *bindRewritten(abi::SiteDescriptor &Descriptor) {
  const Internal Guard;
  const abi::ApiFunction *Api = abi::findApiFunction(Descriptor.Symbol.get());
  if (!Api) {
    // A later plugin knows functions that this runtime does not.
    Descriptor.Target = Descriptor.Callee;
    return nullptr;
  }
  Module *Owner = findModule(&Descriptor);
  // Where the loader would bind the call to our own interposer, that is
  // skipped.
  void *Real = Owner && Owner->mentions(Api->Symbol) &&
                       isInCore(dlsym(RTLD_DEFAULT, Api->Symbol))
                   ? resolveFor(Owner, Api->Symbol)
                   : nullptr;
  // The stub lies in the caller's module, but that does not make it the
  // library.
  Site *S = createSite(*Api, Real ? Real : Descriptor.Callee,
                       Real ? Owner : nullptr, Binding::C);
  if (S) {
    S->Owner = Owner;
    S->Descriptor = &Descriptor;
    __atomic_store_n(&Descriptor.State, S, __ATOMIC_RELEASE);
  }
  return S;
}

uint64_t keyOf(const void *Address, size_t Number) {
  return reinterpret_cast<uintptr_t>(Address) << NumberBits | Number;
}

[[gnu::noinline]] Site *bindInterposed(const void *Address, size_t Number,
                                       uint64_t Key) {
  const Internal Outer;
  const abi::ApiFunction &Api = apiOf(Number);
  Module *Owner = findModule(Address);
  // A module may have tens of thousands of sites, and their function is the
  // same.
  const uint64_t ModuleKey = keyOf(Owner, Number);
  const Site *Sibling = Owner ? InterposedSites.find(ModuleKey) : nullptr;
  void *Real = Sibling ? Sibling->Real : resolveInterposed(Owner, Number);
  Site *S = createSite(Api, Real, Owner, bindingOf(Number));
  if (S) {
    S->Address = Address;
    const Critical Guard;
    if (Real)
      InterposedSites.insert(Key, S);
    if (Real && Owner)
      InterposedSites.insert(ModuleKey, S);
  }
  return S;
}

Site *findInterposed(const void *Address, size_t Number) {
  const uint64_t Key = keyOf(Address, Number);
  Site *S = InterposedSites.find(Key);
  return S ? S : bindInterposed(Address, Number, Key);
}

/// The quick part of `isNested`.
[[gnu::always_inline]] inline bool mayBeNested(const abi::ApiFunction &Api,
                                               Binding Through) {
  const Thread &T = InstrThread;
  return T.Top && T.State != Polling &&
         (Through == Binding::Profiling ||
          T.Top->Kind == frameKind(Api.Paradigm));
}

/// Whether the call is made by a call into the same library. An MPI library,
/// for one, calls itself from modules of its own, such as ROMIO.
bool isNested(const Site &S, Binding Through, const void *Sp) {
  const Thread &T = InstrThread;
  if (!mayBeNested(*S.Api, Through))
    return false;
  // What the executable calls by the public name, it does as a callback.
  const bool IsProfiling = Through == Binding::Profiling;
  if (!IsProfiling && S.Owner && S.Owner->Name.empty())
    return false;
  // Another tool's functions may be instrumented, and lie in between.
  const Frame *Floor = T.Top - std::min(T.depth(), IsProfiling ? 16U : 1U);
  for (const Frame *F = T.Top; F > Floor; --F)
    if (F->Kind == frameKind(S.Api->Paradigm) &&
        F->Sp > reinterpret_cast<uintptr_t>(Sp))
      return true;
  return false;
}

/// Whether this is the C function behind the Fortran call under way.
bool servesFortran(const abi::ApiFunction &Api) {
  if (!InstrCalls.FortranApi)
    return false;
  std::string_view Symbol = Api.Symbol;
  if (Symbol.ends_with("_c"))
    Symbol.remove_suffix(2);
  return Symbol == InstrCalls.FortranApi->Symbol;
}

[[gnu::cold]] void *answerForAbsent(const abi::ApiFunction &Api) {
  return Api.Traits & abi::AsksState ? reinterpret_cast<void *>(answerNo)
                                     : reinterpret_cast<void *>(answerFailure);
}

/// Tasks that run inside each other take more stack when they are recorded,
/// which a deep recursion may not have.
constexpr uint32_t DeepestTask = 2000;
[[gnu::cold]] bool skipsDeepTasks() {
  if (functionMode() == abi::FunctionMode::All)
    return false;
  if (static std::atomic<bool> Said; !Said.exchange(true))
    define(abi::OmissionDef{
        "Tasks that were nested over 2,000 frames deep were not recorded; "
        "`instr run --functions all` records them"});
  return true;
}

[[gnu::always_inline]] inline void *announce(Site &S) {
  const unsigned Slot = InstrCalls.AnnouncedCount++;
  keepOrder();
  InstrCalls.Announced[Slot % 4] = &S;
  return S.Hook;
}

void *route(Site &S) {
  if (!S.Real)
    return answerForAbsent(*S.Api);
  if (!S.Hook || !S.On || InstrThread.State == Inside || !isRecording())
    return S.Real;
  if (InstrThread.depth() > DeepestTask && S.Traits.NestsTasks &&
      skipsDeepTasks())
    return S.Real;
  if (S.Varies == Variation::ByScriptLine ||
      (InstrCalls.InKernel && S.Varies == Variation::ByKernel)) {
    Site &Variant = variantOf(S);
    return Variant.On ? announce(Variant) : S.Real;
  }
  return announce(S);
}

/// Whether `route` would only announce the site. This calls nothing, so the
/// usual call saves no registers.
[[gnu::always_inline]] inline bool goesStraightToHook(const Site *S) {
  return S && S->Hook && S->On && InstrThread.State != Inside &&
         WipedOnFork.IsKnownProcess &&
         CurrentPhase.load(std::memory_order_relaxed) == Phase::Recording &&
         InstrThread.depth() <= DeepestTask &&
         S->Varies != Variation::ByScriptLine && !InstrCalls.InKernel;
}

[[gnu::noinline]] void *routeRewritten(abi::SiteDescriptor &Descriptor,
                                       Site *S) {
  if (!S)
    S = bindRewritten(Descriptor);
  return S ? route(*S) : Descriptor.Callee;
}

[[gnu::noinline]] void *routeInterposed(size_t Number, const SavedCall *Call,
                                        const void *Address) {
  const abi::ApiFunction &Api = apiOf(Number);
  // After a tail call, the site is somewhere in the function that made it.
  if (const ReturnStub *Stub =
          returnStubAt(reinterpret_cast<uintptr_t>(Address)))
    Address = reinterpret_cast<const void *>(Stub->Body);
  if (InstrCalls.Callback && isInCore(Address))
    Address = InstrCalls.Callback;
  Site *S = findInterposed(Address, Number);
  if (!S) {
    void *Real = resolveInterposed(nullptr, Number);
    return Real ? Real : answerForAbsent(Api);
  }
  if (!S->Hook ||
      abi::paradigmInfo(Api.Paradigm).Calls == abi::ApiCalls::RunProgram ||
      !isNested(*S, bindingOf(Number), Call))
    return route(*S);
  if (bindingOf(Number) >= Binding::Fortran || !servesFortran(Api))
    return S->Real;
  void *Next = route(*S);
  InstrCalls.JoinsFortranFrame = Next == S->Hook;
  InstrCalls.FortranApi = nullptr;
  return Next;
}

} // namespace

extern "C" {

/// Each returns the address at which the stub continues the call.
void *instrDispatchRewritten(abi::SiteDescriptor *Descriptor) {
  auto *S = static_cast<Site *>(
      __atomic_load_n(&Descriptor->State, __ATOMIC_ACQUIRE));
  if (goesStraightToHook(S)) [[likely]]
    return announce(*S);
  return routeRewritten(*Descriptor, S);
}

void *instrDispatchInterposed(size_t Number, const SavedCall *Call) {
  const abi::ApiFunction &Api = apiOf(Number);
  // The outlined function says where a construct is even after a tail call.
  const void *Address =
      Api.OutlinedArg >= 0 ? Call->Arguments[Api.OutlinedArg]
                           : static_cast<const char *>(Call->ReturnAddress) - 1;
  if (!isInCore(Address) && !mayBeNested(Api, bindingOf(Number))) [[likely]]
    if (Site *S = InterposedSites.find(keyOf(Address, Number));
        goesStraightToHook(S)) [[likely]]
      return announce(*S);
  return routeInterposed(Number, Call, Address);
}
}

uint32_t defineSite(Site &S, abi::Role Role) {
  const Critical Guard;
  std::atomic<uint32_t> &Id = S.Regions[static_cast<unsigned>(Role)];
  if (Id)
    return Id;
  abi::RegionDef Def{
      .Paradigm = S.Api->Paradigm, .Role = Role, .Name = S.Api->Symbol};
  if (S.Descriptor) {
    Def.Line = S.Descriptor->Line;
    Def.File = S.Descriptor->File.get();
    Def.Caller = S.Descriptor->Caller.get();
  } else if (S.Owner && !isInCore(S.Address)) {
    Def.Address = reinterpret_cast<uintptr_t>(S.Address) - S.Owner->Bias;
  }
  CallerList Callers;
  addCallers(S, Def, Callers);
  const uint32_t New = defineRegion(Def, S.Owner);
  if (New)
    regionAt(New).IsOfKernel = S.IsVariant && S.Varies == Variation::ByKernel;
  if (New && S.Traits.IsOptional)
    regionAt(New).On = &S.On;
  return Id = New;
}

void forgetSitesOf(const Module &M) {
  InterposedSites.eraseIf(
      [&](const Site &S) { return S.Owner == &M || M.contains(S.Real); });
  forgetVariantsOf(M);
}

} // namespace instr::rt
