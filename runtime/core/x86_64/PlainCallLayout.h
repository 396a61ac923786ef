// The offsets and values that PlainCalls.inc uses. PlainCallLayout.cpp checks
// each against its definition.
#ifndef INSTR_RUNTIME_CORE_X86_64_PLAINCALLLAYOUT_H
#define INSTR_RUNTIME_CORE_X86_64_PLAINCALLLAYOUT_H

// NOLINTBEGIN(modernize-macro-to-enum): the assembler reads these.
#define THREAD_STATE 0
#define THREAD_HEADER 8
#define THREAD_LAST 16
#define THREAD_TOP 24
#define THREAD_TOP_LIMIT 32
#define THREAD_EXPECTED 40
#define THREAD_DEFERRED_COUNT 48
#define THREAD_STACK_LOWEST 56
#define THREAD_STACK_SIZE 64

#define FRAME_SP 0
#define FRAME_REGION 8
#define FRAME_KIND 12
#define FRAME_SIZE 16
#define LONGEST_CHAIN 8

#define HEADER_USED 112
#define HEADER_SIZE 128

#define ENTRY_FUNCTION 8
#define ENTRY_BODY 24
#define ENTRY_IS_PART 36
#define ENTRY_AFTER 40

#define FUNCTION_REGION 8
#define FUNCTION_ON 12

#define STUB_RETURN_ADDRESS 0
#define STUB_BODY 8
#define STUB_NEXT 16
#define STUB_IS_PART 24

#define NEXT_WHERE 0
#define NEXT_IS 8
#define NEXT_IS_EXIT 2
#define NEXT_ADDEND 12
#define NEXT_LEFT 16
#define NEXT_RIGHT 17
#define NEXT_BITS 18

#define MAX_SHORT_REGION 0xffff
#define MAX_ENTER_DELTA 0x3fff
#define MAX_EXIT_DELTA 0x7fff
#define ADVANCE_TAG 4
// NOLINTEND(modernize-macro-to-enum)

#endif
