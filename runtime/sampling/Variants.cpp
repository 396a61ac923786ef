#include "runtime/dispatch/Variants.h"

#include "runtime/core/AddressMap.h"
#include "runtime/core/Hash.h"
#include "runtime/core/Process.h"
#include "runtime/sampling/Stacks.h"
#include "runtime/sampling/python/Frames.h"

#include <new>

namespace instr::rt {

namespace {

AddressMap<Site> Variants;

/// What tells this call of a construct from its others: the team that it is
/// part of, or for one that opens a team, the calls that led to it.
uint64_t launchOf(const Site &S) {
  if (S.Api->Role != abi::Role::Parallel)
    return InstrCalls.TeamRegion;
  // Without optimisation, Kokkos has up to six frames of its own.
  uint32_t Callers[8];
  uint64_t Hash = Generation;
  for (const uint32_t Location : takeCallers(Callers))
    Hash = mixHash(Hash, Location);
  return Hash;
}

bool mayBeInTemplate(const Site &S) {
  // Nothing that is loaded tells C++ from C.
  if (!S.Descriptor)
    return true;
  const std::string_view File = S.Descriptor->File.get();
  return std::string_view(S.Descriptor->Caller.get()).starts_with("_Z") ||
         File.find(".h", File.rfind('/') + 1) != File.npos;
}

} // namespace

Variation variationOf(const abi::ApiFunction &Api, const Module *Owner) {
  if (Api.Paradigm == abi::Paradigm::OpenMP &&
      !std::string_view(Api.Symbol).starts_with("omp_"))
    return Variation::ByKernel;
  return Api.Paradigm == abi::Paradigm::Mpi && Owner &&
                 Owner->Path.find("/mpi4py/") != Owner->Path.npos
             ? Variation::ByScriptLine
             : Variation::None;
}

Site &variantOf(Site &S) {
  const bool IsScripts = S.Varies == Variation::ByScriptLine;
  ScriptLine *Line = IsScripts ? python::callingLine() : nullptr;
  if (IsScripts && !Line)
    return S;
  const uint64_t Key =
      mixHash(reinterpret_cast<uintptr_t>(&S),
              Line ? reinterpret_cast<uintptr_t>(Line) : launchOf(S)) |
      1;
  if (Site *Known = Variants.find(Key))
    return *Known;
  const Critical Guard;
  if (void *Room = Variants.find(Key) ? nullptr : allocateForever(sizeof(Site)))
    Variants.insert(Key, new (Room) Site{.Api = S.Api,
                                         .Real = S.Real,
                                         .Hook = S.Hook,
                                         .Owner = S.Owner,
                                         .Varies = S.Varies,
                                         .IsVariant = true,
                                         .Traits = S.Traits,
                                         .Descriptor = S.Descriptor,
                                         .Address = S.Address,
                                         .Line = Line});
  Site *New = Variants.find(Key);
  return New ? *New : S;
}

void addCallers(const Site &S, abi::RegionDef &Def, CallerList &Room) {
  if (S.Line) {
    Room[0] = locationOfLine(*S.Line);
    Def.Callers = {Room.data(), 1};
  } else if (S.Varies == Variation::ByKernel &&
             (S.IsVariant || mayBeInTemplate(S))) {
    Def.Callers = takeCallers(Room);
    Def.Team = InstrCalls.TeamRegion;
  }
}

void forgetVariantsOf(const Module &M) {
  Variants.eraseIf(
      [&](const Site &S) { return S.Owner == &M || M.contains(S.Real); });
}

} // namespace instr::rt
