// The entry and exit of a plain call: one that is no tail call, and whose callee
// is no part. These are the steps of core/QuickPath.cpp, in the same order, but
// in half the instructions, since they need only four registers.
//
// Each macro finishes the event and leaves the trampoline, or else falls through
// with nothing recorded. In both, %rsp points to the return address, and %rcx is
// the offset of `InstrThread`.
#include "runtime/core/ReturnStubLayout.h"
#include "runtime/core/x86_64/PlainCallLayout.h"

// The program's registers wait in the red zone, which signals leave alone. Both
// kinds of stub have put %r11 there.
#define SAVED_R11 -8
#define SAVED_RAX -16
#define SAVED_RCX -24
#define SAVED_RDX -32
#define SAVED_RSI -40
#define TARGET -48(%rsp)

#define THREAD(field) %fs:THREAD_##field(%rcx)
#define CALL_SP 8(%rsp)
#define FRAME_ADDRESS 7(%rsp)

.macro borrow_registers
        mov     %rax, SAVED_RAX(%rsp)
        mov     %rcx, SAVED_RCX(%rsp)
        mov     %rdx, SAVED_RDX(%rsp)
        mov     %rsi, SAVED_RSI(%rsp)
.endm
.macro return_registers
        mov     SAVED_R11(%rsp), %r11
        mov     SAVED_RAX(%rsp), %rax
        mov     SAVED_RCX(%rsp), %rcx
        mov     SAVED_RDX(%rsp), %rdx
        mov     SAVED_RSI(%rsp), %rsi
.endm

// `beginRecord`, which may go to `declined`; and `hasRoom`, to `give_up`.
.macro begin_record declined, give_up
        mov     InstrThread@gottpoff(%rip), %rcx
        cmpq    $0, THREAD(STATE)
        jne     \declined
        lea     CALL_SP, %rax
        sub     THREAD(STACK_LOWEST), %rax
        cmp     THREAD(STACK_SIZE), %rax
        ja      \declined
        lea     -LONGEST_CHAIN + FRAME_ADDRESS, %rax
        mov     %rax, THREAD(STATE)
        mov     THREAD(HEADER), %rax
        mov     HEADER_USED(%rax), %eax
        cmp     WipedOnFork(%rip), %eax
        jae     \give_up
.endm

// Sets `Thread::Expected` from the `NextEvent` at `next`. `sp` is the argument
// of `NextEvent::expected`, as an offset from %rsp.
.macro expect next, sp
        mov     \next + NEXT_WHERE(%r11), %rax
        lea     \sp(%rsp, %rax), %rdx
        cmpb    $NEXT_IS_EXIT, \next + NEXT_IS(%r11)
        cmove   %rdx, %rax
        mov     %rax, THREAD(EXPECTED)
.endm

// Leaves the time in %rdx, and the ticks since the last record in %rax.
.macro read_clock
        rdtsc
        shl     $32, %rdx
        or      %rdx, %rax
        mov     %rax, %rdx
        sub     THREAD(LAST), %rax
.endm

// Writes the `size` bytes of `record` after `before` bytes that are there but
// not counted yet, and counts them all.
.macro append record, size, before=0
        mov     THREAD(HEADER), %rax
        mov     HEADER_USED(%rax), %edx
        mov     \record, HEADER_SIZE + \before(%rax, %rdx)
        add     $\before + \size, %edx
        mov     %edx, HEADER_USED(%rax)
.endm

// After `read_clock`, for ticks that do not fit into a record: 8 bytes that hold
// them. It goes to `lagging` if this core's counter is behind the last record.
.macro put_advance lagging
        test    %rax, %rax
        js      \lagging
        mov     %rdx, THREAD(LAST)
        shl     $8, %rax
        or      $ADVANCE_TAG, %rax
        mov     THREAD(HEADER), %rdx
        mov     HEADER_USED(%rdx), %ecx
        mov     %rax, HEADER_SIZE(%rdx, %rcx)
        mov     InstrThread@gottpoff(%rip), %rcx
.endm

// %r11 is the `PatchedEntry`. If a signal handler has left events to be written,
// this goes to `unfinished`, with the entry recorded and its TARGET set.
.macro enter_plain_call unfinished
        borrow_registers
        mov     (%rsp), %rax                    // `findReturnStub`
        mov     ENTRY_BODY(%r11), %rdx
        lea     (%rax, %rdx), %esi
        imul    $STUB_HASH_FACTOR, %esi, %esi
        shr     $32 - STUB_BUCKET_BITS, %esi
        lea     InstrStubBuckets(%rip), %rcx
        mov     (%rcx, %rsi, 8), %rsi
