// Machine instructions, reduced to what the analysis asks of them.
#ifndef INSTR_ANALYSIS_IMPORT_SYMBOLS_INSTRUCTIONS_H
#define INSTR_ANALYSIS_IMPORT_SYMBOLS_INSTRUCTIONS_H

#include "analysis/model/InstructionFacts.h"

#include <span>
#include <vector>

namespace instr {

/// A bit for each register: 16 general ones, and then 32 vector registers.
using RegisterSet = uint64_t;
inline constexpr unsigned GeneralRegisterCount = 16, RegisterCount = 48;
inline constexpr RegisterSet GeneralRegisters = 0xffff,
                             VectorRegisters = 0xffffffff0000;

struct Instruction {
  uint64_t Address = 0;
  Arithmetic Does = Arithmetic::Nothing;
  bool AccessesMemory = false;
  /// A `Branch` is conditional. An `End` is a return, or a jump to an address
  /// that the code does not say.
  enum class Flow : uint8_t { Next, Branch, Jump, Call, End } Goes = Flow::Next;
  uint64_t Target = 0;

  /// The rest is known only for x86-64. These leave out the stack pointer.
  RegisterSet Reads = 0, Writes = 0, AddressFrom = 0;
  bool Stores = false;
  /// As `mov %rsp, %rbp` does.
  bool SetsFramePointer = false;
};

/// `Start` is the address of the first byte. It stops at one that is no code.
std::vector<Instruction> decodeX86(std::span<const uint8_t> Code,
                                   uint64_t Start);
std::vector<Instruction> decodeAArch64(std::span<const uint8_t> Code,
                                       uint64_t Start);

} // namespace instr

#endif
