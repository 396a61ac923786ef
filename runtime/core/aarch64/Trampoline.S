// Between a patched function and core/Trampoline.h. Every register but x16, x17
// and the flags is kept: GCC lets a caller leave values in any register that it
// knows the callee does not use.
#include "runtime/core/ReturnStubLayout.h"

#define SAVED_SIZE 160

// The last word is for the stub's x17.
.macro save_registers
        stp     x29, x30, [sp, #-SAVED_SIZE]!
        .cfi_def_cfa_offset SAVED_SIZE
        .cfi_offset x29, -SAVED_SIZE
        .cfi_offset x30, 8 - SAVED_SIZE
        each_pair stp
.endm
.macro restore_registers
        each_pair ldp
        ldp     x29, x30, [sp], #SAVED_SIZE
        .cfi_def_cfa_offset 0
        .cfi_restore x29
        .cfi_restore x30
.endm
.macro each_pair move
        \move   x0, x1, [sp, #16]
        \move   x2, x3, [sp, #32]
        \move   x4, x5, [sp, #48]
        \move   x6, x7, [sp, #64]
        \move   x8, x9, [sp, #80]
        \move   x10, x11, [sp, #96]
        \move   x12, x13, [sp, #112]
        \move   x14, x15, [sp, #128]
        \move   x18, x17, [sp, #144]
.endm

// A patched entry jumps here with its PatchedEntry in x17.
        .text
        .p2align 6
        .globl  instrTrampoline
        .hidden instrTrampoline
        .type   instrTrampoline, %function
instrTrampoline:
        .cfi_startproc
        bti     c
        save_registers
        mov     x0, x17
        mov     x1, x30
        add     x2, sp, #SAVED_SIZE
        bl      instrEnterQuickly
        cbz     x1, 1f
        mov     x3, x0
        mov     x0, x1
        ldr     x1, [sp, #8]
        add     x2, sp, #SAVED_SIZE
        adrp    x16, instrEnter
        add     x16, x16, :lo12:instrEnter
        bl      callKeepingVectors
1:      mov     x16, x0
        restore_registers
        // Unwinders find a stub by x30, so that must point into it throughout.
        adrp    x17, InstrReturnStubs
        sub     x17, x16, x17
        cmp     x17, #RETURN_STUB_AREA
        b.hs    2f
        add     x30, x16, #4
2:      br      x16
        .cfi_endproc
        .size   instrTrampoline, . - instrTrampoline

// A return stub jumps here after the body, with its ReturnStub in x17.
        .p2align 6
        .globl  instrReturn
        .hidden instrReturn
        .type   instrReturn, %function
instrReturn:
        .cfi_startproc
        .cfi_escape 0x10, 30, 2, 0x81, 0        // the return address is at [x17]
        ldr     x30, [x17]
        .cfi_restore x30
        save_registers
        mov     x0, x17
        add     x1, sp, #SAVED_SIZE
        mov     x2, sp
        bl      instrExitQuickly
        tbnz    w0, #0, 1f
        add     x0, sp, #SAVED_SIZE
        adrp    x16, instrExit
        add     x16, x16, :lo12:instrExit
        bl      callKeepingVectors
1:      restore_registers
        ret
        .cfi_endproc
        .size   instrReturn, . - instrReturn

        .arch_extension sve
.macro each_neon move
        .irp    n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31
        \move   q\n, [sp, #16 * \n]
        .endr
.endm
// Sixteen predicates take as much room as two vectors.
.macro each_sve move
        .irp    n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15
        \move   p\n, [sp, #\n, mul vl]
        .endr
        .irp    n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31
        \move   z\n, [sp, #\n + 2, mul vl]
        .endr
.endm

// Calls x16 with up to four arguments, and keeps the vector registers.
        .type   callKeepingVectors, %function
callKeepingVectors:
        .cfi_startproc
        stp     x29, x30, [sp, #-16]!
        .cfi_def_cfa_offset 16
        .cfi_offset x29, -16
        .cfi_offset x30, -8
        mov     x29, sp
        .cfi_def_cfa_register x29
        adrp    x17, InstrHasSve
        ldrb    w17, [x17, :lo12:InstrHasSve]
        cbnz    w17, 1f
        sub     sp, sp, #512
        each_neon str
        blr     x16
        each_neon ldr
        b       2f
1:      addvl   sp, sp, #-17
        addvl   sp, sp, #-17
        each_sve str
        blr     x16
        each_sve ldr
2:      mov     sp, x29
        .cfi_def_cfa_register sp
        ldp     x29, x30, [sp], #16
        .cfi_def_cfa_offset 0
        .cfi_restore x29
        .cfi_restore x30
        ret
        .cfi_endproc
        .size   callKeepingVectors, . - callKeepingVectors

#define DWARF_SP 31
#define DWARF_RETURN 30
#define LARGEST_PAGE 65536

// The body may have signed its return address: x30 << 16 >> 16.
#define PC_IN_STUB_LENGTH 6
.macro pc_in_stub
        .cfi_escape 0x8e, 0, 0x40, 0x24, 0x40, 0x25
.endm
#define CALLERS_SP_LENGTH 2
.macro callers_sp
        .cfi_escape 0x8f, 0                     // sp
.endm
#include "runtime/core/ReturnStubs.inc"

        .section .note.GNU-stack, "", %progbits