.Ltry_stub:
        test    %rsi, %rsi
        jz      .Lentry_declined
        cmp     STUB_RETURN_ADDRESS(%rsi), %rax
        jne     .Lnext_stub
        cmp     STUB_BODY(%rsi), %rdx
        jne     .Lnext_stub
        movzbl  STUB_IS_PART(%rsi), %eax
        or      ENTRY_IS_PART(%r11), %al
        jnz     .Lentry_declined
        sub     $RETURN_STUB_AREA, %rsi
        mov     %rsi, TARGET

        mov     ENTRY_FUNCTION(%r11), %rax
        cmpb    $0, FUNCTION_ON(%rax)
        je      .Lentry_declined
        mov     FUNCTION_REGION(%rax), %esi
        lea     -1(%rsi), %eax
        cmp     $MAX_SHORT_REGION, %eax
        jae     .Lentry_declined

        begin_record .Lentry_declined, .Lgive_up_entry
        mov     THREAD(TOP), %rax
        lea     FRAME_ADDRESS, %rdx
        cmp     FRAME_SP(%rax), %rdx
        jae     .Lgive_up_entry
        cmp     THREAD(TOP_LIMIT), %rax
        jae     .Lgive_up_entry
        mov     %rdx, FRAME_SIZE + FRAME_SP(%rax)
        mov     %rsi, FRAME_SIZE + FRAME_REGION(%rax)   // and the kind, 0
        shl     $16, %esi
        or      $2, %esi                        // The record, without its ticks.

        mov     ENTRY_BODY(%r11), %rax
        cmp     THREAD(EXPECTED), %rax
        je      .Lexpected_entry
.Ltime_entry:
        expect  ENTRY_AFTER, 8
        read_clock
        cmp     $MAX_ENTER_DELTA, %rax
        ja      .Llate_entry
        mov     %rdx, THREAD(LAST)
        lea     (%rsi, %rax, 4), %esi
.Lappend_entry:
        append  %esi, 4
.Lpush_frame:
        addq    $FRAME_SIZE, THREAD(TOP)
        movq    $0, THREAD(STATE)
        cmpl    $0, THREAD(DEFERRED_COUNT)
        jne     \unfinished
        return_registers
        notrack jmp *TARGET

.Lexpected_entry:                               // `sharesClock`
        cmpb    $NEXT_IS_EXIT, ENTRY_AFTER + NEXT_IS(%r11)
        je      .Ltime_entry
        cmpb    $0, InstrHasEverPaused(%rip)
        jne     .Ltime_entry
        movq    $0, THREAD(EXPECTED)
        jmp     .Lappend_entry
.Lnext_stub:
        mov     STUB_NEXT(%rsi), %rsi
        jmp     .Ltry_stub
.Llate_entry:
        put_advance .Lentry_lags
        append  %esi, 4, 8
        jmp     .Lpush_frame
.Lentry_lags:
        movq    $0, THREAD(EXPECTED)
.Lgive_up_entry:
        movq    $0, THREAD(STATE)
.Lentry_declined:
.endm

// %r11 is the `ReturnStub`. If a signal handler has left events to be written,
// this goes to `unfinished`, with the exit recorded.
.macro exit_plain_call unfinished
        borrow_registers
        begin_record .Lexit_declined, .Lgive_up_exit
        mov     THREAD(TOP), %rax
        lea     FRAME_ADDRESS, %rdx
        cmp     FRAME_SP(%rax), %rdx
        jne     .Lgive_up_exit
        cmpl    $0, FRAME_KIND(%rax)
        jne     .Lgive_up_exit
        mov     $1, %esi                        // The record, without its ticks.

        lea     CALL_SP, %rax
        cmp     THREAD(EXPECTED), %rax
        je      .Lexpected_exit
        cmpb    $0, RETURN_STUB_AREA + NEXT_BITS(%r11)
        jne     .Ltest_loop
.Lexpect_after_exit:
        expect  RETURN_STUB_AREA, 16
.Ltime_exit:
        read_clock
        cmp     $MAX_EXIT_DELTA, %rax
        ja      .Llate_exit
        mov     %rdx, THREAD(LAST)
        lea     (%rsi, %rax, 2), %esi
.Lpop_frame:
        subq    $FRAME_SIZE, THREAD(TOP)
        append  %si, 2
.Lend_exit:
        movq    $0, THREAD(STATE)
        cmpl    $0, THREAD(DEFERRED_COUNT)
        jne     \unfinished
        return_registers
        ret

.Lexpected_exit:
        movq    $0, THREAD(EXPECTED)
        jmp     .Lpop_frame
        // `LoopTest::holds`. The registers lie as in `instrReturn`.
.Ltest_loop:
        .set    place, SAVED_RSI
        .irp    register, rdi, r8, r9, r10, rbx, rbp, r12, r13, r14, r15
        .set    place, place - 8
        mov     %\register, place(%rsp)
        .endr
        .set    place, place - 8
        movq    $0, place(%rsp)
        movslq  RETURN_STUB_AREA + NEXT_ADDEND(%r11), %rax
        movzbl  RETURN_STUB_AREA + NEXT_LEFT(%r11), %edx
        add     place(%rsp, %rdx, 8), %rax
        movzbl  RETURN_STUB_AREA + NEXT_RIGHT(%r11), %edx
        sub     place(%rsp, %rdx, 8), %rax
        bsf     %rax, %rax
        jz      .Lloop_ends
        cmp     RETURN_STUB_AREA + NEXT_BITS(%r11), %al
        jb      .Lexpect_after_exit
.Lloop_ends:
        movq    $0, THREAD(EXPECTED)
        jmp     .Ltime_exit
.Llate_exit:
        put_advance .Lexit_lags
        subq    $FRAME_SIZE, THREAD(TOP)
        append  %si, 2, 8
        jmp     .Lend_exit
.Lexit_lags:
        movq    $0, THREAD(EXPECTED)
.Lgive_up_exit:
        movq    $0, THREAD(STATE)
.Lexit_declined:
.endm
