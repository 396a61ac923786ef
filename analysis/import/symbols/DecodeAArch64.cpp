// Reads AArch64 code. Every instruction is one word, and the architecture
// groups the encodings by the very classes that are wanted here, SVE's too.
#include "analysis/import/symbols/Instructions.h"

#include <algorithm>
#include <cstring>

namespace instr {

namespace {

struct EncodingGroup {
  uint32_t Mask, Bits;
  Arithmetic Does;
};

/// The first row that matches counts.
constexpr EncodingGroup ArithmeticGroups[] = {
    // Scalar: fmov between registers, with fabs and fneg; fmov of a constant;
    // fmov to and from a general register; fcsel; a move from a vector's lane.
    {0xff3f7c00, 0x1e204000, Arithmetic::Nothing},
    {0xff3ffc00, 0x1e214000, Arithmetic::Nothing},
    {0xff201c00, 0x1e201000, Arithmetic::Nothing},
    {0x7f26fc00, 0x1e260000, Arithmetic::Nothing},
    {0xff200c00, 0x1e200c00, Arithmetic::Nothing},
    {0xffe08400, 0x5e000400, Arithmetic::Nothing},
    {0x1e000000, 0x1e000000, Arithmetic::Scalar},
    // Neon: copies of lanes; permutations and ext; constants; logic and mov.
    {0x9fe08400, 0x0e000400, Arithmetic::Nothing},
    {0x9f208400, 0x0e000000, Arithmetic::Nothing},
    {0x9ff80400, 0x0f000400, Arithmetic::Nothing},
    {0x9f20fc00, 0x0e201c00, Arithmetic::Nothing},
    {0x9e000000, 0x0e000000, Arithmetic::Vector128},
    // SVE: floating point, and SVE2's integers; predicated logic and movprfx;
    // other predicated integers; add and sub without a predicate.
    {0xde000000, 0x44000000, Arithmetic::Scalable},
    {0xff38c000, 0x04180000, Arithmetic::Nothing},
    {0xff38e000, 0x04102000, Arithmetic::Nothing},
    {0xff200000, 0x04000000, Arithmetic::Scalable},
    {0xff20e000, 0x04200000, Arithmetic::Scalable},
};

/// The target of a branch whose offset, in words, is in those bits.
uint64_t targetOf(uint64_t Address, uint32_t Word, int Lowest, int Count) {
  const int32_t Offset =
      static_cast<int32_t>(Word << (32 - Lowest - Count)) >> (32 - Count);
  return Address + 4 * int64_t{Offset};
}

} // namespace

std::vector<Instruction> decodeAArch64(std::span<const uint8_t> Code,
                                       uint64_t Start) {
  using Flow = Instruction::Flow;
  std::vector<Instruction> Out;
  for (size_t At = 0; At + 4 <= Code.size(); At += 4) {
    uint32_t Word = 0;
    memcpy(&Word, &Code[At], 4);
    const auto Is = [&](uint32_t Mask, uint32_t Bits) {
      return (Word & Mask) == Bits;
    };
    Instruction &New = Out.emplace_back();
    New.Address = Start + At;
    if (const auto *Group = std::ranges::find_if(
            ArithmeticGroups,
            [&](const EncodingGroup &G) { return Is(G.Mask, G.Bits); });
        Group != std::end(ArithmeticGroups))
      New.Does = Group->Does;
    // Loads and stores, and SVE's.
    New.AccessesMemory =
        Is(0x0a000000, 0x08000000) || Is(0x9e000000, 0x84000000);
    // b; then b.cond, cbz and cbnz; then tbz and tbnz.
    if (Is(0xfc000000, 0x14000000)) {
      New.Goes = Flow::Jump;
      New.Target = targetOf(New.Address, Word, 0, 26);
    } else if (Is(0xff000000, 0x54000000) || Is(0x7e000000, 0x34000000)) {
      New.Goes = Flow::Branch;
      New.Target = targetOf(New.Address, Word, 5, 19);
    } else if (Is(0x7e000000, 0x36000000)) {
      New.Goes = Flow::Branch;
      New.Target = targetOf(New.Address, Word, 5, 14);
    }
  }
  return Out;
}

} // namespace instr
