// A parallel radix sort with oneTBB. Each task adds its keys to the shared
// buckets under one lock, which `instr report locks` finds.
//
//   instr-c++ -O2 radix.cpp -ltbb -o radix && instr run -- ./radix
#include <algorithm>
#include <array>
#include <cstdio>
#include <mutex>
#include <numeric>
#include <random>
#include <tbb/parallel_for.h>
#include <vector>

using Keys = std::vector<uint32_t>;
using Range = tbb::blocked_range<size_t>;

static std::array<Keys, 256> Buckets;
static std::mutex BucketsLock;

static void scatter(const Keys &All, const Range &Part) {
  const std::lock_guard<std::mutex> Guard(BucketsLock);
  for (size_t I = Part.begin(); I != Part.end(); ++I)
    Buckets[All[I] >> 24].push_back(All[I]);
}

/// By the three lower bytes, least significant first.
static void sortBucket(Keys &Bucket) {
  Keys Other(Bucket.size());
  for (int Shift = 0; Shift < 24; Shift += 8) {
    std::array<size_t, 257> Starts{};
    for (const uint32_t Key : Bucket)
      ++Starts[(Key >> Shift & 255) + 1];
    std::partial_sum(Starts.begin(), Starts.end(), Starts.begin());
    for (const uint32_t Key : Bucket)
      Other[Starts[Key >> Shift & 255]++] = Key;
    Bucket.swap(Other);
  }
}

int main() {
  Keys All(40000000);
  std::generate(All.begin(), All.end(), std::minstd_rand());
  tbb::parallel_for(Range(0, All.size(), 100000),
                    [&](const Range &Part) { scatter(All, Part); });
  tbb::parallel_for(size_t{0}, Buckets.size(),
                    [](size_t I) { sortBucket(Buckets[I]); });
  const bool IsSorted =
      std::all_of(Buckets.begin(), Buckets.end(), [](const Keys &Each) {
        return std::is_sorted(Each.begin(), Each.end());
      });
  puts(IsSorted ? "sorted" : "not sorted");
  return IsSorted ? 0 : 1;
}
