// The definitions of a process: what its events refer to by number.
//
// A definition is its kind and the size of its fields as varints, then the
// fields: numbers as varints, strings and lists behind their length. Each
// struct lists its fields once, in `fields`, for the writer and the reader. A
// later release may append fields; a reader takes missing ones as 0 or empty.
#ifndef INSTR_ABI_DEFINITIONS_H
#define INSTR_ABI_DEFINITIONS_H

#include "abi/Paradigms.h"
#include "abi/Stream.h"

#include <span>
#include <string_view>
#include <type_traits>

namespace instr::abi {

/// What a region is for. The numbers are part of the trace format.
enum class Role : uint8_t {
  Function = 0,
  Environment = 1,
  PointToPoint = 2,
  Barrier = 3,
  OneToAll = 4,
  AllToOne = 5,
  AllToAll = 6,
  OtherCollective = 7,
  Communicator = 8,
  Parallel = 9,
  Loop = 10,
  Sections = 11,
  ImplicitBarrier = 12,
  Task = 13,
  Allocate = 14,
  Deallocate = 15,
  Transfer = 16,
  Launch = 17,
  Synchronize = 18,
  Reduction = 19,
  Datatype = 20,
  Topology = 21,
  OneSided = 22,
  Io = 23,
  Tool = 24,
  Processes = 25,
  Teams = 26,
  Distribute = 27,
  Single = 28,
  Masked = 29,
  Critical = 30,
  Ordered = 31,
  Atomic = 32,
  Taskwait = 33,
  Taskgroup = 34,
  Taskyield = 35,
  Taskloop = 36,
  Cancel = 37,
  /// A call that may wait for a lock, and any other call on one.
  LockWait = 38,
  Lock = 39,
  /// The wait for the values of a single construct.
  Copyprivate = 40,
  Stream = 41,
  Graph = 42,
  Memory = 43,
  /// Code that runs on a device.
  Kernel = 44,
  /// The user's annotations: a named stretch of time, and a series of numbers.
  Range = 45,
  Value = 46,
  /// A wait for something other than a lock; and for time to pass.
  Wait = 47,
  Sleep = 48,
  /// A call on a file that moves no data.
  FileMetadata = 49,
};
inline constexpr unsigned RoleCount = 50;

enum class FunctionMode : uint8_t { Auto = 0, All = 1, None = 2 };

enum class DefinitionKind : uint8_t {
  Process = 1,
  Module = 2,
  Region = 3,
  Thread = 4,
  SwitchedOff = 5,
  Exit = 6,
  Rank = 7,
  Comm = 8,
  Omission = 9,
  CommName = 10,
  DeviceWork = 11,
  DeviceCall = 12,
  DeviceStatus = 13,
  Counters = 14,
  Location = 15,
  SyncObject = 16,
  ThreadName = 17,
  Folding = 18,
  RuleUse = 19,
  Placement = 20,
  Path = 21,
  HeapSite = 22,
  Resident = 23,
};

/// The nanoseconds that a runtime adds to a call, besides reading the clock: of
/// a function, of an API, and for folding either. All are 0 before format 3.
struct CallCosts {
  uint32_t Function = 0, Api = 0, Folding = 0;
};

/// Always first.
struct ProcessDef {
  static constexpr auto Kind = DefinitionKind::Process;
  uint32_t Pid = 0, ParentPid = 0;
  /// Ticks are the processor's counter; otherwise they are nanoseconds.
  bool CountsCycles = false;
  ClockPair Start{};
  /// CLOCK_REALTIME at `Start`, in nanoseconds.
  uint64_t RealTime = 0;
  FunctionMode Functions = FunctionMode::Auto;
  std::string_view Host, BootId, Program, Folder;
  /// The arguments, each ended by a zero byte.
  std::string_view Command;
  /// The processors that it may run on, and all the host's.
  uint32_t Cpus = 0, HostCpus = 0;
  /// What reading the event clock takes. Samples have `InInstr` only if this is
  /// not 0.
  uint32_t ClockPicoseconds = 0;
  /// Of a forked child: the folder of its nearest ancestor in the trace.
  /// It has that process's first `Inherited` regions without defining them, and
  /// those of them that were switched off at its start are so in it too.
  std::string_view Ancestor;
  uint32_t Inherited = 0;
  /// The processor's model; and as `NAME=VALUE` with a zero byte after each,
  /// those of `TuningVariables` that are set.
  std::string_view Processor, Settings;
  CallCosts Costs;
  void fields(auto &&Visit) {
    Visit(Pid, ParentPid, CountsCycles, Start.Ticks, Start.Nanoseconds,
          RealTime, Functions, Host, BootId, Program, Folder, Command, Cpus,
          HostCpus, ClockPicoseconds, Ancestor, Inherited, Processor, Settings,
          Costs.Function, Costs.Api, Costs.Folding);
  }
};

/// An executable or library. Ids count from 1.
struct ModuleDef {
  static constexpr auto Kind = DefinitionKind::Module;
  uint32_t Id = 0;
  std::string_view Path, BuildId;
  /// What the runtime spent on finding and patching its functions.
  uint64_t SetupNanoseconds = 0;
  void fields(auto &&Visit) { Visit(Id, Path, BuildId, SetupNanoseconds); }
};

/// What a label of Kokkos's is of. A section is a region too.
enum class KokkosKind : uint8_t {
  None = 0,
  ParallelFor = 1,
  ParallelReduce = 2,
  ParallelScan = 3,
  DeepCopy = 4,
  Fence = 5,
  Region = 6,
  Allocation = 7
};

/// A function, or one call site of an API function. Ids count from 1.
struct RegionDef {
  static constexpr auto Kind = DefinitionKind::Region;
  uint32_t Id = 0;
  abi::Paradigm Paradigm = abi::Paradigm::User;
  abi::Role Role = abi::Role::Function;
  uint32_t Module = 0;
  /// For a site that the pass did not see: its address in the module's file.
  uint64_t Address = 0;
  uint32_t Line = 0, EndLine = 0;
  /// The symbol of the function, or of the API function called.
  std::string_view Name;
  std::string_view File;
  /// For a site: the symbol of the function that holds it.
  std::string_view Caller;
  /// For a site that may serve another line than its own: the locations that
  /// led to its first call, innermost first. A construct also has the region of
  /// the team that its thread was last in, or 0.
  std::span<const uint32_t> Callers{};
  uint32_t Team = 0;
  /// For a label of Kokkos's: its kind, and the memory spaces of an allocation
  /// or a copy.
  KokkosKind Kokkos = KokkosKind::None;
  std::string_view Space{};
  void fields(auto &&Visit) {
    Visit(Id, Paradigm, Role, Module, Address, Line, EndLine, Name, File,
          Caller, Callers, Team, Kokkos, Space);
  }
};

/// Written once the file `thread-<Index>` exists.
struct ThreadDef {
  static constexpr auto Kind = DefinitionKind::Thread;
  uint32_t Index = 0, Tid = 0;
  uint64_t StartTicks = 0;
  void fields(auto &&Visit) { Visit(Index, Tid, StartTicks); }
};

enum class OffReason : uint8_t {
  Overhead = 0,
  Filter = 1,
  /// Of a loop, which is still recorded: only its chunks are not.
  FineChunks = 2
};

/// Later calls of this function are not in the trace.
struct SwitchedOffDef {
  static constexpr auto Kind = DefinitionKind::SwitchedOff;
  uint32_t Region = 0;
  OffReason Reason = OffReason::Overhead;
  uint64_t Ticks = 0;
  void fields(auto &&Visit) { Visit(Region, Reason, Ticks); }
};

enum class ExitKind : uint8_t {
  /// Through exit(), with its files sealed.
  Exit = 0,
  /// It is about to become another program; and that has failed, so it goes on.
  Exec = 1,
  FailedExec = 2
};

/// The process has ended of its own accord. The last of these counts.
struct ExitDef {
  static constexpr auto Kind = DefinitionKind::Exit;
  ClockPair Clock{};
  uint32_t Status = 0;
  ExitKind How = ExitKind::Exit;
  void fields(auto &&Visit) {
    Visit(Clock.Ticks, Clock.Nanoseconds, Status, How);
  }
};

struct RankDef {
  static constexpr auto Kind = DefinitionKind::Rank;
  uint32_t Rank = 0, Size = 0;
  /// The launcher's name for the job, if it gives one.
  std::string_view Job;
  /// Only of rank 0: how the MPI library names itself.
  std::string_view Library{};
  void fields(auto &&Visit) { Visit(Rank, Size, Job, Library); }
};

/// Windows, files and groups are defined as communicators are. A window or file
/// has the members of its parent.
enum class CommKind : uint8_t {
  World = 0,
  Self = 1,
  Intra = 2,
  Inter = 3,
  Window = 4,
  File = 5,
  Group = 6
};

/// How processes agree on a communicator, besides by its members.
enum class CommOrigin : uint8_t {
  /// By its parent, and its `Order` among what was made from that parent.
  FromParent = 0,
  /// By the tag in `Order`, and by how many equal ones came before it.
  FromMembers = 1,
  /// The two ends of a spawn, which also go by their members.
  Spawning = 2,
  Spawned = 3,
  /// By its members alone: the call that made it was not seen.
  Unseen = 4,
  /// The ends of MPI_Comm_accept and _connect, and of MPI_Comm_join. The root's
  /// `Order` stands for the port or the socket, and the others' is 0.
  Accepted = 5,
  Connected = 6,
  Joined = 7,
};

/// Whether the communicator's remote members may be new to the process.
inline bool linksJobs(CommOrigin Origin) {
  return Origin >= CommOrigin::Spawning && Origin != CommOrigin::Unseen;
}

/// A member is a world rank; or this plus a number, which the remote members of
/// a link between jobs introduce; or unknown.
inline constexpr uint32_t FirstForeign = 1U << 31, UnknownMember = UINT32_MAX;

/// Ids count from 1.
struct CommDef {
  static constexpr auto Kind = DefinitionKind::Comm;
  uint32_t Id = 0;
  CommKind Shape = CommKind::World;
  uint32_t Parent = 0, Order = 0;
  /// Both are empty for the world and for self.
  std::span<const uint32_t> Members, RemoteMembers;
  CommOrigin Origin = CommOrigin::FromParent;
  uint64_t Ticks = 0;
  /// In the place of either list: see MemberRuns.h.
  std::span<const uint32_t> MemberRuns, RemoteRuns;
  void fields(auto &&Visit) {
    Visit(Id, Shape, Parent, Order, Members, RemoteMembers, Origin, Ticks,
          MemberRuns, RemoteRuns);
  }
};

struct CommNameDef {
  static constexpr auto Kind = DefinitionKind::CommName;
  uint32_t Comm = 0;
  std::string_view Name;
  void fields(auto &&Visit) { Visit(Comm, Name); }
};

enum class CopyDirection : uint8_t {
  HostToHost,
  HostToDevice,
  DeviceToHost,
  DeviceToDevice,
  Default,
  Peer,
  Set
};
enum class MemorySpace : uint8_t { Device, Array, Pinned, Managed };

/// A kernel, copy or memset as a device ran it. These come late and in any
/// order, so they are no events. Their times are CLOCK_MONOTONIC's.
struct DeviceWorkDef {
  static constexpr auto Kind = DefinitionKind::DeviceWork;
  uint32_t Device = 0, Stream = 0, Correlation = 0;
  /// A kernel's; 0 for a transfer.
  uint32_t Region = 0;
  CopyDirection Direction = CopyDirection::Default;
  uint64_t Start = 0, Length = 0, Bytes = 0;
  void fields(auto &&Visit) {
    Visit(Device, Stream, Correlation, Region, Direction, Start, Length, Bytes);
  }
};

/// The host's call that has that correlation id: one with a `Submit` event, or
/// else one that no hook saw.
struct DeviceCallDef {
  static constexpr auto Kind = DefinitionKind::DeviceCall;
  uint32_t Correlation = 0;
  uint64_t Call = 0;
  uint32_t Region = 0, Result = 0;
  uint64_t Start = 0, Length = 0;
  void fields(auto &&Visit) {
    Visit(Correlation, Call, Region, Result, Start, Length);
  }
};

/// Device activity is being recorded, unless there is a `Failure`; and this
/// many more records were lost.
struct DeviceStatusDef {
  static constexpr auto Kind = DefinitionKind::DeviceStatus;
  uint64_t Dropped = 0;
  std::string_view Failure;
  void fields(auto &&Visit) { Visit(Dropped, Failure); }
};

/// An instruction on some thread's stack; in a caller, the last byte of its
/// call. Ids count from 1.
struct LocationDef {
  static constexpr auto Kind = DefinitionKind::Location;
  uint32_t Id = 0, Module = 0;
  uint64_t Address = 0;
  /// For a line of a script, which has no module and address: its function and
  /// file, and the numbers of the line and of the function's first.
  std::string_view Function{}, File{};
  uint32_t Line = 0, FirstLine = 0;
  void fields(auto &&Visit) {
    Visit(Id, Module, Address, Function, File, Line, FirstLine);
  }
};
/// In a stack, this stands for instr's call of a recorded function or of a
/// construct's body.
inline constexpr uint32_t RecordedCall = 0;
inline constexpr unsigned DeepestStack = 256;

enum class SyncType : uint8_t {
  Mutex,
  RwLock,
  SpinLock,
  Condition,
  Barrier,
  Semaphore,
  Futex,
  Thread,
  OmpLock,
  OmpCritical
};

/// Something that a thread has waited for. Ids count from 1.
struct SyncObjectDef {
  static constexpr auto Kind = DefinitionKind::SyncObject;
  uint32_t Id = 0;
  SyncType Type = SyncType::Mutex;
  uint64_t Address = 0;
  /// The module that it is a variable of, and its address in that file; or 0.
  uint32_t Module = 0;
  uint64_t Offset = 0;
  /// The location that initialised it, or 0.
  uint32_t Creator = 0;
  void fields(auto &&Visit) {
    Visit(Id, Type, Address, Module, Offset, Creator);
  }
};

struct ThreadNameDef {
  static constexpr auto Kind = DefinitionKind::ThreadName;
  uint32_t Index = 0;
  std::string_view Name;
  void fields(auto &&Visit) { Visit(Index, Name); }
};

/// Where a thread may run, and how its time has gone from its start until
/// `Ticks`. The last of these counts.
struct PlacementDef {
  static constexpr auto Kind = DefinitionKind::Placement;
  uint32_t Index = 0;
  uint64_t Ticks = 0;
  /// On a core; and able to run, but waiting for one.
  uint64_t RunningNanoseconds = 0, ReadyNanoseconds = 0;
  /// Moves from core to core, plus 1; 0 if the kernel does not count them.
  uint64_t MaybeMigrations = 0;
  /// Bit sets: the cores that it may use, 32 to a number, and the NUMA nodes on
  /// which it was sampled.
  std::span<const uint32_t> Cpus;
  uint64_t Nodes = 0;
  /// What its process's cgroups allow, in thousandths of a core, or 0 for no
  /// known limit; and a hash of the path of the cgroup that sets it.
  uint32_t CpuLimit = 0;
  uint64_t LimitedGroup = 0;
  void fields(auto &&Visit) {
    Visit(Index, Ticks, RunningNanoseconds, ReadyNanoseconds, MaybeMigrations,
          Cpus, Nodes, CpuLimit, LimitedGroup);
  }
};
inline constexpr unsigned MostCpus = 8192;

/// A file that the program has used. Ids count from 1.
struct PathDef {
  static constexpr auto Kind = DefinitionKind::Path;
  uint32_t Id = 0;
  std::string_view Path;
  void fields(auto &&Visit) { Visit(Id, Path); }
};

/// What one call stack has allocated so far, as estimated from samples. Ids
/// count from 1. An id may be defined again, and then the last bytes count.
struct HeapSiteDef {
  static constexpr auto Kind = DefinitionKind::HeapSite;
  uint32_t Id = 0;
  /// Locations, innermost first. Only an id's first definition has them.
  std::span<const uint32_t> Stack;
  uint64_t Bytes = 0, Blocks = 0;
  /// What was not yet freed when the process had most allocated.
  uint64_t BytesAtPeak = 0;
  void fields(auto &&Visit) { Visit(Id, Stack, Bytes, Blocks, BytesAtPeak); }
};

/// The process's memory in RAM, as the kernel counts it: now, and at most so
/// far.
struct ResidentDef {
  static constexpr auto Kind = DefinitionKind::Resident;
  uint64_t Ticks = 0, Bytes = 0, PeakBytes = 0;
  void fields(auto &&Visit) { Visit(Ticks, Bytes, PeakBytes); }
};

/// From now on events are dropped once the totals have them.
struct FoldingDef {
  static constexpr auto Kind = DefinitionKind::Folding;
  /// The events up to this time are kept. It is 0 for `--keep last`.
  uint64_t CutTicks = 0;
  /// For `--keep last`, a second definition gives the ring's size in chunks.
  uint64_t RingSlots = 0;
  void fields(auto &&Visit) { Visit(CutTicks, RingSlots); }
};

inline constexpr unsigned MostCounters = 16;

/// The names of the fields of `Counts` events, with commas between them.
struct CountersDef {
  static constexpr auto Kind = DefinitionKind::Counters;
  std::string_view Names;
  void fields(auto &&Visit) { Visit(Names); }
};

/// Something that was not recorded, as a sentence for every report.
struct OmissionDef {
  static constexpr auto Kind = DefinitionKind::Omission;
  std::string_view Text;
  /// Unless it is `User`: the API whose calls are missing altogether.
  Paradigm Lacks = Paradigm::User;
  void fields(auto &&Visit) { Visit(Text, Lacks); }
};

/// That rule of the filter, counting from 0, has matched a function.
struct RuleUseDef {
  static constexpr auto Kind = DefinitionKind::RuleUse;
  uint32_t Rule = 0;
  void fields(auto &&Visit) { Visit(Rule); }
};

/// Passes the encoding of `Def` to `Put(const void *, size_t)`, piece by piece.
template <class Definition> void putDefinition(Definition Def, auto &&Put) {
  const auto PutNumber = [](auto &&Out, uint64_t Value) {
    uint8_t Bytes[MaxVarintSize];
    Out(Bytes, static_cast<size_t>(putVarint(Bytes, Value) - Bytes));
  };
  const auto PutField = [&]<class T>(auto &&Out, const T &Field) {
    if constexpr (std::is_same_v<T, std::string_view>) {
      PutNumber(Out, Field.size());
      Out(Field.data(), Field.size());
    } else if constexpr (std::is_class_v<T>) {
      PutNumber(Out, Field.size());
      for (const uint32_t Item : Field)
        PutNumber(Out, Item);
    } else {
      PutNumber(Out, static_cast<uint64_t>(Field));
    }
  };
  size_t Size = 0;
  const auto Measure = [&](const void *, size_t More) { Size += More; };
  Def.fields([&](const auto &...Field) { (PutField(Measure, Field), ...); });
  PutNumber(Put, static_cast<uint64_t>(Definition::Kind));
  PutNumber(Put, Size);
  Def.fields([&](const auto &...Field) { (PutField(Put, Field), ...); });
}

} // namespace instr::abi

#endif
