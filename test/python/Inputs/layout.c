// Prints the row of runtime/sampling/python/Layouts.h for the headers that it is built with.
#define Py_BUILD_CORE 1
#include <Python.h>
#include <frameobject.h>
#if PY_MINOR_VERSION >= 14
#include <internal/pycore_interpframe_structs.h>
#elif PY_MINOR_VERSION >= 11
#include <internal/pycore_frame.h>
#endif

#include <stddef.h>

#define STATE(Field) offsetof(PyThreadState, Field)
#define CODE(Field) offsetof(PyCodeObject, Field)
#if PY_MINOR_VERSION >= 11
#define FRAME(Field) offsetof(_PyInterpreterFrame, Field)
#else
#define FRAME(Field) offsetof(PyFrameObject, Field)
#endif

int main(void) {
  static PyASCIIObject Text;
  Text.state.kind = 1;
  unsigned State;
  memcpy(&State, &Text.state, sizeof State);
  const size_t Row[] = {
    PY_MINOR_VERSION, sizeof(PyObject) > 16,
#if PY_MINOR_VERSION >= 13
    STATE(current_frame), FRAME(previous), FRAME(f_executable), FRAME(instr_ptr), FRAME(owner),
#elif PY_MINOR_VERSION >= 11
    STATE(cframe), FRAME(previous), FRAME(f_code), FRAME(prev_instr), FRAME(owner),
#else
    STATE(frame), FRAME(f_back), FRAME(f_code), FRAME(f_lasti), 0,
#endif
#if PY_MINOR_VERSION >= 11
    CODE(co_qualname), CODE(co_filename), CODE(co_firstlineno), CODE(co_linetable),
    CODE(_co_firsttraceable), CODE(co_code_adaptive),
#elif PY_MINOR_VERSION == 10
    CODE(co_name), CODE(co_filename), CODE(co_firstlineno), CODE(co_linetable), 0, 0,
#else
    CODE(co_name), CODE(co_filename), CODE(co_firstlineno), CODE(co_lnotab), 0, 0,
#endif
    __builtin_ctz(State)};
  for (size_t I = 0; I < sizeof Row / sizeof *Row; ++I)
    printf("%s%zu", I ? "," : "{", Row[I]);
  puts("},");
}
