// What the machine code says about the place where a sample fell.
#ifndef INSTR_ANALYSIS_MODEL_INSTRUCTIONFACTS_H
#define INSTR_ANALYSIS_MODEL_INSTRUCTIONFACTS_H

#include <cstdint>
#include <string>

namespace instr {

/// The numbers are part of the format of a pack.
enum class Arithmetic : uint8_t {
  /// The code could not be read.
  Unknown = 0,
  /// Moves, shuffles, logic, branches, and work on single integers.
  Nothing = 1,
  /// On one floating-point number.
  Scalar = 2,
  /// On several numbers of any type, in up to so many bits.
  Vector128 = 3,
  Vector256 = 4,
  Vector512 = 5,
  /// Arm's SVE, whose width the code does not say.
  Scalable = 6,
};
inline constexpr size_t ArithmeticKinds = 7;

/// A timer's interrupt lets the instruction at work finish, so a sample has the
/// address of the next one. The first five fields are of the one at work.
struct InstructionFacts {
  Arithmetic Does = Arithmetic::Unknown;
  bool AccessesMemory = false;
  /// In a scalar loop: it accesses another address in each iteration.
  bool WalksArray = false;
  /// In the innermost function that is no system header's.
  std::string File;
  uint32_t Line = 0;
  /// Its function was compiled without optimisation.
  bool IsUnoptimised = false;

  /// An innermost loop that walks arrays in order and does only scalar
  /// arithmetic, with no recurrence that would forbid vectors.
  struct ScalarLoop {
    /// The address of its test; 0 if the instruction is in no such loop.
    uint64_t Test = 0;
    std::string File;
    uint32_t Line = 0;
    /// It accumulates a floating-point value; and some path has a call.
    bool Reduces = false, Calls = false;
  } Loop;
};

} // namespace instr

#endif
