// The memory of the return stubs, and the rules by which unwinders pass through
// them. Each Trampoline.S includes this, having defined:
//
//   DWARF_SP, DWARF_RETURN  the numbers of the stack pointer and return address
//   LARGEST_PAGE            the largest size of a page
//   pc_in_stub              an expression for an address in the running stub
//   callers_sp              one for the stack pointer after the real return
//
// with the lengths of the last two in PC_IN_STUB_LENGTH and CALLERS_SP_LENGTH.
//
// A stub has no stack frame, but unwinders tell frames apart by their stack
// addresses: libgcc by the canonical frame address, and LLVM's libunwind by the
// stack pointer, where a frame has a personality routine. So a stub unwinds as
// two frames at made-up addresses. The first leads to the second, whose "code"
// is the stub's data. The second has the personality routine that records the
// exit, and leads to the real caller, with the real stack pointer.
#include "runtime/core/ReturnStubLayout.h"

#define DW_CFA_expression 0x10
#define DW_CFA_def_cfa_expression 0x0f
#define DW_CFA_val_expression 0x16
#define DW_OP_const1s 0x09
#define DW_OP_const4u 0x0c
#define DW_OP_and 0x1a
#define DW_OP_plus 0x22
#define DW_OP_plus_uconst 0x23
#define DW_OP_breg(number) (0x70 + (number))

        .section .bss.instr_return_stubs, "aw", %nobits
        .balign LARGEST_PAGE
        .globl  InstrReturnStubs
        .hidden InstrReturnStubs
        .type   InstrReturnStubs, %function
InstrReturnStubs:
        .cfi_startproc simple
        .cfi_escape DW_CFA_def_cfa_expression, CALLERS_SP_LENGTH + 2
        callers_sp
        .cfi_escape DW_OP_plus_uconst, 2
        // One byte into the data, as unwinders look at the byte before.
        .cfi_escape DW_CFA_val_expression, DWARF_RETURN, PC_IN_STUB_LENGTH + 9
        pc_in_stub
        .cfi_escape DW_OP_const1s, 256 - RETURN_STUB_SIZE, DW_OP_and
        .cfi_escape DW_OP_const4u, 1, 0, RETURN_STUB_AREA >> 16, 0, DW_OP_plus
        .skip   RETURN_STUB_AREA
        .cfi_endproc
        .size   InstrReturnStubs, RETURN_STUB_AREA

        .type   InstrReturnStubData, %function
InstrReturnStubData:
        .cfi_startproc simple
        .cfi_personality 0x1b, instrPersonality
        .cfi_def_cfa DWARF_SP, 2
        // -2 and -1, in one byte each.
        .cfi_escape DW_CFA_val_expression, DWARF_SP, 2, DW_OP_breg(DWARF_SP), 0x7e
        .cfi_escape DW_CFA_expression, DWARF_RETURN, 2, DW_OP_breg(DWARF_RETURN), 0x7f
        .skip   RETURN_STUB_AREA
        .cfi_endproc
        .size   InstrReturnStubData, RETURN_STUB_AREA

        // For `afterReturn`.
        .skip   RETURN_STUB_AREA
