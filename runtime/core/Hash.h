// A quick hash for the keys of an `AddressMap`. Its 64 bits stand for what was
// hashed, which is not compared again.
#ifndef INSTR_RUNTIME_CORE_HASH_H
#define INSTR_RUNTIME_CORE_HASH_H

#include "abi/Events.h"

namespace instr::rt {

inline uint64_t mixHash(uint64_t Hash, uint64_t More) {
  Hash = (Hash ^ Hash >> 29) * 0x9e3779b97f4a7c15 + More;
  return (Hash ^ Hash >> 32) * 0xbf58476d1ce4e5b9;
}

/// For a span or a view of bytes.
uint64_t hashBytes(uint64_t Hash, auto Bytes) {
  const auto *Next = reinterpret_cast<const uint8_t *>(Bytes.data()),
             *End = Next + Bytes.size();
  for (; End - Next >= 8; Next += 8)
    Hash = mixHash(Hash, abi::getRaw<uint64_t>(Next));
  uint64_t Rest = Bytes.size();
  while (Next != End)
    Rest = Rest << 8 | *Next++;
  return mixHash(Hash, Rest);
}

} // namespace instr::rt

#endif
