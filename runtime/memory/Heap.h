// Samples allocations by their bytes, and keeps totals by call stack.
//
// Each thread counts down the bytes that it allocates. The block that takes the
// count below 0 is a sample, and stands for the bytes since the sample before.
// It is kept in a table until it is freed. A large block stands for itself.
#ifndef INSTR_RUNTIME_MEMORY_HEAP_H
#define INSTR_RUNTIME_MEMORY_HEAP_H

#include <atomic>
#include <cstddef>
#include <cstdint>

namespace instr::rt {

[[gnu::visibility("hidden")]] extern constinit thread_local size_t BytesToSample
    __attribute__((tls_model("initial-exec")));

/// Counts the thread's calls of `sampleBlock`.
[[gnu::visibility("hidden")]] extern constinit thread_local size_t SamplesTaken
    __attribute__((tls_model("initial-exec")));

/// If this returns true, call `sampleBlock` with what the allocator gives.
[[gnu::always_inline]] inline bool isDueForSample(size_t Size) {
  return __builtin_expect(
      __builtin_sub_overflow(BytesToSample, Size, &BytesToSample), false);
}
/// The block is null if the allocation has failed.
void sampleBlock(void *Block, size_t Size);

/// The first sampled block of each chain of the table, or 0. Blocks within 256
/// bytes share a chain, so that `free` touches few of the table's cache lines.
[[gnu::visibility("hidden")]] extern std::atomic<uint32_t> BlockChains[1 << 16];
[[gnu::always_inline]] inline std::atomic<uint32_t> &
chainOf(const void *Block) {
  return BlockChains[static_cast<uint16_t>(reinterpret_cast<uintptr_t>(Block) >>
                                           8)];
}
[[gnu::always_inline]] inline bool mayBeSampled(const void *Block) {
  return __builtin_expect(chainOf(Block).load(std::memory_order_relaxed), 0);
}
/// To be called before the block is freed.
void forgetBlock(const void *Block);

void prepareHeap();
/// Writes the totals that have changed. Unless it `IsFinal`, that happens ever
/// more rarely.
void writeHeapSites(bool IsFinal);

} // namespace instr::rt

#endif
