#include "analysis/replay/EventCursor.h"

#include "analysis/model/Progress.h"

#include <algorithm>
#include <utility>

namespace instr {

using abi::EventKind;

bool EventCursor::stop(std::string_view Reason) {
  if (!Stopped)
    Fault = Blocks->fault().empty() ? Reason : Blocks->fault();
  Stopped = true;
  Next = End = nullptr;
  return false;
}

bool EventCursor::nextBlock() {
  while (!Stopped && Next == End) {
    const std::optional<EventBlock> New = Blocks->nextBlock();
    if (!New)
      return stop("");
    if (New->BaseTicks.value_or(Ticks) < Ticks)
      return stop("is damaged: its time runs backwards");
    ReadingProgress.Read += New->Records.size();
    Ticks = New->BaseTicks.value_or(Ticks);
    Floor = New->IsPastTotals ? P.PastTotalsTicks : Floor;
    Next = New->Records.data();
    End = Next + New->Records.size();
  }
  return !Stopped;
}

/// Whether what the field refers to is defined. The fields before it are sound.
template <abi::FieldType Type>
[[gnu::always_inline]] inline bool
EventCursor::isSound(unsigned Position) const {
  using abi::CommKind;
  using Is = abi::FieldType;
  const uint64_t Value = Current[Position];
  const auto IsA = [&](CommKind Shape) {
    return Value && Value < P.Comms.size() &&
           T.Comms[P.Comms[Value].Comm].Shape == Shape;
  };
  const auto IsPeer = [&](uint64_t Peer) __attribute__((always_inline)) {
    return !Peer || Peer < T.peersOf(P, Current[Position - 1]).size();
  };
  switch (Type) {
  case Is::Region:
    return isRegion(Value);
  case Is::OptionalRegion:
    return !Value || isRegion(Value);
  case Is::Construct:
    return P.UsesOpenMP && isRegion(Value);
  case Is::ParallelRegion:
    return P.UsesOpenMP && isRegion(Value) &&
           T.Sites[P.Sites[Value]].EndBarrier != NoSite;
  case Is::Location:
    return Value < P.Points.size();
  case Is::Object:
    return Value < P.Objects.size();
  case Is::Path:
    return Value && Value < P.Paths.size();
  case Is::FileOperation:
    return Value < std::size(abi::FileOperationNames);
  case Is::Comm:
    return Value && Value < P.Comms.size();
  case Is::OptionalComm:
    return Value < P.Comms.size();
  case Is::Window:
    return IsA(CommKind::Window);
  case Is::File:
    return IsA(CommKind::File);
  case Is::WindowOrFile:
    return IsA(CommKind::Window) || IsA(CommKind::File);
  case Is::Group:
    return !Value || IsA(CommKind::Group);
  case Is::Peer:
    return IsPeer(Value);
  case Is::MaybePeer:
    return !Value || IsPeer(Value - 1);
  default:
    return true;
  }
}

bool EventCursor::checkReferences() {
  namespace event = abi::event;
  bool IsSound = true;
  abi::forEachField(
      Current.Kind, [&](auto Type, const char *,
                        unsigned Position) __attribute__((always_inline)) {
        IsSound = IsSound && isSound<Type()>(Position);
        // Visitors get the task's id itself.
        if (Type() == abi::FieldType::TaskDelta && Position < Current.Count)
          Current.Fields[Position] = LastTask +=
              abi::unzigzag(Current.Fields[Position]);
      });
  if (Current.Kind == EventKind::SetTask) {
    LastTask = Current.as<event::SetTask>().Task;
  } else if (Current.Kind == EventKind::Sample) {
    auto Sample = Current.as<event::Sample>();
    Sample.TicksAfter -= std::min(Sample.TicksAfter, ticks() - Ticks);
    Sample.InFaults = std::min(Sample.InFaults, Sample.Microseconds);
    Sample.copyTo(Current);
  } else if (Current.Kind == EventKind::FileCalls) {
    IsSound &= Current.as<event::FileCalls>().Calls > 0;
  } else if (Current.Kind == EventKind::Stack) {
    for (unsigned I = 1; I < Current.Count; ++I)
      IsSound &= isSound<abi::FieldType::Location>(I);
  }
  return IsSound ||
         stop(abi::eventInfo(Current.Kind).Effect == abi::StackEffect::Push ||
                      Current.Kind == EventKind::TaskCreate
                  ? "has events of a region that is not defined"
                  : "has events of a communicator, rank or name that is not "
                    "defined");
}

} // namespace instr
