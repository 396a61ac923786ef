// The entry points of API calls: an interposer for each row of the tables, and
// one entry for all rewritten calls. They know no signature: they keep the
// arguments, ask Dispatch.cpp where to go, and jump there.

// Calls \function(\subject, saved call) and continues at its result.
.macro dispatch name, function, subject
        .type   \name, %function
\name:
        .cfi_startproc
        bti     c
        // This is `SavedCall`. No API function takes a floating-point argument.
        stp     x0, x1, [sp, #-80]!
        .cfi_def_cfa_offset 80
        stp     x2, x3, [sp, #16]
        stp     x4, x5, [sp, #32]
        stp     x6, x7, [sp, #48]
        stp     x8, x30, [sp, #64]
        .cfi_offset x30, -8
        mov     x0, \subject
        mov     x1, sp
        bl      \function
        // A function that begins with `bti c` accepts a jump only by x16 or x17.
        mov     x16, x0
        ldp     x8, x30, [sp, #64]
        .cfi_restore x30
        ldp     x6, x7, [sp, #48]
        ldp     x4, x5, [sp, #32]
        ldp     x2, x3, [sp, #16]
        ldp     x0, x1, [sp], #80
        .cfi_def_cfa_offset 0
        br      x16
        .cfi_endproc
        .size   \name, . - \name
.endm

// The number is the row, plus the `Binding` times 4096.
.macro interposer symbol, binding = 0
        .globl  \symbol
        .type   \symbol, %function
\symbol:
        .cfi_startproc
        bti     c
        movz    w9, #(row + 4096 * \binding)
        b       interposedEntry
        .cfi_endproc
        .size   \symbol, . - \symbol
.endm

        .text
        .p2align 2
        .globl  instrSiteEntry
        .hidden instrSiteEntry
dispatch instrSiteEntry, instrDispatchRewritten, x20
dispatch interposedEntry, instrDispatchInterposed, x9

#include "runtime/dispatch/Interposers.inc"

        .section .note.GNU-stack, "", %progbits
