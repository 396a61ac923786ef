// Finds the CPython that the process has loaded, if any. Nothing of Python is
// linked, and none of its objects is ever written.
#ifndef INSTR_RUNTIME_SAMPLING_PYTHON_INTERPRETER_H
#define INSTR_RUNTIME_SAMPLING_PYTHON_INTERPRETER_H

#include "runtime/core/Modules.h"
#include "runtime/sampling/python/Layouts.h"

namespace instr::rt::python {

struct Interpreter {
  const Module *Owner;
  /// The module is Python alone, and not a program that is linked with it.
  bool IsOnlyPython;
  /// Null if the release or its build is not known.
  const Layout *Offsets;
  uint32_t Version;
  /// The addresses of PyCode_Type and _PyRuntime; and the extent of the
  /// function that runs bytecode.
  uintptr_t CodeType, Runtime, Evaluator, EvaluatorSize;
  int (*IsInitialized)();
  void *(*ThreadState)();
};

/// Takes the module as the interpreter, if it is the first. Needs an
/// `Internal`.
void findInterpreter(const Module &M);
/// The module has been unloaded.
void forgetInterpreter(const Module &M);

/// Null unless Python is running and its frames can be read. If they cannot,
/// the trace is told so. This may be called in a signal handler.
const Interpreter *runningInterpreter();

} // namespace instr::rt::python

#endif
