#include "analysis/store/CallTree.h"

#include "abi/Roles.h"
#include "analysis/replay/Callers.h"

namespace instr {

void CallTree::descendToCaller(const Trace &T, const ThreadState &S,
                               bool Inlined, Frame &F) {
  // What MPI does inside its library is its call's.
  const bool IsOfFiles = T.regionOf(F.Site).Paradigm == abi::Paradigm::Files;
  if (IsOfFiles && S.Stack.back().Site != NoSite &&
      T.regionOf(S.Stack.back().Site).Paradigm == abi::Paradigm::Mpi)
    return;
  unrecordedCalls(T, S, S.Stack.size(), Inlined,
                  IsOfFiles ? Skipped::Runtimes : Skipped::System, Callers);
  descendThrough(Callers, F);
}

const CallTree::Edge &CallTree::addEdge(uint64_t Key, const Frame &F) {
  if (2 * ++EdgeCount > Edges.size()) {
    std::vector<Edge> Old(2 * Edges.size());
    std::swap(Old, Edges);
    Mask = Edges.size() - 1;
    for (const Edge &E : Old)
      if (E.Key != UINT64_MAX)
        slotFor(E.Key) = E;
  }
  if (Nodes[F.Anchor].Site == F.Site)
    return slotFor(Key) = {Key, F.Anchor, F.Anchor};

  const auto New = static_cast<uint32_t>(Nodes.size());
  const uint32_t Depth = Nodes[F.Anchor].Depth + 1;
  bool IsLeaf = false;
  if (Depth > abi::DeepestRecursion || New > abi::LargestTree)
    for (uint32_t Up = F.Anchor; Up && !IsLeaf; Up = Nodes[Up].Parent)
      IsLeaf = Nodes[Up].Site == F.Site;
  Nodes.push_back({F.Site, F.Anchor, Depth});
  return slotFor(Key) = {Key, New, IsLeaf ? F.Anchor : New};
}

} // namespace instr
