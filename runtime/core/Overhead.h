// Overhead control: switches off functions that are frequent and short. It
// reads a thread's window when that is full, so it costs the event path
// nothing.
#ifndef INSTR_RUNTIME_CORE_OVERHEAD_H
#define INSTR_RUNTIME_CORE_OVERHEAD_H

#include "abi/Stream.h"

namespace instr::rt {

class OverheadControl {
public:
  /// To be given every window of its thread, since calls span windows. After
  /// one with next to nothing that could be switched off, it skips a few.
  void review(abi::StreamHeader &Header);
  void release();

private:
  struct OpenCall {
    uint64_t Region, Ticks;
  };
  void push(OpenCall Call);
  void pop(uint64_t Ticks, uint64_t ShortTicks);

  OpenCall *Stack = nullptr;
  /// `Depth` goes on counting if the stack cannot grow.
  size_t Depth = 0, Capacity = 0;
  /// After a skip, the stack lacks the calls that were open then.
  bool KnowsDepth = true;
  unsigned Candidates = 0, ToSkip = 0;
};

} // namespace instr::rt

#endif
