#include "runtime/dispatch/Dispatch.h"

#include "runtime/core/Process.h"
#include "runtime/core/Regions.h"
#include "runtime/dispatch/AddressMap.h"
#include "runtime/dispatch/Loader.h"

#include <dlfcn.h>
#include <new>

namespace instr::rt {

constinit thread_local CallState InstrCalls{};

namespace {

/// What the stub has pushed.
struct SavedCall {
  void *Arguments[6];
  void *Scratch[2];
  const void *ReturnAddress;
};

AddressMap<Site> InterposedSites;
static_assert(abi::ApiFunctions.size() <= 1 << 12, "keyOf needs more bits");

/// For a program that probes for a library it does not have, and finds our
/// stub.
int answerSuccess() { return 0; }
int answerNoDevice() { return 100; } // cudaErrorNoDevice

Site *createSite(const abi::ApiFunction &Api, void *Real, Module *Owner,
                 bool IsProgramsCall) {
  void *Hook =
      Real && IsProgramsCall && isRecording() ? findHook(Api) : nullptr;
  const Critical Guard;
  void *Memory = allocateForever(sizeof(Site));
  return Memory
             ? new (Memory)
                   Site{.Api = &Api, .Real = Real, .Hook = Hook, .Owner = Owner}
             : nullptr;
}

Site *bindRewritten(abi::SiteDescriptor &Descriptor) {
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
  if (!Real)
    Real = Descriptor.Callee;
  Site *S = createSite(*Api, Real, Owner, true);
  if (S) {
    S->Descriptor = &Descriptor;
    __atomic_store_n(&Descriptor.State, S, __ATOMIC_RELEASE);
  }
  return S;
}

uint64_t keyOf(const void *Address, size_t ApiIndex) {
  return reinterpret_cast<uintptr_t>(Address) << 12 | ApiIndex;
}

Site *bindInterposed(const void *Address, size_t ApiIndex) {
  const Internal Outer;
  const abi::ApiFunction &Api = abi::ApiFunctions[ApiIndex];
  Module *Owner = findModule(Address);
  void *Real = resolveFor(Owner, Api.Symbol);
  // Libraries call themselves, and an adapter's call of the real function may
  // come back here through a PLT or another tool.
  const bool IsProgramsCall =
      !isAdapter(Owner) && !(Owner && Owner->contains(Real));
  Site *S = createSite(Api, Real, Owner, IsProgramsCall);
  if (S) {
    S->Address = Address;
    const Critical Guard;
    if (Real)
      InterposedSites.insert(keyOf(Address, ApiIndex), S);
  }
  return S;
}

Site *findInterposed(const void *Address, size_t ApiIndex) {
  Site *S = InterposedSites.find(keyOf(Address, ApiIndex));
  return S ? S : bindInterposed(Address, ApiIndex);
}

/// Whether the innermost frame is a call into the same library. An MPI library
/// calls itself from modules of its own, such as ROMIO. OpenMP's do not, and
/// run the program's tasks inside their calls.
bool isNested(const abi::ApiFunction &Api, const void *Sp) {
  const Frame *Top = InstrThread.Top;
  return Api.Model != abi::Paradigm::OpenMP && Top &&
         Top->Kind == frameKind(Api.Model) &&
         Top->Sp > reinterpret_cast<uintptr_t>(Sp);
}

void *answerForAbsent(const abi::ApiFunction &Api) {
  return reinterpret_cast<void *>(
      Api.Model == abi::Paradigm::Cuda ? answerNoDevice : answerSuccess);
}

void *route(Site &S) {
  if (!S.Real)
    return answerForAbsent(*S.Api);
  if (!S.Hook || InstrThread.State == Inside || !isRecording())
    return S.Real;
  const unsigned Slot = InstrCalls.AnnouncedCount++;
  keepOrder();
  InstrCalls.Announced[Slot % 4] = &S;
  return S.Hook;
}

} // namespace

extern "C" {

/// Each returns the address at which the stub continues the call.
void *instrDispatchRewritten(abi::SiteDescriptor *Descriptor) {
  auto *S = static_cast<Site *>(
      __atomic_load_n(&Descriptor->State, __ATOMIC_ACQUIRE));
  if (!S)
    S = bindRewritten(*Descriptor);
  return S ? route(*S) : Descriptor->Callee;
}

void *instrDispatchInterposed(size_t ApiIndex, const SavedCall *Call) {
  const abi::ApiFunction &Api = abi::ApiFunctions[ApiIndex];
  // The outlined function says where a construct is even after a tail call.
  const void *Address =
      Api.OutlinedArg >= 0 ? Call->Arguments[Api.OutlinedArg]
                           : static_cast<const char *>(Call->ReturnAddress) - 1;
  if (InstrCalls.Callback && isInCore(Address))
    Address = InstrCalls.Callback;
  Site *S = findInterposed(Address, ApiIndex);
  if (!S) {
    void *Real = resolveFor(nullptr, Api.Symbol);
    return Real ? Real : answerForAbsent(Api);
  }
  return S->Real && isNested(Api, Call) ? S->Real : route(*S);
}
}

uint32_t defineSite(Site &S, abi::Role Purpose) {
  const Critical Guard;
  std::atomic<uint32_t> &Id = S.Regions[static_cast<unsigned>(Purpose)];
  if (Id)
    return Id;
  abi::RegionDef Def{
      .Model = S.Api->Model, .Purpose = Purpose, .Name = S.Api->Symbol};
  if (S.Descriptor) {
    Def.Line = S.Descriptor->Line;
    Def.File = S.Descriptor->File.get();
    Def.Caller = S.Descriptor->Caller.get();
  } else if (S.Owner && !isInCore(S.Address)) {
    Def.Address = reinterpret_cast<uintptr_t>(S.Address) - S.Owner->Bias;
  }
  return Id = defineRegion(Def, S.Owner);
}

void forgetSitesOf(const Module &M) {
  InterposedSites.eraseIf(
      [&](const Site &S) { return S.Owner == &M || M.contains(S.Real); });
}

} // namespace instr::rt
