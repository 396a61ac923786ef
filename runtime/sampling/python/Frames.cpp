#include "runtime/sampling/python/Frames.h"

#include <pthread.h>

namespace instr::rt::python {

namespace {

/// Values of a frame's `owner`. An entry frame lies on the native stack, below
/// the frames of its batch.
constexpr uint8_t OwnedByGenerator = 1, OwnedByEvaluator = 3;

} // namespace

Frames::Frames(bool IsTrusted) : Python(runningInterpreter()), From(IsTrusted) {
  if (!Python)
    return;
  const Layout &Offsets = *Python->Offsets;
  // Since 3.15 the state is thread-local, and for a library the loader may call
  // malloc to reach that.
  const bool MayAllocate = Offsets.Minor >= 15 && !Python->Owner->Name.empty();
  const uintptr_t State =
      MayAllocate && !IsTrusted
          ? findThreadState()
          : reinterpret_cast<uintptr_t>(Python->ThreadState());
  Frame = From.get(State + Offsets.Frame);
  if (Offsets.Minor == 11 || Offsets.Minor == 12) {
    Anchor = Frame;
    Frame = From.get(Anchor + (Offsets.Minor == 11 ? 8 : 0));
  }
  if (!Frame)
    Python = nullptr;
  findAnchor();
}

/// Searches every interpreter's threads. _PyRuntime begins with a table of
/// offsets, for debuggers.
uintptr_t Frames::findThreadState() {
  enum Row : uint8_t {
    FirstInterpreter = 5,
    NextInterpreter = 8,
    FirstThread = 9,
    NextThread = 24,
    ThreadId = 30
  };
  const auto Field = [&](uintptr_t Of, Row Which) {
    return From.get(Of + From.get(Python->Runtime + sizeof(uint64_t) * Which));
  };
  const Layout &Offsets = *Python->Offsets;
  int Left = 4096;
  for (uintptr_t In = Field(Python->Runtime, FirstInterpreter);
       In && --Left > 0; In = Field(In, NextInterpreter))
    for (uintptr_t State = Field(In, FirstThread); State && --Left > 0;
         State = Field(State, NextThread))
      // An idle state has only one frame, which marks the stack's end.
      if (Field(State, ThreadId) == pthread_self() &&
          From.get(From.get(State + Offsets.Frame) + Offsets.Previous))
        return State;
  return 0;
}

bool Frames::isEntryFrame(uintptr_t Of) {
  return From.get<uint8_t>(Of + Python->Offsets->Owner) == OwnedByEvaluator;
}

void Frames::findAnchor() {
  if (!Frame || Python->Offsets->Minor < 12)
    return;
  Anchor = Frame;
  for (unsigned Left = StepsLeft; Anchor && Left && !isEntryFrame(Anchor);
       --Left)
    Anchor = From.get(Anchor + Python->Offsets->Previous);
}

bool Frames::belongTo(const Module *Owner, uintptr_t Address,
                      uintptr_t CallerSp) const {
  if (!Frame || Owner != Python->Owner)
    return false;
  // The evaluator's symbol does not cover the parts that a compiler has moved
  // away as cold, so the stack is the better guide.
  return mayLagBehind() ? Address - Python->Evaluator < Python->EvaluatorSize
                        : Anchor < CallerSp;
}

ScriptLine *Frames::takeFrame(bool &EndsBatch) {
  const Layout &Offsets = *Python->Offsets;
  ScriptLine *Line = nullptr;
  if (Offsets.Minor >= 12 && isEntryFrame(Frame)) {
    EndsBatch = true;
  } else {
    Line = lineOfFrame();
    EndsBatch = Offsets.Minor < 11;
  }
  // In 3.11, `is_entry` comes before `owner`, and the cframes form a list.
  if (Offsets.Minor == 11 && From.get<uint8_t>(Frame + Offsets.Owner - 1)) {
    EndsBatch = true;
    Anchor = From.get(Anchor + 16);
  }
  Frame = --StepsLeft ? From.get(Frame + Offsets.Previous) : 0;
  return Line;
}

ScriptLine *Frames::lineOfFrame() {
  const Layout &Offsets = *Python->Offsets;
  // Since 3.14, the low bits say how the reference is counted.
  const uintptr_t Code = From.get(Frame + Offsets.Code) & ~uintptr_t{3};
  if (From.get(Code + Offsets.header() - sizeof Code) != Python->CodeType)
    return nullptr;
  if (Offsets.Minor < 11) {
    const int Last = From.get<int>(Frame + Offsets.Instruction);
    return lineAt(Offsets, From, Code, Offsets.Minor < 10 ? Last / 2 : Last);
  }
  uintptr_t Bytecode = Code + Offsets.Bytecode;
  if (Offsets.IsFreeThreaded && Offsets.Minor >= 14) {
    // Each thread has its own copy, in an array that follows its length.
    constexpr unsigned IndexInFrame = 72;
    const size_t Index = From.get<uint32_t>(Frame + IndexInFrame);
    Bytecode =
        From.get(From.get(Bytecode - sizeof Code) + sizeof Code * (1 + Index));
  }
  constexpr intptr_t LongestCode = 1 << 26;
  const auto Instruction =
      static_cast<intptr_t>(From.get(Frame + Offsets.Instruction) - Bytecode) /
      2;
  // Python's own tracebacks leave out such a frame too.
  const bool HasBegun =
      Instruction >= From.get<int>(Code + Offsets.FirstTraceable) ||
      From.get<uint8_t>(Frame + Offsets.Owner) == OwnedByGenerator;
  return HasBegun && Instruction >= 0 && Instruction < LongestCode
             ? lineAt(Offsets, From, Code, Instruction)
             : nullptr;
}

ScriptLine *callingLine(bool IsTrusted) {
  ScriptLine *Found = nullptr;
  for (Frames Stack(IsTrusted); !Stack.atEnd();)
    Stack.takeBatch([&](ScriptLine &Line) {
      Found = Line.IsOfRuntime ? nullptr : &Line;
      return !Found;
    });
  return Found;
}

} // namespace instr::rt::python
