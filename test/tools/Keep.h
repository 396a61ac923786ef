// For test programs: keeps a function, and every call of it, through optimisation.
#ifndef INSTR_TEST_TOOLS_KEEP_H
#define INSTR_TEST_TOOLS_KEEP_H

#ifdef __cplusplus
#define KEEP extern "C" __attribute__((noinline))
#else
#define KEEP __attribute__((noinline))
#endif

/// A side effect. After a call, it keeps that from being a tail call.
#define TOUCH() __asm__ volatile("" ::: "memory")

/// Defines a function that does nothing but be called.
#define LEAF(Name)                                                             \
  KEEP void Name(void) { TOUCH(); }

#endif
