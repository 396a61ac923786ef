#include "runtime/core/Clock.h"

#include "abi/Settings.h"

#include <fcntl.h>

namespace instr::rt {

bool CountsCycles;

void chooseClock(bool ForceMonotonic) {
  char Buffer[128];
  const std::string_view Sources =
      File(abi::ClockSourcesFile, O_RDONLY).read(Buffer, sizeof Buffer);
  CountsCycles = !ForceMonotonic &&
                 Sources.find(abi::CounterSource) != std::string_view::npos;
}

abi::ClockPair readClockPair() {
  if (!CountsCycles) {
    const uint64_t Now = readTicks();
    return {Now, Now};
  }
  // The narrowest of a few brackets, since any one may be interrupted.
  abi::ClockPair Best{};
  uint64_t Narrowest = UINT64_MAX;
  for (int Try = 0; Try < 3; ++Try) {
    const uint64_t Before = arch::readCycles();
    const uint64_t Nanoseconds = readNanoseconds(CLOCK_MONOTONIC);
    const uint64_t Width = arch::readCycles() - Before;
    if (Width < Narrowest) {
      Narrowest = Width;
      Best = {Before + Width / 2, Nanoseconds};
    }
  }
  return Best;
}

} // namespace instr::rt
