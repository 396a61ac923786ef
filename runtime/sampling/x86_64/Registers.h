// The registers that unwinding needs.
#ifndef INSTR_RUNTIME_SAMPLING_X86_64_REGISTERS_H
#define INSTR_RUNTIME_SAMPLING_X86_64_REGISTERS_H

#include <cstddef>
#include <cstdint>
#include <ucontext.h>

namespace instr::rt {

struct Registers {
  uintptr_t Ip, Sp, Bp;
  /// There is no link register.
  uintptr_t Link = 0;

  enum DwarfNumber : uint8_t { DwarfBp = 6, DwarfSp = 7, DwarfReturn = 16 };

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

  /// From where a signal handler returns to, to what it interrupted.
  bool leaveSignalFrame(auto &Stack) {
    const uintptr_t Saved = Sp + offsetof(ucontext_t, uc_mcontext.gregs);
    return Stack.read(Saved + sizeof(greg_t) * REG_RBP, Bp) &&
           Stack.read(Saved + sizeof(greg_t) * REG_RSP, Sp) &&
           Stack.read(Saved + sizeof(greg_t) * REG_RIP, Ip);
  }
  /// For code without a frame entry; libc's signal return has one.
  static bool isSignalReturn(uintptr_t, auto &) { return false; }
  static uintptr_t withoutSignature(uintptr_t Address) { return Address; }
};

} // namespace instr::rt

#endif
