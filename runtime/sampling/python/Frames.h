// Walks the calling thread's Python frames, and tells where among its native
// frames they belong. All of this may run in a signal handler.
//
// One call of the interpreter's evaluator runs a *batch* of Python frames: one
// frame up to 3.10, and since then all that Python code has called directly.
#ifndef INSTR_RUNTIME_SAMPLING_PYTHON_FRAMES_H
#define INSTR_RUNTIME_SAMPLING_PYTHON_FRAMES_H

#include "runtime/sampling/python/Interpreter.h"
#include "runtime/sampling/python/Lines.h"

namespace instr::rt::python {

/// Innermost first. It has none if the thread runs no Python.
class Frames {
public:
  /// For `IsTrusted`, see `Memory`.
  explicit Frames(bool IsTrusted);

  bool atEnd() const { return !Frame; }
  /// Whether a native frame in that module is to be left out, as the Python
  /// frames stand for it.
  bool standFor(const Module *Owner) const {
    return Python && Owner == Python->Owner && Python->IsOnlyPython;
  }
  /// Whether the next batch is run by the native frame that is at `Address`,
  /// and whose caller's stack pointer is `CallerSp`.
  bool belongTo(const Module *Owner, uintptr_t Address,
                uintptr_t CallerSp) const;
  /// Whether `belongTo` can miss a batch's native frame.
  bool mayLagBehind() const { return Python && Python->Offsets->Minor < 11; }

  /// Calls `Take` with the `ScriptLine` of each frame of the next batch, until
  /// that returns false.
  void takeBatch(auto &&Take) {
    for (bool IsLast = false; Frame && !IsLast;)
      if (ScriptLine *Line = takeFrame(IsLast); Line && !Take(*Line))
        Frame = 0;
    findAnchor();
  }

private:
  uintptr_t findThreadState();
  bool isEntryFrame(uintptr_t Of);
  void findAnchor();
  /// Null for a frame that is not the program's, or has not begun.
  ScriptLine *takeFrame(bool &EndsBatch);
  ScriptLine *lineOfFrame();

  const Interpreter *Python = nullptr;
  Memory From;
  uintptr_t Frame = 0;
  /// Since 3.11: an address in the native frame that runs the next batch.
  uintptr_t Anchor = 0;
  /// Stale frames may form a circle.
  unsigned StepsLeft = 4 * abi::DeepestStack;
};

/// Inside a call from Python: the innermost line that is not of Python's own
/// libraries, or null.
ScriptLine *callingLine(bool IsTrusted = true);

} // namespace instr::rt::python

#endif
