#include "analysis/passes/timeline/Series.h"

namespace instr {

NodeStore::Place NodeStore::put(std::span<const uint8_t> Bytes) {
  if (Tail.size() + Bytes.size() > Block::Capacity) {
    Blocks.emplace_back(Tail.data(), Tail.size());
    Tail.clear();
  }
  const Place At{static_cast<uint32_t>(Blocks.size()),
                 static_cast<uint32_t>(Tail.size()),
                 static_cast<uint32_t>(Bytes.size())};
  Tail.insert(Tail.end(), Bytes.begin(), Bytes.end());
  return At;
}

void NodeStore::seal() {
  if (!Tail.empty())
    Blocks.emplace_back(Tail.data(), Tail.size());
  Tail = std::vector<uint8_t>();
}

std::span<const uint8_t> NodeStore::Reader::read(const Place &At) {
  if (std::exchange(Loaded, At.BlockNumber) != At.BlockNumber) {
    Bytes.resize(Of.Blocks[Loaded].size());
    Of.Blocks[Loaded].read(Bytes.data());
  }
  return {Bytes.data() + At.Offset, At.Size};
}

namespace stored {

namespace {

/// Calls `Take(From, To, NextNumber)` for each entry, to read its rest.
template <class Taker>
void forEachStored(std::span<const uint8_t> Bytes, Time Last, Taker Take) {
  const uint8_t *In = Bytes.data(), *End = In + Bytes.size();
  const auto NextNumber = [&] {
    uint64_t Number = 0;
    In = abi::getVarint(In, End, Number);
    return Number;
  };
  while (In != End) {
    const Time From = Last + NextNumber();
    Last = From + NextNumber();
    Take(From, Last, NextNumber);
  }
}

bool hasOneBit(uint64_t Bits) { return !(Bits & (Bits - 1)); }

} // namespace

uint8_t *putRest(uint8_t *Out, const Phase &Of) {
  const unsigned Present = Of.statesPresent();
  Out = abi::putVarint(Out, Present);
  for (size_t I = 0; !hasOneBit(Present) && I < StateCount; ++I)
    if (Of.Spent[I])
      Out = abi::putVarint(Out, Of.Spent[I]);
  return Out;
}

void decode(std::span<const uint8_t> Bytes, Time From, std::vector<Slice> &To) {
  forEachStored(Bytes, From, [&](Time Begin, Time End, const auto &NextNumber) {
    const uint64_t Code = NextNumber();
    To.push_back({Begin, End, static_cast<SiteRef>(Code / 2)});
    if (Code % 2 == 0)
      return;
    Slice &Merged = To.back();
    const uint64_t Count = NextNumber();
    Merged.Count = Count / 2;
    Merged.HasOtherSites = Count % 2;
    Merged.Busy = NextNumber();
    Merged.Longest = NextNumber();
  });
}

void decode(std::span<const uint8_t> Bytes, Time From, std::vector<Phase> &To) {
  forEachStored(Bytes, From, [&](Time Begin, Time End, const auto &NextNumber) {
    const uint64_t Present = NextNumber();
    To.push_back({Begin, End});
    for (size_t I = 0; Present >> I; ++I)
      if (Present >> I & 1)
        To.back().Spent[I] = hasOneBit(Present) ? End - Begin : NextNumber();
  });
}

} // namespace stored

} // namespace instr
