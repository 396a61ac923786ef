#include "runtime/sampling/StackPrint.h"

#include "runtime/core/ReturnStubs.h"
#include "runtime/dispatch/Loader.h"

namespace instr::rt {

void StackPrint::take(uintptr_t Sp, bool TrustsPython) {
  this->TrustsPython = TrustsPython;
  InPython = python::runningInterpreter();
  Line = InPython ? python::callingLine(TrustsPython) : nullptr;
  Registers At = Registers::here();
  StackReader Memory(At.Sp);
  Size = 0;
  for (bool IsExact = true; Size + 1 < Deepest;) {
    const FrameRule &Rule = frameRuleOf(At.Ip - !IsExact);
    IsExact = Rule.From == FrameRule::InSignalFrame;
    if (!Rule.step(At, Memory))
      break;
    const uintptr_t Slot = At.Sp + Rule.Return.Offset;
    const bool CanCompare = !IsExact &&
                            Rule.Return.Where == FrameRule::Saved::NearCaller &&
                            Slot - Sp < UINT32_MAX &&
                            *reinterpret_cast<const uintptr_t *>(Slot) == At.Ip;
    if (!isInCore(reinterpret_cast<void *>(At.Ip)) || Size) {
      Offsets[Size] = CanCompare ? Slot - Sp : 0;
      Returns[Size++] = At.Ip + IsExact;
    }
    while (const ReturnStub *Stub =
               Size < Deepest ? returnStubAt(At.Ip) : nullptr) {
      Offsets[Size] = 0;
      Returns[Size++] = At.Ip = Stub->ReturnAddress;
    }
  }
}

uint64_t StackPrint::hash() const {
  auto Sum = reinterpret_cast<uint64_t>(Line);
  for (const uintptr_t Address : std::span(Returns, Size))
    Sum = (Sum ^ Sum >> 29 ^ Address) * 0x9e3779b97f4a7c15;
  return Sum | 1;
}

uint32_t StackPrint::locate(uint32_t *Into) const {
  uint32_t Count = 0;
  const python::Interpreter *Python =
      Line ? python::runningInterpreter() : nullptr;
  for (const uintptr_t Address :
       std::span(Returns, Size - (Line && Size == Deepest)))
    if (Python && moduleOfCode(Address - 1) == Python->Owner)
      break;
    else if (returnStubAt(Address) || callsRecordedBody(Address - 1))
      Into[Count++] = abi::RecordedCall;
    else if (!isInCore(reinterpret_cast<void *>(Address)))
      Into[Count++] = locationOf(Address - 1);
  if (Line)
    Into[Count++] = locationOfLine(*Line);
  return Count;
}

} // namespace instr::rt
