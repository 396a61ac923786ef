#include "runtime/openmp/Constructs.h"

#include "runtime/core/ProcessFolder.h"

#include <utility>

namespace instr::rt::openmp {

using abi::EventKind;

namespace {

/// A team's id differs among open teams, and stays the same when a region is
/// repeated. So what members must read stays in their caches: a cache miss
/// would cost more than all their records.
uint64_t teamId(const Thread &Primary) {
  const uint64_t Sum = uint64_t{Primary.Index} + Primary.depth();
  return Sum * (Sum + 1) / 2 + Primary.depth() + 1;
}

/// Overhead control for chunks, which are no frames. If the thread's latest
/// chunks have come too quickly, this loop's are recorded no more.
void reviewChunks(Region &Loop) {
  constexpr uint64_t Run = 4096, ShortNanoseconds = 2000;
  ThreadState &Own = thisThread();
  if (Own.Chunks++ % Run || functionMode() == abi::FunctionMode::All)
    return;
  const uint64_t Now = readNanoseconds(CLOCK_MONOTONIC);
  if (Now - std::exchange(Own.ChunksSince, Now) < Run * ShortNanoseconds) {
    const Critical Guard;
    if (!std::exchange(Loop.IsOff, true))
      define(abi::SwitchedOffDef{Loop.Def.Id, abi::OffReason::FineChunks,
                                 readTicks()});
  }
}

} // namespace

Team fork(Site &From, uintptr_t Sp, uint32_t Requested) {
  const uint32_t Region = regionOf(From, From.Api->Role);
  if (!Region)
    return {};
  Recorder Out;
  if (!Out)
    return {};
  const Team T{teamId(InstrThread), Region};
  Out.dropFramesBelow(Sp + 1);
  Out.push(constructFrame(Out, Region, ForkFrame), EventKind::Fork,
           {Region, T.Id, Requested});
  return T;
}

void beginMember(const Team &T, uint32_t Number) {
  if (!T.Id)
    return;
  InstrCalls.TeamRegion = T.Region;
  InstrCalls.InKernel = regionAt(T.Region).IsOfKernel;
  if (Recorder Out; Out)
    Out.push(constructFrame(Out, T.Region, MemberFrame), EventKind::TeamBegin,
             {T.Region, T.Id, Number});
}

[[gnu::flatten]] void runMember(const Team &T, uint32_t Number, uint32_t Work,
                                void *Body, void *const *Words, size_t Count) {
  beginMember(T, Number);
  beginConstruct(WorkFrame, Work,
                 reinterpret_cast<uintptr_t>(__builtin_frame_address(0)));
  callProgram(Body, Words, Count);
  if (T.Id)
    endMember();
}

NumberQuery *numberQueryOf(Site &From) {
  if (!From.Cache)
    From.Cache = resolveFor(From.Owner, From.Api->Role == abi::Role::Teams
                                            ? "omp_get_team_num"
                                            : "omp_get_thread_num");
  return reinterpret_cast<NumberQuery *>(From.Cache.load());
}

void beginConstruct(FrameKind Kind, uint32_t Region, uintptr_t Sp,
                    Recorder::When Time) {
  if (!Region)
    return;
  if (Recorder Out(Time); Out) {
    Out.dropFramesBelow(Sp + 1);
    Out.push(constructFrame(Out, Region, Kind));
  }
}

bool endConstruct(FrameKind Kind, uintptr_t Sp) {
  const Frame *Top = InstrThread.Top;
  if (!Top || (Top->Kind != Kind && Top->Sp > Sp))
    return false;
  Recorder Out;
  if (!Out)
    return false;
  Out.dropFramesBelow(Sp + 1);
  if (Out.top().Kind != Kind)
    return false;
  Out.pop();
  return true;
}

void noteChunk(const Chunk &C) {
  const Frame *Top = InstrThread.Top;
  // The body of a combined construct may be a recorded function.
  if (InstrThread.depth() > 1 && Top->Kind != WorkFrame)
    --Top;
  if (!Top || Top->Kind != WorkFrame)
    return;
  Region &Loop = regionAt(Top->Region);
  if (Loop.IsOff)
    return;
  if (C.More)
    note(EventKind::Chunk,
         {abi::zigzag(C.From), abi::zigzag(C.To), C.IsUnsigned, C.More,
          C.Stride, abi::zigzag(C.End)});
  else
    note(EventKind::Chunk,
         {abi::zigzag(C.From), abi::zigzag(C.To), C.IsUnsigned});
  reviewChunks(Loop);
}

} // namespace instr::rt::openmp
