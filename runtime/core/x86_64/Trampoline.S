// The hot path: records a function's entry, calls its body, records its exit.
//
// A guard (pass/Guard.cpp) jumps here with the body's address in %r10 and the
// caller's arguments and return address untouched. Whatever is not the common
// case goes to core/Functions.cpp, which can do all of this in C++.
//
// A signal may arrive at any instruction and never return. So a frame is in the
// file before it is on the shadow stack, and leaves the shadow stack first:
// the file's stack is never the shallower one, and a repair only has to cut it.
#include "runtime/core/x86_64/Layout.h"

// After this many tail calls in a row, the next replaces its caller's frame, so
// that a chain of any length needs no more stack than it did without us.
#define LONGEST_CHAIN 16

#define CHAIN -8(%rbp)
#define BODY -16(%rbp)
#define SAVED(n) (-24 - 8 * n)(%rbp)

// %r11 = the descriptor, from the displacement in the guard's cmpb.
.macro find_descriptor
        movslq  -7(%r10), %r11
        lea     (-2 - DESCRIPTOR_ON)(%r10,%r11), %r11
.endm

// %rax = ticks since the last record, or 0 if this core's counter lags.
// %rdx = the new time.
.macro read_clock
        rdtsc
        shl     $32, %rdx
        or      %rax, %rdx
        mov     %rdx, %rax
        sub     %fs:THREAD_LAST(%rsi), %rax
.endm

// For a delta too large for the short form: stores an advance record at offset
// \used of the stream at %rdi, and leaves a delta of 0.
.macro advance used
        test    %rax, %rax
        jns     1f
        mov     %fs:THREAD_LAST(%rsi), %rdx
        jmp     2f
1:      shl     $8, %rax
        or      $4, %rax
        mov     %rax, HEADER_SIZE(%rdi,\used)
        add     $8, \used
2:      xor     %eax, %eax
.endm

        .text
        .p2align 6
        .globl  instrTrampoline
        .hidden instrTrampoline
        .type   instrTrampoline, @function
instrTrampoline:
        .cfi_startproc
        .cfi_personality 0x1b, instrPersonality
        endbr64
        lea     .Lreturned(%rip), %rax
        cmp     %rax, (%rsp)
        je      .Ltail_call
        xor     %eax, %eax
.Lnew_frame:
        .cfi_remember_state
        push    %rbp
        .cfi_def_cfa_offset 16
        .cfi_offset %rbp, -16
        mov     %rsp, %rbp
        .cfi_def_cfa_register %rbp
        push    %rax
        push    %r10
        push    %rdi
        push    %rsi
        push    %rdx
        push    %rcx
        find_descriptor
        mov     InstrThread@gottpoff(%rip), %rsi
        cmpq    $0, %fs:THREAD_STATE(%rsi)
        jne     .Lenter_slowly
        mov     %rsp, %fs:THREAD_STATE(%rsi)

        mov     DESCRIPTOR_REGION(%r11), %eax
        dec     %eax
        cmp     $0xffff, %eax
        jae     .Lenter_declined
        mov     %fs:THREAD_TOP(%rsi), %r10
        cmp     FRAME_SP(%r10), %rbp
        jae     .Lenter_declined
        cmp     %fs:THREAD_TOP_LIMIT(%rsi), %r10
        jae     .Lenter_declined
        mov     %fs:THREAD_HEADER(%rsi), %rdi
        mov     HEADER_USED(%rdi), %ecx
        cmp     %fs:THREAD_FAST_LIMIT(%rsi), %ecx
        jae     .Lenter_declined

        read_clock
        cmp     $0x3fff, %rax
        ja      .Lenter_late
.Lenter_store:
        mov     %rdx, %fs:THREAD_LAST(%rsi)
        mov     DESCRIPTOR_REGION(%r11), %edx
        add     $FRAME_SIZE, %r10
        mov     %rbp, FRAME_SP(%r10)
        mov     %rdx, FRAME_REGION(%r10)        // and kind 0: guarded
        shl     $16, %edx
        lea     2(%rdx,%rax,4), %eax
        mov     %eax, HEADER_SIZE(%rdi,%rcx)
        add     $4, %ecx
        mov     %ecx, HEADER_USED(%rdi)
        mov     %r10, %fs:THREAD_TOP(%rsi)
        movq    $0, %fs:THREAD_STATE(%rsi)
        cmpl    $0, %fs:THREAD_DEFERRED(%rsi)
        jne     .Lenter_drain

.Lentered:
        cmpw    $0, DESCRIPTOR_STACK_WORDS(%r11)
        jne     .Lcopy_arguments
.Lcall_body:
        mov     SAVED(0), %rdi
        mov     SAVED(1), %rsi
        mov     SAVED(2), %rdx
        mov     SAVED(3), %rcx
        notrack call *BODY
