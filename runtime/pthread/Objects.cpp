#include "runtime/pthread/Objects.h"

#include "runtime/core/Process.h"
#include "runtime/core/Regions.h"
#include "runtime/dispatch/AddressMap.h"
#include "runtime/sampling/Stacks.h"

namespace instr::rt {

namespace {

struct Contended {
  /// The id is good only in that `Generation`, and that is 0 once the object
  /// has ended.
  uint32_t Id, DefinedIn;
  abi::SyncType Type;
};
AddressMap<Contended> ByAddress;

/// For objects without a spare word. One may displace another, which then has
/// no known origin.
struct Origin {
  std::atomic<const void *> Address, Caller;
} Origins[4096];
Origin &originOf(const void *Address) {
  return Origins[reinterpret_cast<uintptr_t>(Address) * 0x9e3779b97f4a7c15 >>
                 52];
}

constexpr uintptr_t HoldsId = uintptr_t{1} << 63;

bool isCurrent(const Contended *Known, const SyncObject &Object) {
  return Known && Known->DefinedIn == Generation &&
         Known->Type == Object.Type &&
         (!Object.Spare || *Object.Spare == (HoldsId | Known->Id));
}

} // namespace

void renewObject(const SyncObject &Object, const void *Caller) {
  if (!Object.Address)
    return;
  if (Contended *Known =
          ByAddress.find(reinterpret_cast<uintptr_t>(Object.Address)))
    Known->DefinedIn = 0;
  if (Object.Spare)
    return noteUse(Object, Caller);
  Origin &Own = originOf(Object.Address);
  Own.Caller.store(Caller, std::memory_order_relaxed);
  Own.Address.store(Object.Address, std::memory_order_relaxed);
}

uint32_t objectId(const SyncObject &Object) {
  const auto Key = reinterpret_cast<uintptr_t>(Object.Address);
  if (const Contended *Known = ByAddress.find(Key); isCurrent(Known, Object))
    return Known->Id;
  const Critical Guard;
  Contended *Own = ByAddress.find(Key);
  if (isCurrent(Own, Object))
    return Own->Id;
  if (!Own)
    Own = static_cast<Contended *>(allocateForever(sizeof(Contended)));
  if (!Own || !openProcess())
    return 0;
  const Origin &From = originOf(Object.Address);
  const uintptr_t Caller = Object.Spare ? *Object.Spare
                           : From.Address == Object.Address
                               ? reinterpret_cast<uintptr_t>(From.Caller.load())
                               : 0;
  static uint32_t Count, CountedIn;
  Count = CountedIn == Generation ? Count + 1 : 1;
  CountedIn = Generation;
  Module *Owner = findModule(Object.Address);
  define(abi::SyncObjectDef{
      Count, Object.Type, Key, moduleId(Owner), Owner ? Key - Owner->Bias : 0,
      Caller && !(Caller & HoldsId) ? locationOf(Caller - 1) : 0});
  *Own = {Count, Generation, Object.Type};
  if (Object.Spare)
    __atomic_store_n(Object.Spare, HoldsId | Count, __ATOMIC_RELAXED);
  ByAddress.insert(Key, Own);
  return isRecording() ? Count : 0;
}

} // namespace instr::rt
