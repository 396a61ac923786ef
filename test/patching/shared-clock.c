// Two events have one time if only a few quick instructions lie between them, and never otherwise.
// Each function's name says which is expected of its entry, or of its exit where it is `_exit`.
// REQUIRES: x86_64, tsc
// DEFINE: %{check} = instr dump trace | awk -f %S/Inputs/shared-clock.awk
// RUN: for compiler in gcc clang-19; do rm -rf trace && instr wrap $compiler -O2 %s -o program \
// RUN:   && instr run -o trace --functions all --sample off ./program && %{check} | grep -x '28 shared, 35 timed' || exit 1; done
// An entry that was expected may come long after a pause, so none is shared from then on.
// RUN: rm -rf trace && instr run -o trace --functions all --sample off ./program pause
// RUN: %{check} | grep -x 'shared_direct is timed'
#include "Keep.h"

#include <instr/instr.h>
#include <string.h>

// NOLINTBEGIN(readability-identifier-naming): the check splits names at `_`.
/// instr does not know this instruction, so it times the function's exit.
#define BODY __asm__ volatile("clc")
KEEP void before(void) { BODY; }

/// Defines `Name`, and a caller in assembly with that text. The caller has a
/// local variable at (%rsp), and its address in %rbx.
#define CASE(Name, Text)                                                       \
  KEEP void Name(void) { BODY; }                                               \
  __asm__(".pushsection .text; call_" #Name ":"                                \
          ".irp r, rbx, rbp, r12, r13, r14, r15; push %\\r; .endr;"            \
          "push $1; mov %rsp, %rbx;" Text "; pop %rax;"                        \
          ".irp r, r15, r14, r13, r12, rbp, rbx; pop %\\r; .endr; ret;"        \
          ".section cases, \"aw\"; .quad call_" #Name "; .popsection");
#define BETWEEN(Name, Text) CASE(Name, "call before;" Text "; call " #Name)

BETWEEN(shared_direct, "")
BETWEEN(shared_moves, "mov %rbx, %rdi; mov $5, %esi; movabs $1 << 40, %rdx;"
                      "movq $1, %r9; movslq %eax, %rcx; lea 8(%rax,%rbx), %r8")
BETWEEN(shared_arithmetic, "add %rax, %rcx; sub $1000, %rdx; imul %rax, %rsi;"
                           "shl $3, %edi; xor %eax, %eax; inc %r8")
BETWEEN(shared_stack, "mov (%rsp), %rax; mov %rax, (%rsp); push %r8; pop %r9")
BETWEEN(shared_vectors, "movsd (%rsp), %xmm0; mulsd Constant(%rip), %xmm0;"
                        "pxor %xmm1, %xmm1; movaps %xmm0, %xmm2")
BETWEEN(shared_padding, "nop; xchg %ax, %ax; nopw 0(%rax,%rax); endbr64")
BETWEEN(shared_jump, "jmp 1f; ud2; 1:")
BETWEEN(shared_most, ".rept 16; inc %eax; .endr")
BETWEEN(timed_too_many, ".rept 17; inc %eax; .endr")
BETWEEN(timed_load, "mov (%rbx), %rax")
BETWEEN(timed_store, "mov %rax, (%rbx)")
BETWEEN(timed_vector_load, "movsd (%rbx), %xmm0")
BETWEEN(timed_indexed, "xor %eax, %eax; mov (%rsp,%rax), %rax")
BETWEEN(timed_static_load, "mov Constant(%rip), %rax")
BETWEEN(timed_division, "xor %edx, %edx; div %rbx")
BETWEEN(timed_real_division, "divsd %xmm1, %xmm0")
BETWEEN(timed_atomic, "lock incq (%rsp)")
BETWEEN(timed_pause, "pause")
BETWEEN(timed_system_call, "mov $39, %eax; syscall")
BETWEEN(timed_new_stack, "sub $8192, %rsp; push %rax; add $8200, %rsp")
BETWEEN(timed_inner_loop, "mov $99, %ecx; 1: dec %ecx; jne 1b")
BETWEEN(timed_other_call, "call 1f; jmp 2f; 1: ret; 2:")
BETWEEN(timed_other_test, "cmp $0, %rbx; ja 1f; 1:")

/// A loop of calls that counts in a register. After its last turn, `Name` is
/// called again from far away, and that must not pass for the next turn.
#define LOOP(Name, Many, One, Step)                                            \
  CASE(shared_##Name, Many "; 1: call shared_" #Name ";" Step "; jne 1b")      \
  CASE(timed_##Name, One "; 1: call timed_" #Name ";" Step "; jne 1b;"         \
                         "pause; call timed_" #Name)
#define COUNTER(Register)                                                      \
  LOOP(Register, "mov $20, %" #Register, "mov $1, %" #Register,                \
       "dec %" #Register)
COUNTER(rax)
COUNTER(rbx)
COUNTER(rcx)
COUNTER(rdx)
COUNTER(rsi)
COUNTER(rdi)
COUNTER(rbp)
COUNTER(r8)
COUNTER(r9)
COUNTER(r10)
COUNTER(r11)
COUNTER(r12)
COUNTER(r13)
COUNTER(r14)
COUNTER(r15)
LOOP(up, "mov $-13, %rbp", "mov $6, %rbp", "add $1, %rbp; cmp $7, %rbp")
LOOP(pointer, "lea 160(%rbx), %r12", "lea 8(%rbx), %r12",
     "lea 8(%rbx), %rbx; cmp %rbx, %r12")
LOOP(low_half, "mov $20, %r13", "movabs $1 << 32 | 1, %r13",
     "mov %r13, %rax; dec %r13; sub $1, %eax")

// Compiled code. A shared event is never followed by another.
KEEP void shared_inner(void) { BODY; }
KEEP void shared_outer_exit(void) {
  shared_inner();
  TOUCH();
}
KEEP void timed_second_exit(void) {
  BODY;
  shared_outer_exit();
  TOUCH();
}
KEEP void timed_work_exit(void) {
  before();
  for (volatile int I = 0; I < 99; ++I) {
  }
}

long Constant;
extern void (*__start_cases[])(void), (*__stop_cases[])(void);
// NOLINTEND(readability-identifier-naming)

int main(int Count, char **Arguments) {
  if (Count > 1 && !strcmp(Arguments[1], "pause")) {
    INSTR_PAUSE();
    INSTR_RESUME();
  }
  for (int Round = 0; Round < 100; ++Round) {
    for (void (**Case)(void) = __start_cases; Case != __stop_cases; ++Case)
      (*Case)();
    timed_second_exit();
    timed_work_exit();
  }
  return 0;
}
