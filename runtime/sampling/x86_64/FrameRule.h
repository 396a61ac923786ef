// How to get from an instruction's frame to its caller's, as read from
// .eh_frame.
//
// libgcc's unwinder is not used: it may take a lock, it reads wherever bad
// frame information points, and it parses that again on every step.
#ifndef INSTR_RUNTIME_SAMPLING_X86_64_FRAMERULE_H
#define INSTR_RUNTIME_SAMPLING_X86_64_FRAMERULE_H

#include <cstdint>
#include <ucontext.h>

namespace instr::rt {

struct Registers {
  uintptr_t Ip, Sp, Bp;
  static Registers of(const ucontext_t &Context) {
    const greg_t *Saved = Context.uc_mcontext.gregs;
    return {static_cast<uintptr_t>(Saved[REG_RIP]),
            static_cast<uintptr_t>(Saved[REG_RSP]),
            static_cast<uintptr_t>(Saved[REG_RBP])};
  }
  [[gnu::always_inline]] static Registers here() {
    Registers Now;
    asm volatile(
        "lea 0(%%rip), %%rax; mov %%rax, %0; mov %%rsp, %1; mov %%rbp, %2"
        : "=m"(Now.Ip), "=m"(Now.Sp), "=m"(Now.Bp)
        :
        : "rax");
    return Now;
  }
};

/// Reads the stack, and asks the kernel about each page first.
class StackReader {
public:
  explicit StackReader(uintptr_t Sp) : Known(Sp / PageSize) {}
  bool read(uintptr_t Address, uintptr_t &Value);

private:
  static constexpr uintptr_t PageSize = 4096;
  uintptr_t Known;
};

struct FrameRule {
  /// How to find the caller's stack pointer. The stack ends here for `Unknown`.
  enum Base : uint8_t {
    Unknown,
    FromSp,
    FromBp,
    StoredAtBp,
    InPlt,
    InSignalFrame
  } From = Unknown;
  /// Where the caller's %rbp is: still in the register, or at `BpOffset` from
  /// its stack pointer or from our %rbp.
  enum Saved : uint8_t { Kept, NearCaller, NearBp } Bp = Kept;
  int32_t Offset = 0, BpOffset = 0;

  static FrameRule at(uintptr_t Address);
  /// False if there is no caller to be found.
  bool step(Registers &Frame, StackReader &Stack) const;
};

} // namespace instr::rt

#endif
