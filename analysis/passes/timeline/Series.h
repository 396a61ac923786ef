// A row's calls of one depth, or its phases, stored so that any stretch of time
// can be read quickly at any resolution.
//
// A series is a tree. Its leaves have the exact entries. Each node above has
// its children's entries, merged as in TimelineRow.h until they are as few as
// a leaf's. A reader goes down only as far as its resolution needs.
#ifndef INSTR_ANALYSIS_PASSES_TIMELINE_SERIES_H
#define INSTR_ANALYSIS_PASSES_TIMELINE_SERIES_H

#include "abi/Stream.h"
#include "analysis/base/Spool.h"
#include "analysis/passes/timeline/TimelineRow.h"

#include <optional>

namespace instr {

/// Holds the nodes' bytes, several to a block.
class NodeStore {
public:
  struct Place {
    uint32_t BlockNumber, Offset, Size;
  };
  Place put(std::span<const uint8_t> Bytes);
  /// Comes after the last `put`, and before any reading.
  void seal();

  /// Keeps the last block that it has read.
  class Reader {
  public:
    explicit Reader(const NodeStore &Of) : Of(Of) {}
    /// The bytes are valid until the next call.
    std::span<const uint8_t> read(const Place &At);

  private:
    const NodeStore &Of;
    uint32_t Loaded = None;
    std::vector<uint8_t> Bytes;
  };

private:
  std::vector<Block> Blocks;
  std::vector<uint8_t> Tail;
};

/// An entry is stored as varints: the gap before it, its length, and then what
/// `putRest` writes.
namespace stored {
inline constexpr size_t MostBytes = (2 + StateCount) * abi::MaxVarintSize + 2;

[[gnu::always_inline]] inline uint8_t *putRest(uint8_t *Out, const Slice &Of) {
  Out = abi::putVarint(Out, 2 * uint64_t{Of.Site} + (Of.Count > 1));
  if (Of.Count > 1) [[unlikely]]
    for (const uint64_t Number :
         {2 * Of.Count + Of.HasOtherSites, Of.Busy, Of.Longest})
      Out = abi::putVarint(Out, Number);
  return Out;
}
uint8_t *putRest(uint8_t *Out, const Phase &Of);

/// These append a node's entries; the first gap counts from `From`.
void decode(std::span<const uint8_t> Bytes, Time From, std::vector<Slice> &To);
void decode(std::span<const uint8_t> Bytes, Time From, std::vector<Phase> &To);
} // namespace stored

template <class Entry> class Series {
public:
  /// Entries come in order of time.
  [[gnu::always_inline]] void add(const Entry &New, NodeStore &Into) {
    if (Batched == Batch.size()) [[unlikely]]
      makeRoom(Into);
    Batch[Batched++] = New;
  }

  /// Comes after the last entry, and gives the tree one root. It may be
  /// repeated.
  void seal(NodeStore &Into) {
    if (Merging.empty())
      return;
    endBatch(Into);
    if (Leaf.Count)
      endLeaf(Into);
    for (size_t Tier = 0; Tiers[Tier].size() > 1; ++Tier)
      if (Tier + 1 == Tiers.size() ||
          Fanout * Tiers[Tier + 1].size() < Tiers[Tier].size())
        endParent(Tier, Into);
    while (!Tiers.empty() && Tiers.back().empty())
      Tiers.pop_back();
    Leaf = {};
    Batch = std::vector<Entry>();
    Merging = std::vector<Levels<Entry>>();
  }

  bool empty() const { return Tiers.empty(); }

  /// Gives the entries that reach into the stretch, in order. None is merged
  /// at a coarser grain than `Grain`. Of calls, it also gives the one before
  /// and the one after, for the reader's keys to step to.
  template <class Visitor>
  void forEach(Time From, Time To, Time Grain, NodeStore::Reader &In,
               Visitor &&Visit) const {
    constexpr size_t Beyond = std::is_same_v<Entry, Slice>;
    std::vector<Entry> Entries;
    std::optional<Entry> Before;
    // By tier and position; the next is last.
    std::vector<std::pair<size_t, size_t>> Due;
    if (!empty())
      Due.emplace_back(Tiers.size() - 1, 0);
    while (!Due.empty()) {
      const auto [Tier, At] = Due.back();
      Due.pop_back();
      const Node &N = Tiers[Tier][At];
      if (At + Beyond < Tiers[Tier].size() &&
          Tiers[Tier][At + Beyond].To < From)
        continue;
      if (N.Grain > Grain) {
        for (size_t Child = std::min(Fanout * (At + 1), Tiers[Tier - 1].size());
             Child-- > Fanout * At;)
          Due.emplace_back(Tier - 1, Child);
        continue;
      }
      Entries.clear();
      stored::decode(In.read(N.Bytes), N.From, Entries);
      for (const Entry &Each : Entries) {
        if (Each.To < From) {
          if (Beyond)
            Before = Each;
          continue;
        }
        if (Before)
          Visit(*Before);
        Before.reset();
        if (Beyond || Each.From <= To)
          Visit(Each);
        if (Each.From > To)
          return;
      }
    }
    if (Before)
      Visit(*Before);
  }

private:
  static constexpr size_t NodeEntries = 512, Fanout = 16, BatchEntries = 64;
  static_assert(NodeEntries * stored::MostBytes <= Block::Capacity);

  struct Node {
    /// The grain is the coarsest of its entries', and 0 in a leaf.
    Time From, To, Grain;
    NodeStore::Place Bytes;
  };

  class NodeWriter {
  public:
    void add(std::span<const Entry> All) {
      if (All.empty())
        return;
      Bytes.resize(
          std::max(Bytes.size(), Used + All.size() * stored::MostBytes));
      if (!Count)
        From = To = All[0].From;
      uint8_t *Out = &Bytes[Used];
      Time Last = To;
      for (const Entry &Each : All) {
        Out = abi::putVarint(Out, Each.From - Last);
        Last = Each.To;
        Out = stored::putRest(abi::putVarint(Out, Last - Each.From), Each);
      }
      Count += All.size();
      Used = Out - Bytes.data();
      To = Last;
    }
    Node finish(Time Grain, NodeStore &Into) {
      Count = 0;
      return {From, To, Grain,
              Into.put({Bytes.data(), std::exchange(Used, 0)})};
    }
    size_t Count = 0;

  private:
    std::vector<uint8_t> Bytes;
    size_t Used = 0;
    Time From = 0, To = 0;
  };

  /// A series with few entries keeps a small batch.
  [[gnu::noinline]] void makeRoom(NodeStore &Into) {
    if (Batch.size() < BatchEntries)
      Batch.resize(std::max<size_t>(2 * Batch.size(), 1), Entry{});
    else
      endBatch(Into);
  }

  void endBatch(NodeStore &Into) {
    const std::span<const Entry> All(Batch.data(), std::exchange(Batched, 0));
    Leaf.add(All);
    Merging[0].addAll(0, All);
    if (Leaf.Count == NodeEntries)
      endLeaf(Into);
  }

  void endLeaf(NodeStore &Into) {
    Tiers[0].push_back(Leaf.finish(0, Into));
    for (size_t Tier = 0; Tiers[Tier].size() % Fanout == 0; ++Tier)
      endParent(Tier, Into);
  }

  /// Stores the parent of the tier's newest nodes.
  void endParent(size_t Tier, NodeStore &Into) {
    if (Tier + 1 == Tiers.size()) {
      Tiers.emplace_back();
      Merging.emplace_back(NodeEntries);
    }
    // The next node is likely to need much the same grain.
    const Levels<Entry> Merged = std::exchange(
        Merging[Tier], Levels<Entry>(NodeEntries, Merging[Tier].grain() / 2));
    Time Grain = Merged.grain();
    for (size_t Child = Fanout * Tiers[Tier + 1].size();
         Child < Tiers[Tier].size(); ++Child)
      Grain = std::max(Grain, Tiers[Tier][Child].Grain);
    NodeWriter Parent;
    Parent.add(Merged.Lists[0]);
    Merging[Tier + 1].addAll(0, Merged.Lists[0]);
    Tiers[Tier + 1].push_back(Parent.finish(Grain, Into));
  }

  /// Entries wait here, since tight loops store and merge them much faster.
  std::vector<Entry> Batch;
  size_t Batched = 0;
  NodeWriter Leaf;
  /// By tier, leaves first: the nodes; and the entries of those that have no
  /// parent yet.
  std::vector<std::vector<Node>> Tiers = std::vector<std::vector<Node>>(1);
  std::vector<Levels<Entry>> Merging{Levels<Entry>(NodeEntries)};
};

} // namespace instr

#endif
