// The offsets that the assembly uses. Arch.cpp checks them against the structs.
#ifndef INSTR_RUNTIME_CORE_X86_64_LAYOUT_H
#define INSTR_RUNTIME_CORE_X86_64_LAYOUT_H

// NOLINTBEGIN(modernize-macro-to-enum): the assembler reads these.
#define THREAD_STATE 0
#define THREAD_HEADER 8
#define THREAD_LAST 16
#define THREAD_TOP 24
#define THREAD_TOP_LIMIT 32
#define THREAD_FAST_LIMIT 40
#define THREAD_DEFERRED 44

#define HEADER_USED 112
#define HEADER_SIZE 128

#define FRAME_SP 0
#define FRAME_REGION 8
#define FRAME_SIZE 16

#define DESCRIPTOR_REGION 8
#define DESCRIPTOR_ON 12
#define DESCRIPTOR_FLAGS 13
#define FLAG_IS_BRIEF 2
#define DESCRIPTOR_STACK_WORDS 14
// NOLINTEND(modernize-macro-to-enum)

#endif
