#include "runtime/openmp/Constructs.h"

namespace instr::rt::openmp {

using abi::EventKind;

namespace {

constexpr FrameKind ForkFrame = frameKind(abi::Paradigm::OpenMP, 1);
constexpr FrameKind MemberFrame = frameKind(abi::Paradigm::OpenMP, 2);
constexpr FrameKind WorkFrame = frameKind(abi::Paradigm::OpenMP, 3);

std::atomic<uint64_t> NextTeam{1};

/// A construct may outlast the call that opens it, so it takes the address of
/// the frame that it is in, and is dropped only with that one. The trampoline
/// knows its own frames by their exact address.
Frame constructFrame(const Recorder &Out, uint32_t Region, FrameKind Kind) {
  return {Out.top().Sp - (Out.top().Kind == FrameKind::Guarded), Region, Kind};
}

void close(FrameKind Kind, EventKind Event) {
  if (Recorder Out; Out)
    Out.close([&](const Frame &F) { return F.Kind == Kind; }, Event);
}

} // namespace

Team fork(Site &From, uintptr_t Sp, uint32_t Requested) {
  const uint32_t Region = regionOf(From, abi::Role::Parallel);
  if (!Region)
    return {};
  Recorder Out;
  if (!Out)
    return {};
  const Team T{NextTeam.fetch_add(1, std::memory_order_relaxed), Region};
  Out.dropFramesBelow(Sp + 1);
  Out.push(constructFrame(Out, Region, ForkFrame), EventKind::Fork,
           {Region, T.Id, Requested});
  return T;
}

void join() { close(ForkFrame, EventKind::Join); }

void beginMember(const Team &T, uint32_t Number) {
  if (!T.Id)
    return;
  if (Recorder Out; Out)
    Out.push(constructFrame(Out, T.Region, MemberFrame), EventKind::TeamBegin,
             {T.Region, T.Id, Number});
}

void endMember() { close(MemberFrame, EventKind::TeamEnd); }

void runMember(const Team &T, uint32_t Number, uint32_t Work, void *Body,
               void *const *Words, size_t Count) {
  beginMember(T, Number);
  beginWork(Work, reinterpret_cast<uintptr_t>(__builtin_frame_address(0)));
  const void *Outer = InstrCalls.Callback;
  InstrCalls.Callback = Body;
  instrCallWithWords(Body, Words, Count);
  InstrCalls.Callback = Outer;
  if (T.Id)
    endMember();
}

void beginWork(uint32_t Region, uintptr_t Sp) {
  if (!Region)
    return;
  if (Recorder Out; Out) {
    Out.dropFramesBelow(Sp + 1);
    Out.push(constructFrame(Out, Region, WorkFrame));
  }
}

void endWork(uintptr_t Sp) {
  const Frame *Top = InstrThread.Top;
  if (!Top || (Top->Kind != WorkFrame && Top->Sp > Sp))
    return;
  if (Recorder Out; Out) {
    Out.dropFramesBelow(Sp + 1);
    if (Out.top().Kind == WorkFrame)
      Out.pop();
  }
}

} // namespace instr::rt::openmp
