// The entry points of API calls: an interposer for each row of the tables, and
// one entry for all rewritten calls. They know no signature: they keep the
// arguments, ask Dispatch.cpp where to go, and jump there.

// Calls \function(%r10, saved call) and continues at its result.
.macro dispatch name, function
        .type   \name, @function
\name:
        .cfi_startproc
        endbr64
        // `SavedCall` begins at 136(%rsp); %rax counts a variadic call's vectors.
        sub     $200, %rsp
        .cfi_adjust_cfa_offset 200
        mov     %rdi, 136(%rsp)
        mov     %rsi, 144(%rsp)
        mov     %rdx, 152(%rsp)
        mov     %rcx, 160(%rsp)
        mov     %r8, 168(%rsp)
        mov     %r9, 176(%rsp)
        mov     %rax, 184(%rsp)
        .irp    n, 0, 1, 2, 3, 4, 5, 6, 7
        movups  %xmm\n, 16 * \n(%rsp)
        .endr
        mov     %r10, %rdi
        lea     136(%rsp), %rsi
        call    \function
        mov     %rax, %r11
        .irp    n, 0, 1, 2, 3, 4, 5, 6, 7
        movups  16 * \n(%rsp), %xmm\n
        .endr
        mov     136(%rsp), %rdi
        mov     144(%rsp), %rsi
        mov     152(%rsp), %rdx
        mov     160(%rsp), %rcx
        mov     168(%rsp), %r8
        mov     176(%rsp), %r9
        mov     184(%rsp), %rax
        add     $200, %rsp
        .cfi_adjust_cfa_offset -200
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

        .globl  InstrInterposers, InstrInterposersEnd
        .hidden InstrInterposers, InstrInterposersEnd
InstrInterposers:
        .set    row, 0
#define INSTR_API(Symbol, ...) interposer Symbol; .set row, row + 1
#include "abi/apis/All.def"

        // MPI's rows come first.
        .set    row, 0
#include "MpiBindings.inc"
InstrInterposersEnd:

        .section .note.GNU-stack, "", @progbits
