// Lists give back what they were given, in memory and on disk.
#include "analysis/base/Sorter.h"

#include <gtest/gtest.h>
#include <random>

namespace instr {

namespace {

struct Item {
  uint64_t Key, Other;
  uint64_t key() const { return Key; }
  auto operator<=>(const Item &) const = default;
};

template <class Reader> std::vector<Item> readAll(Reader &&In) {
  std::vector<Item> Items;
  for (; In.peek(); In.pop())
    Items.push_back(*In.peek());
  return Items;
}

TEST(Spool, KeepsStepsOfEveryWidthAndSign) {
  const size_t Budget = std::exchange(Block::Budget, Block::Capacity);
  std::vector<Item> Given;
  Spool<Item> List;
  Item Next{};
  for (unsigned Bit = 0; Bit < 64; ++Bit)
    for (const uint64_t Step : {(1UL << Bit) - 1, 1UL << Bit, (1UL << Bit) + 1})
      for (size_t I = 0; I < 2 * packing::GroupSize + 1; ++I) {
        Next = {Next.Key + Step, Next.Other - Step};
        List.push(Given.emplace_back(Next));
      }
  EXPECT_GT(List.seal().size(), 2);
  for (const size_t Step : {size_t{0}, size_t{4096}, Block::Capacity})
    EXPECT_EQ(readAll(Spool<Item>::Reader(List, Step)), Given) << Step;
  Block::Budget = Budget;
}

TEST(Sorter, OrdersWovenSequences) {
  std::mt19937_64 Random(1);
  for (const auto [Sequences, Count] :
       {std::pair{1, 0}, {1, 1}, {2, 3}, {7, 1000}, {999, 1000}, {3, 140000}}) {
    std::vector<Item> Given;
    Sorter<Item> Sorted;
    for (uint64_t I = 0; I < static_cast<uint64_t>(Count); ++I)
      Sorted.push(Given.emplace_back(Random() % Sequences * 100000 + I, I));
    Sorted.finish();
    std::vector<Item> Found = readAll(Sorted.read());
    EXPECT_TRUE(std::ranges::is_sorted(Found, {}, &Item::Key));
    std::ranges::sort(Given);
    std::ranges::sort(Found);
    EXPECT_EQ(Found, Given);
  }
}

} // namespace

} // namespace instr
