// Lists that may outgrow memory. All share a fixed amount of it, and one
// temporary file for the rest.
#ifndef INSTR_ANALYSIS_BASE_SPOOL_H
#define INSTR_ANALYSIS_BASE_SPOOL_H

#include <algorithm>
#include <cassert>
#include <cstdint>
#include <cstring>
#include <memory>
#include <string>
#include <string_view>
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
  void read(void *Into) const { read(Into, 0, Size); }
  void read(void *Into, size_t From, size_t Count) const;

private:
  std::unique_ptr<char[]> Memory;
  uint64_t Offset = 0;
  size_t Size;
};

/// Output that waits for its turn to be written.
class ByteSpool {
public:
  void push(std::string_view Bytes) {
    for (; !Bytes.empty(); Bytes.remove_prefix(Blocks.back().size()))
      Blocks.emplace_back(Bytes.data(),
                          std::min(Bytes.size(), Block::Capacity));
  }
  /// Gives its bytes, piece by piece, and is then empty.
  template <class Taker> void drain(Taker &&Take) {
    std::string Bytes;
    for (const Block &Each : std::exchange(Blocks, std::vector<Block>())) {
      Bytes.resize(Each.size());
      Each.read(Bytes.data());
      Take(Bytes);
    }
  }

  std::vector<Block> Blocks;
};

/// Neighbours in a list are much alike. So a group of them is stored by columns
/// of 64-bit words, each as the differences between its neighbours, in the
/// fewest bytes that hold them all. Both functions return where the group ends.
namespace packing {
inline constexpr size_t GroupSize = 64;
constexpr size_t mostBytes(size_t Count, size_t ItemSize) {
  return 1 + ItemSize / 8 + Count * ItemSize;
}
char *pack(const void *Items, size_t Count, size_t ItemSize, char *Out);
inline size_t countAt(const char *In) { return *In; }
const char *unpack(const char *In, size_t ItemSize, void *Items);
} // namespace packing

/// A list of plain structs, to be read in order once it is sealed.
template <class T> class Spool {
  static_assert(std::is_trivially_copyable_v<T> && sizeof(T) % 8 == 0 &&
                packing::mostBytes(packing::GroupSize, sizeof(T)) <
                    Block::Capacity);

public:
  [[gnu::always_inline]] void push(const T &Item) {
    if (Used == Group.size()) [[unlikely]]
      makeRoom();
    Group[Used++] = Item;
  }
  /// Puts the newest items aside too. More may follow.
  std::vector<Block> &seal() {
    endGroup();
    endBlock();
    Group = std::vector<T>();
    Tail = std::vector<char>();
    return Blocks;
  }
  bool empty() const { return Blocks.empty() && Group.empty(); }

  class Reader {
  public:
    /// It reads that many bytes at a time: few, if many readers are open at
    /// once.
    explicit Reader(const Spool &Of, size_t Step = Block::Capacity)
        : Blocks(&Of.Blocks), Step(std::max(Step, GroupBytes)) {
      assert(Of.Group.empty() && "a spool must be sealed before it is read");
      nextGroup();
    }
    Reader(Reader &&) noexcept = default;

    /// Null at the end.
    const T *peek() const { return Item; }
    void pop() {
      if (++Item == Group.data() + Group.size()) [[unlikely]]
        nextGroup();
    }

  private:
    static constexpr size_t GroupBytes =
        packing::mostBytes(packing::GroupSize, sizeof(T));

    [[gnu::noinline]] void nextGroup() {
      Item = nullptr;
      if (Next < Blocks->size() && Start + At == (*Blocks)[Next].size()) {
        ++Next;
        Start = At = 0;
        Bytes.clear();
      }
      if (Next == Blocks->size())
        return;
      if (const Block &From = (*Blocks)[Next];
          Bytes.size() - At < GroupBytes &&
          Start + Bytes.size() < From.size()) {
        Start += std::exchange(At, 0);
        Bytes.resize(std::min(Step, From.size() - Start));
        From.read(Bytes.data(), Start, Bytes.size());
      }
      Group.resize(packing::countAt(&Bytes[At]));
      At = packing::unpack(&Bytes[At], sizeof(T), Group.data()) - Bytes.data();
      Item = Group.data();
    }

    const std::vector<Block> *Blocks;
    size_t Step;
    /// Of the block `Next`, from its byte `Start`. Those before `At` are used.
    std::vector<char> Bytes;
    size_t Next = 0, Start = 0, At = 0;
    std::vector<T> Group;
    const T *Item = nullptr;
  };

  template <class Visitor> void forEach(Visitor &&Visit) const {
    for (Reader In(*this); In.peek(); In.pop())
      Visit(*In.peek());
  }

private:
  /// The group starts small, since a trace may have many short lists.
  [[gnu::noinline]] void makeRoom() {
    if (Used == packing::GroupSize)
      endGroup();
    else
      Group.resize(std::max<size_t>(2 * Used, 4));
  }
  void endGroup() {
    if (!Used)
      return;
    const size_t Room = packing::mostBytes(Used, sizeof(T));
    if (Packed + Room > Block::Capacity)
      endBlock();
    Tail.resize(std::max(Tail.size(), Packed + Room));
    Packed = packing::pack(Group.data(), std::exchange(Used, 0), sizeof(T),
                           &Tail[Packed]) -
             Tail.data();
  }
  void endBlock() {
    if (Packed)
      Blocks.emplace_back(Tail.data(), std::exchange(Packed, 0));
  }

  /// From the oldest items to the newest. Of the last two, `Packed` bytes and
  /// `Used` items count.
  std::vector<Block> Blocks;
  std::vector<char> Tail;
  std::vector<T> Group;
  size_t Packed = 0, Used = 0;
};

} // namespace instr

#endif
