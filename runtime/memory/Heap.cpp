#include "runtime/memory/Heap.h"

#include "abi/Settings.h"
#include "runtime/core/AddressMap.h"
#include "runtime/core/ProcessFolder.h"
#include "runtime/core/Regions.h"
#include "runtime/sampling/StackPrint.h"

#include <new>

namespace instr::rt {

constinit thread_local size_t BytesToSample;
constinit thread_local size_t SamplesTaken;
std::atomic<uint32_t> BlockChains[1 << 16];

namespace {

/// A call stack that allocates.
struct HeapSite {
  std::atomic<HeapSite *> Next;
  uint64_t Bytes, Blocks, Live;
  /// Until it first changes after a peak, `Live` is what it had at that peak.
  /// Then that is saved here, with the number of the peak.
  uint64_t SavedLive, SavedAtPeak;
  /// What the trace has of it; the id is 0 before that.
  uint32_t Id;
  uint64_t WrittenBytes, WrittenAtPeak;
  StackPrint Print;
};

struct SampledBlock {
  std::atomic<const void *> Address;
  std::atomic<uint32_t> Next;
  HeapSite *Site;
  uint64_t Weight;
};

/// The mean bytes between samples. That doubles with each `BlocksPerDoubling`
/// sampled blocks that are live, so the table never fills.
constexpr uint64_t FirstInterval = 256 << 10;
constexpr uint32_t BlocksPerDoubling = 4096, MostBlocks = 1 << 16;
/// Further call stacks are not told apart.
constexpr uint32_t MostHeapSites = 16384;
/// Less than this is no reason to put a process into the trace, nor to write
/// its totals before they are due.
constexpr uint64_t NotableBytes = 32 << 20;

bool SamplesHeap;

constinit struct HeapState {
  /// A lock, which is held while this is odd. It is never waited for under a
  /// `Critical`, since a signal handler may take that while this is held.
  std::atomic<uint64_t> Changes;
  /// Block 0 is not used.
  uint32_t UsedBlocks, FreeBlock, LiveBlocks;
  uint64_t Live, Peak, PeakCount;

  // These change under a `Critical`.
  HeapSite *FirstSite, *LastSite;
  uint32_t SiteCount, DefinedCount;
  uint64_t WrittenPeak, NextWriting;
} Heap{};
constinit SampledBlock SampledBlocks[MostBlocks]{};
AddressMap<HeapSite> SitesByStack;

constinit thread_local struct {
  /// The bytes that the next sample stands for.
  uint64_t Interval, Random;
  /// The last stacks that were sampled, and where each lay.
  struct {
    HeapSite *Site;
    uintptr_t Sp;
  } Recent[4];
  uint8_t Replaced;
  /// A signal handler must not wait for the lock that its thread holds.
  bool IsBusy;
} Sampler{};

class HeapLock {
public:
  HeapLock() {
    Sampler.IsBusy = true;
    keepOrder();
    for (uint64_t Free = Heap.Changes & ~uint64_t{1};
         !Heap.Changes.compare_exchange_strong(Free, Free + 1);
         Free = Heap.Changes & ~uint64_t{1})
      sys(SYS_sched_yield);
  }
  ~HeapLock() {
    Heap.Changes.store(Heap.Changes.load(std::memory_order_relaxed) + 1,
                       std::memory_order_release);
    keepOrder();
    Sampler.IsBusy = false;
  }
};

/// What the runtime itself allocates is never sampled.
bool mayChangeHeap() {
  return SamplesHeap && !Sampler.IsBusy && InstrThread.State != Inside &&
         isRecording();
}

uint64_t meanInterval() {
  return FirstInterval << Heap.LiveBlocks / BlocksPerDoubling;
}

/// From a half to one and a half of the mean. With one length, a loop could
/// hide some of its allocations between the samples.
uint64_t drawInterval() {
  Sampler.Random = Sampler.Random * 6364136223846793005 + 1442695040888963407;
  const uint64_t Mean = meanInterval();
  return Mean / 2 + ((Sampler.Random >> 24) & (Mean - 1));
}

/// The bytes that a block stands for, whose size `BytesToSample` has lost.
uint64_t weighBlock(size_t Size) {
  BytesToSample += Size;
  if (!Sampler.Interval) {
    // With a random phase, threads that allocate little get their share too.
    Sampler.Random = arch::readCycles();
    Sampler.Interval = drawInterval();
    BytesToSample = (Sampler.Random >> 8) % Sampler.Interval;
  }
  if (Size >= meanInterval() / 2 * 3)
    return Size;
  uint64_t Weight = 0;
  while (BytesToSample < Size) {
    Weight += Sampler.Interval;
    BytesToSample += Sampler.Interval = drawInterval();
  }
  BytesToSample -= Size;
  return Weight;
}

/// Null if memory has run out.
HeapSite *findHeapSite(StackPrint &Print) {
  uint64_t Key = Print.hash();
  if (HeapSite *Known = SitesByStack.find(Key))
    return Known;
  const Critical Guard;
  if (Heap.SiteCount >= MostHeapSites) {
    Print = {};
    Key = Print.hash();
  }
  if (void *Memory = SitesByStack.find(Key)
                         ? nullptr
                         : allocateForever(sizeof(HeapSite))) {
    auto *New = new (Memory) HeapSite{.Print = Print};
    if (Heap.LastSite)
      Heap.LastSite->Next = New;
    else
      Heap.FirstSite = New;
    Heap.LastSite = New;
    ++Heap.SiteCount;
    SitesByStack.insert(Key, New);
  }
  return SitesByStack.find(Key);
}

[[gnu::noinline]] HeapSite *unwindToHeapSite(uintptr_t Sp) {
  StackPrint Print;
  Print.take(Sp, /*TrustsPython=*/false);
  HeapSite *Found = findHeapSite(Print);
  // Frames with arrays of variable size may lie elsewhere than the first time.
  if (Found && Heap.SiteCount < MostHeapSites && Found->Print.liesLike(Print))
    Sampler.Recent[Sampler.Replaced++ % std::size(Sampler.Recent)] = {Found,
                                                                      Sp};
  return Found;
}

HeapSite *heapSiteAt(uintptr_t Sp) {
  for (const auto &[Site, Where] : Sampler.Recent)
    if (Where == Sp && Site->Print.matches(Sp))
      return Site;
  return unwindToHeapSite(Sp);
}

uint64_t bytesAtPeak(const HeapSite &Site) {
  return Site.SavedAtPeak == Heap.PeakCount ? Site.SavedLive : Site.Live;
}

/// These need the lock.
void changeLive(HeapSite &Site, uint64_t Change) {
  Site.SavedLive = bytesAtPeak(Site);
  Site.SavedAtPeak = Heap.PeakCount;
  Site.Live += Change;
  Heap.Live += Change;
  if (Heap.Live > Heap.Peak) {
    Heap.Peak = Heap.Live;
    ++Heap.PeakCount;
  }
}

void removeBlock(const void *Address) {
  constexpr auto Relaxed = std::memory_order_relaxed;
  std::atomic<uint32_t> *Link = &chainOf(Address);
  while (const uint32_t Index = Link->load(Relaxed)) {
    SampledBlock &Block = SampledBlocks[Index];
    if (Block.Address == Address) {
      Link->store(Block.Next, Relaxed);
      Block.Next.store(std::exchange(Heap.FreeBlock, Index), Relaxed);
      --Heap.LiveBlocks;
      return changeLive(*Block.Site, -Block.Weight);
    }
    Link = &Block.Next;
  }
}

void addBlock(const void *Address, HeapSite &Site, uint64_t Weight) {
  constexpr auto Relaxed = std::memory_order_relaxed;
  // It may have been freed in a way that we do not see.
  removeBlock(Address);
  if (!Heap.FreeBlock && Heap.UsedBlocks + 1 == MostBlocks)
    return;
  const uint32_t Index = Heap.FreeBlock ? Heap.FreeBlock : ++Heap.UsedBlocks;
  SampledBlock &New = SampledBlocks[Index];
  Heap.FreeBlock = Heap.FreeBlock ? New.Next.load(Relaxed) : 0;
  New.Address.store(Address, Relaxed);
  New.Next.store(chainOf(Address), Relaxed);
  New.Site = &Site;
  New.Weight = Weight;
  chainOf(Address).store(Index, Relaxed);
  ++Heap.LiveBlocks;
  changeLive(Site, Weight);
}

/// Most blocks only share a chain with a sampled one. Their threads must not
/// all take the lock.
bool isSurelyAbsent(const void *Address) {
  const uint64_t Before = Heap.Changes;
  for (uint32_t Index = chainOf(Address); Index;
       Index = SampledBlocks[Index].Next)
    if (SampledBlocks[Index].Address == Address || Heap.Changes != Before)
      return false;
  return Before % 2 == 0 && Heap.Changes == Before;
}

/// The child's totals begin at 0, as its times do.
void forgetHeapInChild() {
  const Critical Guard;
  for (uint32_t Index = 1; Index <= Heap.UsedBlocks; ++Index)
    chainOf(SampledBlocks[Index].Address) = 0;
  SitesByStack.eraseIf([](const HeapSite &) { return true; });
  new (&Heap) HeapState{};
  for (auto &Each : Sampler.Recent)
    Each = {};
}

} // namespace

void prepareHeap() {
  SamplesHeap = abi::readSettings().SampleMicroseconds;
  onFork(forgetHeapInChild);
}

void sampleBlock(void *Block, size_t Size) {
  ++SamplesTaken;
  const uint64_t Weight = weighBlock(Size);
  if (!Block || !Weight || !mayChangeHeap())
    return;
  HeapSite *Site =
      heapSiteAt(reinterpret_cast<uintptr_t>(__builtin_frame_address(0)));
  if (!Site)
    return;
  {
    const HeapLock Guard;
    Site->Bytes += Weight;
    Site->Blocks += (Weight + Size / 2) / std::max<size_t>(Size, 1);
    addBlock(Block, *Site, Weight);
  }
  // Now, since to touch this block may be what gets the process killed.
  if (Heap.Peak >
      std::max(NotableBytes, Heap.WrittenPeak + Heap.WrittenPeak / 50))
    writeHeapSites(/*IsFinal=*/true);
}

void forgetBlock(const void *Block) {
  if (isSurelyAbsent(Block) || !mayChangeHeap())
    return;
  const HeapLock Guard;
  removeBlock(Block);
}

/// It reads the totals without the lock, so one may lack a block that another
/// has.
void writeHeapSites(bool IsFinal) {
  const uint64_t Now = readNanoseconds(CLOCK_MONOTONIC);
  if (!Heap.FirstSite || (!IsFinal && Now < Heap.NextWriting))
    return;
  const Critical Guard;
  if (!openProcess())
    return;
  Heap.NextWriting = Now + (Now - startClock().Nanoseconds) / 4;
  Heap.WrittenPeak = Heap.Peak;
  for (HeapSite *Site = Heap.FirstSite; Site; Site = Site->Next) {
    uint32_t Stack[StackPrint::Deepest];
    abi::HeapSiteDef Def{
        Site->Id, {}, Site->Bytes, Site->Blocks, bytesAtPeak(*Site)};
    if (Def.Bytes == Site->WrittenBytes &&
        Def.BytesAtPeak == Site->WrittenAtPeak)
      continue;
    if (!Def.Id) {
      Def.Id = Site->Id = ++Heap.DefinedCount;
      Def.Stack = {Stack, Site->Print.locate(Stack)};
    }
    Site->WrittenBytes = Def.Bytes;
    Site->WrittenAtPeak = Def.BytesAtPeak;
    abi::putDefinition(Def, appendDefinition);
  }
  publishDefinitions();
}

} // namespace instr::rt
