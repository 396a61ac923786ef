// The registers that unwinding needs.
#ifndef INSTR_RUNTIME_SAMPLING_AARCH64_REGISTERS_H
#define INSTR_RUNTIME_SAMPLING_AARCH64_REGISTERS_H

#include <csignal>
#include <cstddef>
#include <cstdint>
#include <ucontext.h>

namespace instr::rt {

struct Registers {
  uintptr_t Ip, Sp, Bp;
  /// 0 where it is not known: in a frame that has made a call.
  uintptr_t Link = 0;

  enum DwarfNumber : uint8_t { DwarfBp = 29, DwarfSp = 31, DwarfReturn = 30 };

  static Registers of(const ucontext_t &Context) {
    const mcontext_t &Saved = Context.uc_mcontext;
    return {Saved.pc, Saved.sp, Saved.regs[DwarfBp], Saved.regs[DwarfReturn]};
  }
  [[gnu::always_inline]] static Registers here() {
    Registers Now;
    // As a clobber, the link register is sure to have been saved by now.
    asm volatile("adr %0, .; mov %1, sp; mov x30, x29; mov %2, x30"
                 : "=&r"(Now.Ip), "=&r"(Now.Sp), "=r"(Now.Bp)
                 :
                 : "x30");
    return Now;
  }

  /// From where a signal handler returns to, to what it interrupted.
  bool leaveSignalFrame(auto &Stack) {
    const uintptr_t Saved =
        Sp + sizeof(siginfo_t) + offsetof(ucontext_t, uc_mcontext);
    return Stack.read(Saved + offsetof(mcontext_t, regs[DwarfBp]), Bp) &&
           Stack.read(Saved + offsetof(mcontext_t, regs[DwarfReturn]), Link) &&
           Stack.read(Saved + offsetof(mcontext_t, sp), Sp) &&
           Stack.read(Saved + offsetof(mcontext_t, pc), Ip);
  }
  /// For code without a frame entry, such as the kernel's signal return.
  static bool isSignalReturn(uintptr_t Address, auto &Memory) {
    // mov x8, #SYS_rt_sigreturn; svc #0
    constexpr uint32_t Code[] = {0xd2801168, 0xd4000001};
    for (const uint32_t Instruction : Code) {
      uintptr_t Word = 0;
      if (Address % 4 || !Memory.read(Address & -8, Word) ||
          static_cast<uint32_t>(Word >> Address % 8 * 8) != Instruction)
        return false;
      Address += sizeof Instruction;
    }
    return true;
  }
  /// A return address may be signed in its upper bits.
  static uintptr_t withoutSignature(uintptr_t Address) {
    register uintptr_t X30 asm("x30") = Address;
    // xpaclri, spelt so that any assembler takes it; older processors skip it.
    asm("hint #7" : "+r"(X30));
    return X30;
  }
};

} // namespace instr::rt

#endif
