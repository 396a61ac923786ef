#include "runtime/mpi/Requests.h"

#include "runtime/core/Losses.h"
#include "runtime/core/Process.h"

#include <algorithm>
#include <cerrno>

namespace instr::rt::mpi {

namespace {

/// Chained buckets over one array of nodes, so that any number of operations
/// with one handle costs the same per operation. Index 0 ends a chain.
class RequestTable {
public:
  bool add(uintptr_t Handle, const Operation &What, uint64_t Id) {
    if (!Free && !grow())
      return false;
    const uint32_t Index = Free;
    Free = Nodes[Index].Next;
    Nodes[Index].Handle = Handle;
    Nodes[Index].What = What;
    Nodes[Index].What.Id = Id;
    link(Index);
    return true;
  }

  /// The newest operation with the handle and an id below `Before`. An older
  /// one may be stale: completed by a call that is not recorded.
  Operation take(uintptr_t Handle, uint64_t Before) {
    if (!Size)
      return {};
    for (uint32_t *Link = &bucket(Handle); *Link; Link = &Nodes[*Link].Next) {
      const uint32_t Index = *Link;
      Node &N = Nodes[Index];
      if (N.Handle != Handle || N.What.Id >= Before)
        continue;
      *Link = N.Next;
      N.Next = Free;
      Free = Index;
      return N.What;
    }
    return {};
  }

  const Operation *find(uintptr_t Handle, uint64_t Before) const {
    for (uint32_t Index = Size ? bucket(Handle) : 0; Index;
         Index = Nodes[Index].Next)
      if (Nodes[Index].Handle == Handle && Nodes[Index].What.Id < Before)
        return &Nodes[Index].What;
    return nullptr;
  }

private:
  struct Node {
    uintptr_t Handle;
    uint32_t Next;
    Operation What;
  };

  static size_t bytesFor(uint32_t Count) {
    return Count * (sizeof(Node) + sizeof(uint32_t));
  }
  uint32_t &bucket(uintptr_t Handle) const {
    return reinterpret_cast<uint32_t *>(
        Nodes + Size)[(Handle * 0x9e3779b97f4a7c15 >> 32) & (Size - 1)];
  }
  void link(uint32_t Index) {
    uint32_t &First = bucket(Nodes[Index].Handle);
    Nodes[Index].Next = First;
    First = Index;
  }

  /// Called only when every node is in use.
  bool grow() {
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

  Node *Nodes = nullptr;
  uint32_t Size = 0, Free = 0;
};

RequestTable Tables[SplitAccess + 1];
SpinLock TablesLock;
std::atomic<uint64_t> NextOperation{1};
std::atomic<bool> CallsOverlap;

/// Taking even a free lock waits until the message that MPI has just written
/// has reached the other core.
class TablesGuard {
public:
  TablesGuard() {
    if (Locked)
      TablesLock.lock();
  }
  TablesGuard(const TablesGuard &) = delete;
  TablesGuard &operator=(const TablesGuard &) = delete;
  ~TablesGuard() {
    if (Locked)
      TablesLock.unlock();
  }

private:
  const bool Locked = CallsOverlap.load(std::memory_order_relaxed);
};

} // namespace

void expectOverlappingCalls() { CallsOverlap = true; }

uint64_t remember(OperationSet In, uintptr_t Handle, const Operation &What) {
  const TablesGuard Guard;
  uint64_t Id = What.Id;
  if (!Id) {
    Id = nextOperationId();
    NextOperation.store(Id + 1, std::memory_order_relaxed);
  }
  if (!Tables[In].add(Handle, What, Id))
    stopRecording(ENOMEM);
  return Id;
}

uint64_t idOf(uintptr_t Handle) {
  const TablesGuard Guard;
  const Operation *Found = Tables[Active].find(Handle, UINT64_MAX);
  return Found ? Found->Id : 0;
}

Operation findActive(uintptr_t Handle, uint64_t Before) {
  const TablesGuard Guard;
  const Operation *Found = Tables[Active].find(Handle, Before);
  return Found ? *Found : Operation();
}

uint64_t nextOperationId() {
  return NextOperation.load(std::memory_order_relaxed);
}

Operation take(OperationSet From, uintptr_t Handle, uint64_t Before) {
  const TablesGuard Guard;
  return Tables[From].take(Handle, Before);
}

} // namespace instr::rt::mpi
