// Between a patched function and core/Trampoline.h. Every register but the
// flags is kept: GCC lets a caller leave values in any register that it knows
// the callee does not use. For the same reason the stack may be unaligned.

.macro save register
        push    %\register
        .cfi_adjust_cfa_offset 8
.endm
.macro restore register
        pop     %\register
        .cfi_adjust_cfa_offset -8
.endm

#include "runtime/core/x86_64/PlainCalls.inc"

// Those that PlainCalls.inc uses are in their places already.
.macro save_registers
        lea     SAVED_RSI(%rsp), %rsp
        .cfi_adjust_cfa_offset -SAVED_RSI
        .irp    register, rdi, r8, r9, r10
        save    \register
        .endr
.endm
.macro restore_registers
        .irp    register, r10, r9, r8, rdi, rsi, rdx, rcx, rax, r11
        restore \register
        .endr
.endm
#define SAVED_SIZE 72
#define RETURN_ADDRESS SAVED_SIZE(%rsp)
#define CALLERS_SP (SAVED_SIZE + 8)(%rsp)

// An entry's stub jumps here with its PatchedEntry in %r11.
        .text
        .p2align 6
        .globl  instrTrampoline
        .hidden instrTrampoline
        .type   instrTrampoline, @function
instrTrampoline:
        .cfi_startproc
        endbr64
        enter_plain_call 3f
        save_registers
        mov     %r11, %rdi
        mov     RETURN_ADDRESS, %rsi
        lea     CALLERS_SP, %rdx
        call    instrEnterQuickly
        test    %rdx, %rdx
        jnz     2f
        // The target waits in the red zone, which signals leave alone.
1:      mov     %rax, -8(%rsp)
        .cfi_remember_state
        restore_registers
        notrack jmp *(-SAVED_SIZE - 8)(%rsp)
        .cfi_restore_state
2:      mov     %rdx, %rdi
        mov     RETURN_ADDRESS, %rsi
        lea     CALLERS_SP, %rdx
        mov     %rax, %rcx
        lea     instrEnter(%rip), %rax
        call    callKeepingVectors
        jmp     1b
        .cfi_def_cfa_offset 8
3:      mov     TARGET, %rax
        save_registers
        mov     %r11, %rdx
        jmp     2b
        .cfi_endproc
        .size   instrTrampoline, . - instrTrampoline

// A return stub jumps here after the body, with its ReturnStub in %r11.
        .p2align 6
        .globl  instrReturn
        .hidden instrReturn
        .type   instrReturn, @function
instrReturn:
        .cfi_startproc
        .cfi_def_cfa_offset 0
        .cfi_escape 0x10, 16, 2, 0x7b, 0        // the return address is at (%r11)
        push    (%r11)
        .cfi_def_cfa_offset 8
        .cfi_offset %rip, -8
        exit_plain_call 3f
        save_registers
        mov     %r11, %rdi
        lea     CALLERS_SP, %rsi
        // NextEvent.cpp knows the order of all that is saved.
        .irp    register, rbx, rbp, r12, r13, r14, r15
        save    \register
        .endr
        push    $0
        .cfi_adjust_cfa_offset 8
        mov     %rsp, %rdx
        call    instrExitQuickly
        add     $56, %rsp
        .cfi_adjust_cfa_offset -56
        test    %al, %al
        jz      2f
        .cfi_remember_state
1:      restore_registers
        ret
        .cfi_restore_state
2:      lea     CALLERS_SP, %rdi
        lea     instrExit(%rip), %rax
        call    callKeepingVectors
        jmp     1b
        .cfi_def_cfa_offset 8
3:      save_registers
        jmp     2b
        .cfi_endproc
        .size   instrReturn, . - instrReturn

// Calls %rax with up to four arguments, and keeps the x87 and vector registers.
        .type   callKeepingVectors, @function
callKeepingVectors:
        .cfi_startproc
        push    %rbp
        .cfi_def_cfa_offset 16
        .cfi_offset %rbp, -16
        mov     %rsp, %rbp
        .cfi_def_cfa_register %rbp
        mov     %rax, %r11
        mov     InstrSaveAreaSize(%rip), %rax
        test    %rax, %rax
        jz      1f
        sub     %rax, %rsp
        and     $-64, %rsp
        mov     %rdx, %r10
        xor     %edx, %edx
        .irp    offset, 512, 520, 528, 536, 544, 552, 560, 568
        mov     %rdx, \offset(%rsp)
        .endr
        mov     $0xe7, %eax                     // x87, SSE, AVX and AVX-512
        xsave64 (%rsp)
        mov     %r10, %rdx
        call    *%r11
        mov     %rax, %r10
        mov     $0xe7, %eax
        xor     %edx, %edx
        xrstor64 (%rsp)
        mov     %r10, %rax
        jmp     2f
1:      sub     $512, %rsp
        and     $-16, %rsp
        fxsave64 (%rsp)
        call    *%r11
        fxrstor64 (%rsp)
2:      leave
        .cfi_def_cfa %rsp, 8
        ret
        .cfi_endproc
        .size   callKeepingVectors, . - callKeepingVectors

#define DWARF_SP 7
#define DWARF_RETURN 16
#define LARGEST_PAGE 4096

#define PC_IN_STUB_LENGTH 2
.macro pc_in_stub
        .cfi_escape 0x80, 0                     // %rip
.endm
// Only at a stub's first instruction is the return address still on the stack:
// %rsp + ((%rip & 31) == 0) * 8.
#define CALLERS_SP_LENGTH 11
.macro callers_sp
        .cfi_escape 0x77, 0, 0x80, 0, 0x4f, 0x1a, 0x30, 0x29, 0x33, 0x24, 0x22
.endm
#include "runtime/core/ReturnStubs.inc"

        .section .note.GNU-stack, "", @progbits
