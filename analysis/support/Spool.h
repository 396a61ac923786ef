// A list that may outgrow memory. All lists share a fixed amount of it, and one
// temporary file for the rest.
#ifndef INSTR_ANALYSIS_SUPPORT_SPOOL_H
#define INSTR_ANALYSIS_SUPPORT_SPOOL_H

#include <algorithm>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace instr {

/// Bytes that are put aside.
class Block {
public:
  static constexpr size_t Capacity = 64 << 10;
  /// How many bytes of all blocks stay in memory.
  static size_t Budget;

  /// Throws an `Error` if there is no room on the disk either.
  Block(const void *Data, size_t Size);
  Block(Block &&Other) noexcept
      : Memory(std::move(Other.Memory)), Offset(Other.Offset),
        Size(std::exchange(Other.Size, 0)) {}
  Block &operator=(Block &&) = delete;
  ~Block();

  size_t size() const { return Size; }
  void read(void *Into) const;

private:
  std::unique_ptr<char[]> Memory;
  uint64_t Offset = 0;
  size_t Size;
};

template <class T> class Spool {
public:
  static_assert(std::is_trivially_copyable_v<T>);

  void push(const T &Item) {
    Tail.push_back(Item);
    if (Tail.size() == Block::Capacity / sizeof(T)) {
      Blocks.emplace_back(Tail.data(), Tail.size() * sizeof(T));
      Tail.clear();
    }
  }
  void pushAll(std::span<const T> Items) {
    for (seal(); !Items.empty();
         Items = Items.subspan(Blocks.back().size() / sizeof(T)))
      Blocks.emplace_back(Items.data(),
                          std::min(Items.size(), Block::Capacity / sizeof(T)) *
                              sizeof(T));
  }
  /// Puts the newest items aside too.
  std::vector<Block> &seal() {
    if (!Tail.empty())
      Blocks.emplace_back(Tail.data(), Tail.size() * sizeof(T));
    Tail = std::vector<T>();
    return Blocks;
  }
  void append(Spool &&More) {
    std::ranges::move(More.seal(), std::back_inserter(seal()));
    More.Blocks.clear();
  }
  bool empty() const { return Blocks.empty() && Tail.empty(); }

  class Reader {
  public:
    explicit Reader(const Spool &Of) : Of(&Of) { fill(); }
    /// Null at the end.
    const T *peek() const { return At < Items.size() ? &Items[At] : nullptr; }
    void pop() {
      if (++At == Items.size())
        fill();
    }

  private:
    void fill() {
      At = 0;
      if (Next < Of->Blocks.size()) {
        Items.resize(Of->Blocks[Next].size() / sizeof(T));
        Of->Blocks[Next].read(Items.data());
      } else {
        Items = Next == Of->Blocks.size() ? Of->Tail : std::vector<T>();
      }
      ++Next;
    }

    const Spool *Of;
    std::vector<T> Items;
    size_t At = 0, Next = 0;
  };

  /// Gives its bytes, piece by piece, and is then empty.
  void drain(auto &&Take) {
    std::string Bytes;
    for (const Block &Each : std::exchange(seal(), std::vector<Block>())) {
      Bytes.resize(Each.size());
      Each.read(Bytes.data());
      Take(Bytes);
    }
  }
  void forEach(auto &&Visit) const {
    for (Reader In(*this); In.peek(); In.pop())
      Visit(*In.peek());
  }

private:
  std::vector<Block> Blocks;
  std::vector<T> Tail;
};

} // namespace instr

#endif
