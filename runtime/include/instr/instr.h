/* Annotations for C and C++. There is no library to link, and without `instr
 * run` each costs a load and a branch. Names are copied, and may be made at run
 * time.
 *
 *   INSTR_BEGIN("assemble"); ... INSTR_END("assemble");
 *   INSTR_SCOPE("solve");              (C++: until the end of the block)
 *   INSTR_VALUE("residual", norm);
 *   INSTR_PAUSE(); ... INSTR_RESUME();
 */
#ifndef INSTR_INSTR_H
#define INSTR_INSTR_H

#define INSTR_BEGIN(Name) instrAnnotate(0, Name, 0, __FILE__, __LINE__)
#define INSTR_END(Name) instrAnnotate(1, Name, 0, __FILE__, __LINE__)
#define INSTR_VALUE(Name, Value)                                               \
  instrAnnotate(2, Name, Value, __FILE__, __LINE__)
#define INSTR_PAUSE() instrAnnotate(3, "", 0, __FILE__, __LINE__)
#define INSTR_RESUME() instrAnnotate(4, "", 0, __FILE__, __LINE__)

#define INSTR_INLINE                                                           \
  __inline__ __attribute__((always_inline, no_instrument_function))

/* Returns a region's id, which ends it as well as its name does. */
static INSTR_INLINE unsigned instrAnnotate(int What, const char *Name,
                                           double Value, const char *File,
                                           unsigned Line) {
  unsigned (*Hook)(int, const char *, double, const char *, unsigned) = 0;
  /* Only a reference through the GOT binds a weak symbol in a non-PIE program.
   */
#if defined(__linux__) && defined(__x86_64__) && !defined(__CUDA_ARCH__)
  __asm__(".weak __instr_annotate_v1\n\t"
          "{movq __instr_annotate_v1@GOTPCREL(%%rip), %0|mov %0, [rip + "
          "__instr_annotate_v1@GOTPCREL]}"
          : "=r"(Hook));
#elif defined(__linux__) && defined(__aarch64__) && !defined(__CUDA_ARCH__)
  __asm__(".weak __instr_annotate_v1\n\t"
          "adrp %0, :got:__instr_annotate_v1\n\t"
          "ldr %0, [%0, :got_lo12:__instr_annotate_v1]"
          : "=r"(Hook));
#endif
  return Hook ? Hook(What, Name, Value, File, Line) : 0;
}

#ifdef __cplusplus
#define INSTR_JOIN_TOKENS(A, B) A##B
#define INSTR_JOIN(A, B) INSTR_JOIN_TOKENS(A, B)
#define INSTR_SCOPE(Name)                                                      \
  const ::instr::Scope INSTR_JOIN(InstrScope, __COUNTER__)(Name, __FILE__,     \
                                                           __LINE__)

namespace instr {

class Scope {
public:
  INSTR_INLINE Scope(const char *Name, const char *File, unsigned Line)
      : Id(instrAnnotate(0, Name, 0, File, Line)) {}
  INSTR_INLINE ~Scope() {
    if (Id)
      instrAnnotate(5, "", 0, "", Id);
  }

private:
  Scope(const Scope &);
  Scope &operator=(const Scope &);
  unsigned Id;
};

} // namespace instr
#endif

#endif
