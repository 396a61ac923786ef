#include "runtime/mpi/RequestTable.h"

#include "runtime/core/System.h"

#include <algorithm>

namespace instr::rt::mpi {

bool RequestTable::grow() {
  Node *Old = Nodes;
  const uint32_t OldSize = Size, NewSize = Size ? 2 * Size : 256;
  auto *New = static_cast<Node *>(mapMemory(bytesFor(NewSize)));
  if (!New)
    return false;
  Nodes = New;
  Size = NewSize;
  const uint32_t FirstFree = std::max(OldSize, 1U);
  if (Old) {
    std::copy_n(Old, OldSize, Nodes);
    std::sort(Nodes + 1, Nodes + OldSize, [](const Node &A, const Node &B) {
      return A.What.Id < B.What.Id;
    });
  }
  for (uint32_t I = 1; I < FirstFree; ++I)
    link(I);
  for (uint32_t I = Size - 1; I >= FirstFree; --I) {
    Nodes[I].Next = Free;
    Free = I;
  }
  unmapMemory(Old, bytesFor(OldSize));
  return true;
}

} // namespace instr::rt::mpi
