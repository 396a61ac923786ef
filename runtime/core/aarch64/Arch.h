// What the core needs of the processor and of glibc's layout for it.
#ifndef INSTR_RUNTIME_CORE_AARCH64_ARCH_H
#define INSTR_RUNTIME_CORE_AARCH64_ARCH_H

#include <csetjmp>
#include <cstdint>
#include <utility>

/// The stack pointer as it was before the call of the running function. For
/// GCC's builtin, clang gives the frame pointer on this processor.
#ifdef __clang__
#define INSTR_CALLERS_SP() reinterpret_cast<uintptr_t>(__builtin_sponentry())
#else
#define INSTR_CALLERS_SP() reinterpret_cast<uintptr_t>(__builtin_dwarf_cfa())
#endif

namespace instr::rt::arch {

inline constexpr unsigned ArgumentRegisters = 8;
inline constexpr uintptr_t LargestPage = 64 << 10;

/// The first release with CONFIG_POSIX_CPU_TIMERS_TASK_WORK in common use.
inline constexpr std::pair<long, long> FirstLinuxToDeferTimers{5, 16};

/// The bytes at a function's entry that are patched.
inline constexpr uintptr_t EntrySize = 20;
/// Whether a call leaves its return address on the stack.
inline constexpr bool PushesReturnAddress = false;

/// The generic timer may run as slowly as 25 MHz. It is scaled to at least
/// 1 GHz, so that a limit in ticks means about the same time everywhere.
[[gnu::visibility("default")]] extern unsigned CounterShift;

inline uint64_t readCycles() {
  uint64_t Count;
  asm volatile("mrs %0, cntvct_el0" : "=r"(Count));
  return Count << CounterShift;
}

inline void orderStores() { asm volatile("dmb ishst" ::: "memory"); }

/// Returns the negated errno on failure, and leaves `errno` alone.
inline long syscall(long Number, long A = 0, long B = 0, long C = 0, long D = 0,
                    long E = 0, long F = 0) {
  register long X8 asm("x8") = Number;
  register long X0 asm("x0") = A;
  register long X1 asm("x1") = B;
  register long X2 asm("x2") = C;
  register long X3 asm("x3") = D;
  register long X4 asm("x4") = E;
  register long X5 asm("x5") = F;
  asm volatile("svc #0"
               : "+r"(X0)
               : "r"(X8), "r"(X1), "r"(X2), "r"(X3), "r"(X4), "r"(X5)
               : "memory");
  return X0;
}

/// The stack pointer that longjmp will restore.
uintptr_t jumpTarget(const __jmp_buf_tag *Buffer);

[[gnu::always_inline]] inline uintptr_t stackPointer() {
  uintptr_t Sp;
  asm volatile("mov %0, sp" : "=r"(Sp));
  return Sp;
}

/// A compare-and-swap that no signal can split.
inline bool replaceInOneStep(uintptr_t &Word, uintptr_t Old, uintptr_t New) {
  return __atomic_compare_exchange_n(&Word, &Old, New, false, __ATOMIC_RELAXED,
                                     __ATOMIC_RELAXED);
}

/// If the stack is about to overflow, lets it do so before a record is begun.
inline void probeStack() {
  asm volatile("sub x16, sp, #1536; ldrb wzr, [x16]" ::: "x16");
}

/// Learns the timer's rate, the vector registers and glibc's pointer guard. It
/// must run before the clock is read or a longjmp is followed.
void initialize();

/// The processor's model. It needs a `Critical`.
const char *processorName();

} // namespace instr::rt::arch

#endif
