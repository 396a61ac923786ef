// The types of the fields in abi/Events.def, and the values that they take.
#ifndef INSTR_ABI_EVENTFIELDS_H
#define INSTR_ABI_EVENTFIELDS_H

#include "abi/Definitions.h"

namespace instr::abi {

/// What a field means, which tells a reader how to check it and how to print
/// it. Every field is stored as a varint, and ids are the process's own.
enum class FieldType : uint8_t {
  Number,
  /// A number, of which 0 means that there is none.
  Optional,
  /// A number plus one; see `NotGiven`.
  MaybeNumber,
  /// A number that may be missing from the end of the record.
  Trailing,
  /// The bits of a double.
  Real,
  Address,
  OptionalAddress,

  Region,
  OptionalRegion,
  /// Regions of OpenMP: any, and one that has a team.
  Construct,
  ParallelRegion,
  /// An instruction of a call stack, a lock or the like, and a thread's id in
  /// the kernel. Each may be 0.
  Location,
  Object,
  Tid,
  /// The id of a `PathDef`.
  Path,

  /// The runtime's id of a task; and that as the zigzag difference from the
  /// thread's last such field or `SetTask` record.
  Task,
  TaskDelta,
  /// A zigzag bound of a loop's chunk, and whether the bounds are unsigned.
  Bound,
  Signedness,

  Comm,
  OptionalComm,
  Window,
  File,
  WindowOrFile,
  /// May be 0.
  Group,
  /// A rank in the communicator of the field before. An `AskedPeer` is a
  /// `MaybePeer` that MPI has not checked yet.
  Peer,
  MaybePeer,
  AskedPeer,
  Root,

  // Each of these holds the enum of its name.
  AccessForm,
  Awaited,
  CancelledConstruct,
  CollectiveOp,
  CopyDirection,
  DependMode,
  EpochStep,
  FileOperation,
  MemorySpace,
};

/// A `Root` or a field of a `Maybe` type holds its number plus one, or this for
/// none, any or all.
inline constexpr uint64_t NotGiven = 0;
/// A `Root` of MPI_ROOT, on an intercommunicator.
inline constexpr uint64_t RootIsSelf = UINT32_MAX;

enum class CollectiveOp : uint8_t {
  Barrier,
  Bcast,
  Reduce,
  Allreduce,
  Gather,
  Gatherv,
  Scatter,
  Scatterv,
  Allgather,
  Allgatherv,
  Alltoall,
  Alltoallv,
  Alltoallw,
  ReduceScatter,
  ReduceScatterBlock,
  Scan,
  Exscan,
  NeighborAllgather,
  NeighborAllgatherv,
  NeighborAlltoall,
  NeighborAlltoallv,
  NeighborAlltoallw,
};
enum class Awaited : uint8_t { Receive, Send, Collective };
enum class AccessForm : uint8_t {
  Put,
  Get,
  Accumulate,
  GetAccumulate,
  CompareAndSwap
};
enum class EpochStep : uint8_t {
  Fence,
  StartAccess,
  EndAccess,
  Expose,
  EndExposure,
  Lock,
  LockExclusively,
  Unlock,
  Flush,
  Memory
};
/// The bits of `Permits`, for a file.
enum Permit : uint8_t { MayRead = 1, MayWrite = 2, MayCreate = 4 };

enum class FileOperation : uint8_t { Read, Write, Open, Sync, Meta };
inline constexpr const char *FileOperationNames[] = {"read", "write", "open",
                                                     "sync", "meta"};
/// The bit width of a size. The mean of sizes of one class is of that class.
constexpr unsigned sizeClassOf(uint64_t Bytes) {
  return Bytes ? 64 - __builtin_clzll(Bytes) : 0;
}

/// The bits of a task's `Traits`.
enum TaskTrait : uint8_t {
  Undeferred = 1,
  Untied = 2,
  Final = 4,
  Detachable = 8,
  /// A taskloop's pattern. It never runs; its copies name it when they begin.
  LoopPattern = 16,
  /// Of a pattern: cancellation is enabled, so some copies may never begin.
  Cancellable = 32,
};
enum class DependMode : uint8_t { In, Out, MutexInOutSet, InOutSet, AllMemory };
enum class CancelledConstruct : uint8_t { Parallel, Loop, Sections, Taskgroup };

/// For the fields of a chunk, which may be negative.
constexpr uint64_t zigzag(int64_t Value) {
  return static_cast<uint64_t>(Value) << 1 ^ static_cast<uint64_t>(Value >> 63);
}
constexpr int64_t unzigzag(uint64_t Value) {
  return static_cast<int64_t>(Value >> 1 ^ -(Value & 1));
}

/// The C++ type of a field.
template <FieldType> struct FieldValue {
  using Type = uint64_t;
};
#define INSTR_ENUM_FIELD(Name)                                                 \
  template <> struct FieldValue<FieldType::Name> {                             \
    using Type = Name;                                                         \
  };
INSTR_ENUM_FIELD(AccessForm)
INSTR_ENUM_FIELD(Awaited)
INSTR_ENUM_FIELD(CancelledConstruct)
INSTR_ENUM_FIELD(CollectiveOp)
INSTR_ENUM_FIELD(CopyDirection)
INSTR_ENUM_FIELD(DependMode)
INSTR_ENUM_FIELD(EpochStep)
INSTR_ENUM_FIELD(FileOperation)
INSTR_ENUM_FIELD(MemorySpace)
#undef INSTR_ENUM_FIELD

} // namespace instr::abi

#endif
