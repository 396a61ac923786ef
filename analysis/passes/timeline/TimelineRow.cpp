#include "analysis/passes/timeline/TimelineRow.h"

#include <fmt/core.h>

namespace instr {

State stateOf(const Region &R) {
  static_assert(CategoryCount <= static_cast<size_t>(State::Sleep));
  const Category Is = categoryOf(R);
  if (Is == Category::Locks && R.Role == abi::Role::Sleep)
    return State::Sleep;
  if (Is == Category::Locks && R.joinsThread())
    return State::Join;
  return R.Role == abi::Role::Kernel ? State::Device : static_cast<State>(Is);
}

void Phase::absorb(const Phase &Next) {
  To = Next.To;
  for (size_t I = 0; I < StateCount; ++I)
    Spent[I] += Next.Spent[I];
}

unsigned Phase::statesPresent() const {
  unsigned Present = 0;
  for (size_t I = 0; I < StateCount; ++I)
    Present |= unsigned{Spent[I] > 0} << I;
  return Present;
}

TimelineRow emptyRow(const Process &P, uint32_t Number) {
  TimelineRow New;
  New.Rank = P.Rank;
  New.Thread = Number;
  if (Number < P.Threads.size()) {
    New.Label = fmt::format("thread {}", Number);
    New.Name = P.Threads[Number].Name;
  } else {
    const DeviceStream &Stream = P.Devices.Streams[Number - P.Threads.size()];
    New.Label = fmt::format("GPU {} stream {}", Stream.Device, Stream.Id);
  }
  return New;
}

bool selectsRow(const Selection &Only, const Process &P, uint32_t Number) {
  return Number < P.Threads.size() ? Only.Threads.contains(Number)
                                   : Only.Threads.Ranges.empty();
}

bool hasSeveralRows(const Trace &T) {
  return T.Processes.size() > 1 ||
         (!T.Processes.empty() && T.Processes[0].locationCount() > 1);
}

} // namespace instr
