// The entry points of API calls: an interposer for each row of the tables, and
// one entry for all rewritten calls. They know no signature: they keep the
// arguments, ask Dispatch.cpp where to go, and jump there.

// Calls \function(%r10, saved call) and continues at its result.
.macro dispatch name, function
        .type   \name, @function
\name:
        .cfi_startproc
        endbr64
        // This is `SavedCall`. No API function takes a floating-point argument.
        .irp    register, rax, r9, r8, rcx, rdx, rsi, rdi
        push    %\register
        .cfi_adjust_cfa_offset 8
        .endr
        mov     %r10, %rdi
        mov     %rsp, %rsi
        call    \function
        mov     %rax, %r11
        .irp    register, rdi, rsi, rdx, rcx, r8, r9, rax
        pop     %\register
        .cfi_adjust_cfa_offset -8
        .endr
        jmp     *%r11
        .cfi_endproc
        .size   \name, . - \name
.endm

// The number is the row, plus the `Binding` times 4096.
.macro interposer symbol, binding = 0
        .globl  \symbol
        .type   \symbol, @function
\symbol:
        .cfi_startproc
        endbr64
        mov     $(row + 4096 * \binding), %r10d
        jmp     interposedEntry
        .cfi_endproc
        .size   \symbol, . - \symbol
.endm

        .text
        .globl  instrSiteEntry
        .hidden instrSiteEntry
dispatch instrSiteEntry, instrDispatchRewritten
dispatch interposedEntry, instrDispatchInterposed

#include "runtime/dispatch/Interposers.inc"

        .section .note.GNU-stack, "", @progbits
