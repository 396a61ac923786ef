// Lets two events share one reading of the clock, which is most of their cost.
//
// The runtime reads the machine code that follows an event, once for each
// place. If that leads straight to a call or a return, in a few quick
// instructions, the thread expects that event next. When it comes, it takes the
// time of the one before. The event after that reads the clock again. Any other
// record, jump or switch of stacks ends the expectation.
#ifndef INSTR_RUNTIME_CORE_NEXTEVENT_H
#define INSTR_RUNTIME_CORE_NEXTEVENT_H

#include <cstdint>
#include <span>

namespace instr::rt {

/// The most instructions that may lie between the two events.
inline constexpr unsigned MostSharedInstructions = 16;

/// The test of a counted loop. It holds, and the loop goes on, unless
/// `Left - Right + Addend` is 0 in its low `Bits`.
struct LoopTest {
  int32_t Addend = 0;
  /// Places among the registers that the trampoline has saved.
  uint8_t Left = 0, Right = 0;
  /// 0 if there is no test.
  uint8_t Bits = 0;

  [[gnu::always_inline]] bool holds(const uint64_t *Registers) const {
    return !Bits ||
           (Registers[Left] - Registers[Right] + Addend) << (64 - Bits) != 0;
  }
};

struct NextEvent {
  enum class Kind : uint8_t { Unknown, Entry, Exit };
  /// For an entry: the callee's `Body`. For an exit: by how much the stack
  /// shrinks before the return instruction.
  intptr_t Where;
  Kind Is;
  /// The event comes only if this holds.
  LoopTest If;

  /// What `Thread::Expected` is to be, if the stack pointer would be `Sp` after
  /// a return from the place where the code begins.
  [[gnu::always_inline]] uintptr_t expected(uintptr_t Sp) const {
    return Is == Kind::Exit ? Sp + Where : Where;
  }
};

namespace arch {
/// What follows the instruction at `From`. It reads only within `Code`.
NextEvent findNextEvent(const uint8_t *From, std::span<const uint8_t> Code);
} // namespace arch

} // namespace instr::rt

#endif
