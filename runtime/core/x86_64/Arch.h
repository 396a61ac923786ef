// What the core needs of the processor and of glibc's layout for it.
#ifndef INSTR_RUNTIME_CORE_X86_64_ARCH_H
#define INSTR_RUNTIME_CORE_X86_64_ARCH_H

#include <csetjmp>
#include <cstdint>
#include <utility>

/// The stack pointer as it was before the call of the running function.
#define INSTR_CALLERS_SP() reinterpret_cast<uintptr_t>(__builtin_dwarf_cfa())

namespace instr::rt::arch {

inline constexpr unsigned ArgumentRegisters = 6;
inline constexpr uintptr_t LargestPage = 4 << 10;

/// The first release with CONFIG_POSIX_CPU_TIMERS_TASK_WORK in common use.
inline constexpr std::pair<long, long> FirstLinuxToDeferTimers{5, 10};

/// The bytes at a function's entry that are patched.
inline constexpr uintptr_t EntrySize = 5;
/// Whether a call leaves its return address on the stack.
inline constexpr bool PushesReturnAddress = true;

inline uint64_t readCycles() { return __builtin_ia32_rdtsc(); }

/// The processor keeps them in order by itself.
inline void orderStores() {}

/// Returns the negated errno on failure, and leaves `errno` alone.
inline long syscall(long Number, long A = 0, long B = 0, long C = 0, long D = 0,
                    long E = 0, long F = 0) {
  register long R10 asm("r10") = D;
  register long R8 asm("r8") = E;
  register long R9 asm("r9") = F;
  asm volatile("syscall"
               : "+a"(Number)
               : "D"(A), "S"(B), "d"(C), "r"(R10), "r"(R8), "r"(R9)
               : "rcx", "r11", "memory");
  return Number;
}

/// The stack pointer that longjmp will restore. glibc stores it rotated and
/// xored with the thread's pointer guard.
inline uintptr_t jumpTarget(const __jmp_buf_tag *Buffer) {
  uintptr_t Guard;
  asm("mov %%fs:0x30, %0" : "=r"(Guard));
  const auto Stored = static_cast<uintptr_t>(Buffer->__jmpbuf[6]);
  return (Stored >> 17 | Stored << 47) ^ Guard;
}

[[gnu::always_inline]] inline uintptr_t stackPointer() {
  uintptr_t Sp;
  asm volatile("mov %%rsp, %0" : "=r"(Sp));
  return Sp;
}

/// A compare-and-swap that no signal can split. It has no lock, which would
/// wait for all earlier stores, so only one thread may use the word.
inline bool replaceInOneStep(uintptr_t &Word, uintptr_t Old, uintptr_t New) {
  bool Replaced;
  asm volatile("cmpxchg %3, %1"
               : "=@ccz"(Replaced), "+m"(Word), "+a"(Old)
               : "r"(New)
               : "memory");
  return Replaced;
}

/// If the stack is about to overflow, lets it do so before a record is begun.
inline void probeStack() { asm volatile("testb $0, -1536(%%rsp)" ::: "cc"); }

/// Tells the trampoline how to save the vector registers on its slow path.
void initialize();

/// The processor's model. It needs a `Critical`.
const char *processorName();

} // namespace instr::rt::arch

#endif