.Lreturned:
        // The result may be in %rax, %rdx, %rcx, and vector or x87 registers.
        mov     %rax, %r8
        mov     %rdx, %r9
        mov     InstrThread@gottpoff(%rip), %rsi
        cmpq    $0, %fs:THREAD_STATE(%rsi)
        jne     .Lexit_slowly
        mov     %rsp, %fs:THREAD_STATE(%rsi)

        mov     %fs:THREAD_TOP(%rsi), %r10
        cmp     FRAME_SP(%r10), %rbp
        jne     .Lexit_declined
        mov     %fs:THREAD_HEADER(%rsi), %rdi
        mov     HEADER_USED(%rdi), %r11d
        cmp     %fs:THREAD_FAST_LIMIT(%rsi), %r11d
        jae     .Lexit_declined

        mov     BODY, %rdx
        movslq  -7(%rdx), %rax
        testb   $FLAG_IS_BRIEF, (DESCRIPTOR_FLAGS - 2 - DESCRIPTOR_ON)(%rdx,%rax)
        mov     $0, %eax
        jnz     .Lexit_timed
        read_clock
        cmp     $0x7fff, %rax
        ja      .Lexit_late
.Lexit_store:
        mov     %rdx, %fs:THREAD_LAST(%rsi)
.Lexit_timed:
        sub     $FRAME_SIZE, %r10
        mov     %r10, %fs:THREAD_TOP(%rsi)
        lea     1(%rax,%rax), %eax
        mov     %ax, HEADER_SIZE(%rdi,%r11)
        add     $2, %r11d
        mov     %r11d, HEADER_USED(%rdi)
        movq    $0, %fs:THREAD_STATE(%rsi)
        cmpl    $0, %fs:THREAD_DEFERRED(%rsi)
        jne     .Lexit_drain

.Lexited:
        mov     %r8, %rax
        mov     %r9, %rdx
        .cfi_remember_state
        leave
        .cfi_def_cfa %rsp, 8
        .cfi_restore %rbp
        ret
        .cfi_restore_state

.Lenter_late:
        advance %rcx
        jmp     .Lenter_store
.Lexit_late:
        advance %r11
        jmp     .Lexit_store

.Lenter_declined:
        movq    $0, %fs:THREAD_STATE(%rsi)
.Lenter_slowly:
        lea     instrEnterGuarded(%rip), %rax
        call    callKeepingRegisters
        jmp     .Lentered
.Lenter_drain:
        lea     instrDrain(%rip), %rax
        call    callKeepingRegisters
        jmp     .Lentered

.Lexit_declined:
        movq    $0, %fs:THREAD_STATE(%rsi)
.Lexit_slowly:
        lea     instrExitGuarded(%rip), %rax
        call    callKeepingRegisters
        jmp     .Lexited
.Lexit_drain:
        lea     instrDrain(%rip), %rax
        call    callKeepingRegisters
        jmp     .Lexited

        // The copy lies a multiple of 64 bytes below the original, so that
        // every argument keeps its alignment.
.Lcopy_arguments:
        movzwl  DESCRIPTOR_STACK_WORDS(%r11), %ecx
        lea     63(,%rcx,8), %eax
        and     $-64, %eax
        sub     %rax, %rsp
1:      mov     8(%rbp,%rcx,8), %rax
        mov     %rax, -8(%rsp,%rcx,8)
        dec     %ecx
        jnz     1b
        jmp     .Lcall_body

        // A body that we called has jumped to this function, so %rbp is ours.
        .cfi_restore_state
.Ltail_call:
        mov     CHAIN, %rax
        inc     %eax
        cmp     $LONGEST_CHAIN, %eax
        jb      .Lnew_frame
        find_descriptor
        lea     instrEnterGuarded(%rip), %rax
        call    callKeepingRegisters
        notrack jmp *%r10
        .cfi_endproc
        .size   instrTrampoline, . - instrTrampoline
        .globl  instrTrampolineEnd
        .hidden instrTrampolineEnd
instrTrampolineEnd:

// Calls %rax(%r11, %rbp) and keeps every register but %rax.
        .type   callKeepingRegisters, @function
callKeepingRegisters:
        .cfi_startproc
        push    %rbp
        .cfi_def_cfa_offset 16
        .cfi_offset %rbp, -16
        mov     %rsp, %rbp
        .cfi_def_cfa_register %rbp
        .irp    register, rdi, rsi, rdx, rcx, r8, r9, r10, r11
        push    %\register
        .endr
        mov     %rax, %rcx
        mov     %r11, %rdi
        mov     (%rbp), %rsi
        mov     InstrSaveAreaSize(%rip), %rax
        test    %rax, %rax
        jz      .Lwithout_xsave
        sub     %rax, %rsp
        and     $-64, %rsp
        xor     %edx, %edx
        .irp    offset, 512, 520, 528, 536, 544, 552, 560, 568
        mov     %rdx, \offset(%rsp)
        .endr
        mov     $0xe7, %eax                     // x87, SSE, AVX and AVX-512
        xsave64 (%rsp)
        call    *%rcx
        mov     $0xe7, %eax
        xor     %edx, %edx
        xrstor64 (%rsp)
        jmp     .Lrestore
.Lwithout_xsave:
        sub     $512, %rsp
        and     $-16, %rsp
        fxsave64 (%rsp)
        call    *%rcx
        fxrstor64 (%rsp)
.Lrestore:
        lea     -64(%rbp), %rsp
        .irp    register, r11, r10, r9, r8, rcx, rdx, rsi, rdi
        pop     %\register
        .endr
        pop     %rbp
        .cfi_def_cfa %rsp, 8
        ret
        .cfi_endproc
        .size   callKeepingRegisters, . - callKeepingRegisters

        .section .note.GNU-stack, "", @progbits
