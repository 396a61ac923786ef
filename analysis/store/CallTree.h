// One process's call tree, built as its frames are entered.
#ifndef INSTR_ANALYSIS_STORE_CALLTREE_H
#define INSTR_ANALYSIS_STORE_CALLTREE_H

#include "analysis/replay/Visitor.h"

namespace instr {

/// A function that calls itself stays in its node. Other recursion is followed
/// up to a depth and a size; past those, a function that is on the path already
/// becomes a leaf, and its callees become that leaf's siblings. So the tree is
/// bounded, and every region's self and total time stay exact.
class CallTree {
public:
  struct Node {
    SiteRef Site = NoSite;
    uint32_t Parent = None, Depth = 0;
    /// See `CallPaths::Watcher`.
    bool IsWatched = true;
    uint64_t Calls = 0;
    Time Self = 0;
    /// CPU time sampled in it. Of its `Self`, `Lent` was sampled in functions
    /// below it that are not recorded, and is `Borrowed` by those.
    Time Cpu = 0, Lent = 0, Borrowed = 0;
    /// The best estimate of the time in it alone.
    Time own() const { return Self - std::min(Self, Lent) + Borrowed; }
  };
  /// Node 0 is the root; parents come before their children.
  std::vector<Node> Nodes{1};

  /// Moves a frame that has its parent's place to its own. It is charged to
  /// `Node`, and its callees hang from `Anchor`.
  void descend(Frame &F) {
    const uint64_t Key = uint64_t{F.Anchor} << 32 | F.Site;
    const Edge *Found = &slotFor(Key);
    if (Found->Key != Key) [[unlikely]]
      Found = &addEdge(Key, F);
    F.Node = Found->Node;
    F.Anchor = Found->Anchor;
  }

  /// Through functions that are not recorded, which get nodes of their own.
  void descendThrough(const std::vector<SiteRef> &Sites, Frame &F) {
    const SiteRef Own = F.Site;
    for (const SiteRef SiteId : Sites) {
      F.Site = SiteId;
      descend(F);
    }
    F.Site = Own;
  }

  /// A call of pthreads or on a file has its call stack, so it hangs from the
  /// function that really made it. This goes as far as that function.
  void descendToCaller(const Trace &T, const ThreadState &S, bool Inlined,
                       Frame &F);

private:
  std::vector<SiteRef> Callers;
  struct Edge {
    uint64_t Key = UINT64_MAX;
    uint32_t Node = 0, Anchor = 0;
  };
  Edge &slotFor(uint64_t Key) {
    for (size_t I = Key * 0x9e3779b97f4a7c15 >> 32;; ++I)
      if (Edge &E = Edges[I & Mask]; E.Key == Key || E.Key == UINT64_MAX)
        return E;
  }
  const Edge &addEdge(uint64_t Key, const Frame &F);

  std::vector<Edge> Edges{256};
  size_t Mask = 255, EdgeCount = 0;
};

} // namespace instr

#endif
