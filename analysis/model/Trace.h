// A trace with its processes' definitions unified: regions, ranks,
// communicators and clocks. Events are not held; Replay.h streams them.
#ifndef INSTR_ANALYSIS_MODEL_TRACE_H
#define INSTR_ANALYSIS_MODEL_TRACE_H

#include "abi/Roles.h"
#include "analysis/base/Order.h"
#include "analysis/model/Anchor.h"
#include "analysis/model/EventSource.h"
#include "analysis/model/InstructionFacts.h"
#include "analysis/model/Refs.h"
#include "analysis/model/Totals.h"

#include <algorithm>
#include <bitset>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <unordered_map>

namespace instr {

/// Nanoseconds since the first process started.
using Time = uint64_t;

/// What a report has a row for: a function, an API function or a construct.
struct Region {
  std::string Name, Symbol;
  abi::Paradigm Paradigm = abi::Paradigm::User;
  abi::Role Role = abi::Role::Function;
  /// Empty for an API function, whose positions are those of its sites.
  std::string File;
  uint32_t Line = 0, EndLine = 0;
  /// That of the first site seen.
  std::string Module;
  /// Of an OpenMP `LockWait`: the construct that it comes before.
  abi::Role WaitsFor = abi::Role::Function;
  /// Of an API function: the `abi::ApiTrait`s of its row.
  uint8_t Traits = 0;
  /// An OpenMP construct, whose name has its position; not a call of the API.
  bool IsConstruct = false;
  /// Of a construct: the function that it is written in, if known.
  std::string Function{};
  /// As in `abi::RegionDef`.
  abi::KokkosKind Kokkos = abi::KokkosKind::None;
  std::string Space{};

  /// It waits for a thread to end, as `pthread_join` does.
  bool joinsThread() const {
    return Paradigm == abi::Paradigm::Threads && Name.find("join") != Name.npos;
  }
  /// It is the wait before an ordered region, or for an iteration.
  bool waitsForOrdered() const {
    return IsConstruct && Role == abi::Role::LockWait &&
           (WaitsFor == abi::Role::Ordered || WaitsFor == abi::Role::LockWait);
  }
};

using abi::Category;
inline constexpr size_t CategoryCount = 6;
inline Category categoryOf(const Region &R) {
  return abi::categoryOf(R.Paradigm, R.Role);
}

/// A region as one module has it, or calls it from one place.
struct Site {
  RegionRef Region = NoRegion;
  std::string Module, File;
  uint32_t Line = 0;
  /// Short, for people: `halo.c:88`, or what is known without debug
  /// information.
  std::string Position;
  /// Of a function: it is a part of the system's libraries or headers.
  bool IsSystem = false;
  /// Of a function: it is in the library of a language or a parallel runtime.
  bool IsInRuntime = false;
  /// Of a function: it is in such a library or in a system header, and so is
  /// never named as a cause.
  bool ServesCaller = false;
  /// Of a function: it is a part of Kokkos, RAJA or TBB.
  bool IsInTemplateLibrary = false;
  /// Of a function: it is in a library of file formats, such as HDF5; or it is
  /// malloc or one of its kin.
  bool IsInFormatLibrary = false, IsAllocator = false;
  /// For an API call: the function that makes it, if known.
  std::string Caller;
  /// For a construct: equal for those in one function.
  uint32_t Function = 0;
  /// For a parallel region, the site of the barrier that ends it.
  SiteRef EndBarrier = NoSite;
};

/// An instruction that was on some thread's stack.
struct CodePoint {
  struct Scope {
    /// A function, and where in it.
    SiteRef Site;
    std::string File;
    uint32_t Line;
  };
  /// Inlined functions first, and last the one that they are in. Never empty.
  std::vector<Scope> Scopes;
  /// The file that was read and its build id, the address in it, and the extent
  /// of its symbol.
  std::string Binary, BuildId;
  uint64_t Address = 0, Start = 0, Size = 0;
  /// In the body of an OpenMP construct; or in instr itself.
  bool IsOutlined = false, IsOwn = false;
  InstructionFacts Code{};
  /// It is a line of a script, and so has no binary.
  bool IsScript = false;
  /// Its last scope is the user's kernel, which is inlined in a library's
  /// template.
  bool IsKernel = false;
};

struct SyncObject {
  abi::SyncType Type = abi::SyncType::Mutex;
  uint64_t Address = 0;
  /// The variable's, if it has one; and the point that initialised it or first
  /// used it, if known.
  std::string Name;
  PointRef Creator = NoPoint;
};

/// As in `abi::HeapSiteDef`, but with the outermost caller first.
struct HeapSite {
  std::vector<PointRef> Stack;
  uint64_t Bytes = 0, Blocks = 0, BytesAtPeak = 0;
};

/// Or a window, a file or a group.
struct Communicator {
  abi::CommKind Shape = abi::CommKind::World;
  uint32_t Parent = None;
  /// Ranks of the trace, or `None` for a member of another job. Self has none.
  std::vector<uint32_t> Members, OtherMembers;
  /// The program's for it, or a file's path; else empty.
  std::string Name;
};

/// Converts one host's ticks.
struct Clock {
  uint64_t FirstTicks = 0;
  /// Nanoseconds per tick, times 2^32.
  uint64_t Scale = uint64_t{1} << 32;
  Time First = 0;

  Time operator()(uint64_t Ticks) const {
    return First +
           static_cast<uint64_t>(
               static_cast<__uint128_t>(Ticks - FirstTicks) * Scale >> 32);
  }
  Time span(uint64_t Ticks) const {
    return (*this)(FirstTicks + Ticks) - First;
  }
  uint64_t ticksAt(Time When) const {
    return FirstTicks +
           static_cast<uint64_t>(
               (static_cast<__uint128_t>(When > First ? When - First : 0)
                << 32) /
               (Scale ? Scale : 1));
  }
};

using CpuSet = std::bitset<abi::MostCpus>;

/// As in `abi::PlacementDef`.
struct Placement {
  uint64_t UntilTicks = 0;
  Time Running = 0, Ready = 0;
  std::optional<uint64_t> Migrations;
  CpuSet Cpus;
  std::bitset<64> Nodes;
  uint32_t CpuLimit = 0;
  uint64_t LimitedGroup = 0;
};

struct Thread {
  /// 0 for the main thread, then in the order of their first events.
  uint32_t Number = 0;
  bool IsMain = false;
  uint64_t StartTicks = 0;
  /// 0 unless it was seen to end before its process did.
  uint64_t ClosedTicks = 0;
  uint32_t Tid = 0;
  std::string Name;
  /// Null for one that was short, or that the kernel keeps no totals of.
  std::shared_ptr<const Placement> Placed;
  std::shared_ptr<const EventSource> Events;
  /// How it is stored: its number among its process's files, the file that
  /// faults are told of, and about how many bytes its records take.
  uint32_t StoredAs = 0;
  std::filesystem::path File;
  uint64_t Bytes = 0;
  /// Its last events were in memory that nothing has copied to its file.
  bool IsUnsaved = false;
};

/// A thread of a rank; or one of its devices' streams, which are numbered after
/// the threads.
struct Location {
  uint32_t Rank = None, Thread = 0;
  auto tied() const { return std::tie(Rank, Thread); }
};

/// A kernel or a transfer on a device, or a call on the host that only CUPTI
/// saw.
struct DeviceWork {
  SiteRef Site = NoSite;
  uint32_t Result = 0;
  abi::CopyDirection Direction = abi::CopyDirection::Default;
  uint64_t StartTicks = 0, EndTicks = 0, Bytes = 0;
  /// That of the `Submit` event of the call that launched it; or else 0, and
  /// the site of the unseen call, if any.
  uint64_t Call = 0;
  SiteRef UnseenCall = NoSite;
};

struct DeviceStream {
  /// CUPTI's numbers.
  uint32_t Device = 0, Id = 0;
  /// By their starts.
  std::vector<DeviceWork> Work;
};

struct DeviceActivity {
  std::vector<DeviceStream> Streams;
  std::vector<DeviceWork> UnseenCalls;
  uint64_t Dropped = 0;
  /// Why there is none, for a process that has called CUDA; else empty.
  std::string Absent;
};

/// What MPI matches a message by. The ranks are the trace's.
struct Envelope {
  uint32_t From, To, Comm, Tag;
  auto tied() const { return std::tie(From, To, Comm, Tag); }
};

/// The sends or the receives of one envelope, with the tag's class in place of
/// the tag; or the collectives of one communicator. Totals count records so.
struct Channel {
  Envelope Of;
  bool IsReceived = false;
  static Channel ofCollectives(uint32_t Comm) {
    return {{None, None, Comm, 0}};
  }
  auto tied() const { return std::tie(Of, IsReceived); }
};

/// The part of a process's life whose events the trace has.
struct Retention {
  uint64_t FromTicks = 0, ToTicks = UINT64_MAX;
  /// How many of each channel's first records have lost their partners.
  std::map<Channel, uint64_t> Orphans;
  bool lacksStart() const { return FromTicks; }
  bool isWhole() const { return !FromTicks && ToTicks == UINT64_MAX; }
};

/// What a process has in place of the events that are not kept; see
/// store/Folding.h.
struct Folding {
  StoredTotals Totals;
  /// Every thread, with the events that may be newer than the totals.
  std::vector<Thread> Tail;
  /// The whole run's `Process::LastTicks`.
  uint64_t LastTicks = UINT64_MAX;
};

/// `Replaced` is by exec.
enum class Ending : uint8_t { Exited, Replaced, Running, CutShort };

struct Process {
  /// The MPI world rank. Further jobs follow the first, and processes without
  /// MPI come last, in the order that they started.
  uint32_t Rank = 0;
  bool UsesMpi = false, UsesOpenMP = false;
  /// It is left out where ranks are compared: an MPI job's process without MPI,
  /// or a child that was forked to start another program.
  bool IsHelper = false;
  /// Through the entry points that GCC calls.
  bool UsesGomp = false;
  uint32_t Pid = 0;
  std::string Host, Program;
  /// As in `abi::ProcessDef` and `abi::RankDef`.
  std::string Processor, Settings, MpiLibrary;
  /// Equal for processes that share a clock.
  uint32_t ClockId = 0;
  abi::FunctionMode Functions = abi::FunctionMode::Auto;

  Clock ToTime;
  Time Start = 0;
  Ending How = Ending::CutShort;
  /// When it is known to have ended or to have been alive; 0 if only its events
  /// tell.
  Time KnownEnd = 0;
  /// The signal that ended it, if `instr run` saw that.
  int Signal = 0;

  abi::StopReason Stopped = abi::StopReason::None;
  int StoppedErrno = 0;
  /// Events after this are incomplete, and are not read.
  uint64_t LastTicks = UINT64_MAX;
  uint64_t DroppedEvents = 0;

  std::vector<Thread> Threads;
  /// By the process's own ids, from 1.
  std::vector<SiteRef> Sites;
  struct CommUse {
    uint32_t Comm = None;
    /// On an intercommunicator, whether its peers are the `OtherMembers`.
    bool FacesOthers = false;
  };
  std::vector<CommUse> Comms;
  /// By why they were switched off.
  std::vector<SiteRef> Throttled, Excluded, WithoutChunks;
  std::vector<std::string> Omissions;
  /// Those that it has called, with no call recorded.
  std::vector<abi::Paradigm> UnrecordedApis;
  DeviceActivity Devices;
  /// By its own ids, from 1.
  std::vector<PointRef> Points;
  std::vector<SyncObject> Objects;
  std::vector<std::string> Paths{""};
  std::vector<HeapSite> Heap;
  std::vector<abi::ResidentDef> Resident;
  /// The processors that it may run on, and all the host's.
  uint32_t Cpus = 0, HostCpus = 0;
  /// What reading the clock took, or 0; and finding and patching its functions.
  uint32_t ClockPicoseconds = 0;
  Time Setup = 0;
  abi::CallCosts Costs;
  /// Its clock is the processor's counter.
  bool CountsCycles = false;
  /// The names of the fields of its `Counts` events.
  std::vector<std::string> Counters;

  /// Its number among the trace's files.
  size_t StoredAs = 0;
  /// Null unless it was folded. All else here is then of the events that are
  /// kept, but for `RunEnd`, which is the whole run's `KnownEnd`.
  std::shared_ptr<const Folding> Folded;
  Time RunEnd = 0;
  /// With those that started after the events that are kept.
  const std::vector<Thread> &allThreads() const {
    return Folded ? Folded->Tail : Threads;
  }
  Retention Kept;
  /// Only of a tail: events that the totals lack count as no earlier than this.
  uint64_t PastTotalsTicks = 0;

  /// The edges of `Kept`.
  std::pair<Time, Time> keptTime() const {
    return {Kept.lacksStart() ? ToTime(Kept.FromTicks) : 0,
            Kept.ToTicks == UINT64_MAX ? UINT64_MAX : ToTime(Kept.ToTicks)};
  }
  size_t locationCount() const {
    return Threads.size() + Devices.Streams.size();
  }
  /// Calls `Visit(Work, Start, End)` for a stream's work. CUPTI's times may
  /// overlap by a little, and these do not.
  template <class Visitor>
  void forEachRun(const DeviceStream &Stream, Visitor &&Visit) const {
    Time End = 0;
    for (const DeviceWork &Work : Stream.Work) {
      const Time Start = std::max(ToTime(Work.StartTicks), End);
      End = std::max(ToTime(Work.EndTicks), Start);
      Visit(Work, Start, End);
    }
  }
};

/// By path: a source file as it was compiled; or nothing, if it is known to
/// have changed before it could be kept.
using SourceFiles = std::map<std::string, std::optional<std::string>>;

struct Trace {
  std::filesystem::path Folder;
  Anchor Run;
  /// In the order of their ranks.
  std::vector<Process> Processes;
  PerRegion<Region> Regions;
  PerSite<Site> Sites;
  RefTable<PointRef, CodePoint> Points;
  SourceFiles Sources;
  /// What built the program, with the flags; the commonest first.
  std::vector<std::string> Compilers;
  /// For samples in instr itself, and in OpenMP threads between regions.
  SiteRef OwnSite = NoSite, IdleSite = NoSite;
  std::vector<Communicator> Comms;
  /// Recorded or not. `Ranks` adds the processes without MPI.
  uint32_t MpiRanks = 0, Ranks = 0;
  /// The time of day at time 0, in nanoseconds since 1970.
  uint64_t Origin = 0;
  uint64_t Bytes = 0;
  /// As sentences: how well hosts' clocks are known to agree, and which
  /// binaries could not be read.
  std::vector<std::string> ClockNotes, BinaryNotes;
  /// By errno: how many processes could not begin to record.
  std::map<int, uint32_t> Unrecorded;
  /// Indices into `Run.Rules`: those that have matched a function.
  std::set<uint32_t> UsedRules;
  /// Damage found on opening; a replay may find more.
  std::vector<std::string> Faults;
  /// Definitions of a later release, which were skipped.
  uint64_t UnknownDefinitions = 0;
  /// Changes whenever anything does that a cached result is made from. It is 0
  /// if results are not to be cached.
  uint64_t Stamp = 0;

  const Region &regionOf(SiteRef SiteId) const {
    return Regions[Sites[SiteId].Region];
  }
  /// The ranks that `P` means by peers and roots in its communicator `Id`;
  /// empty for self.
  const std::vector<uint32_t> &peersOf(const Process &P, uint64_t Id) const {
    const Communicator &C = Comms[P.Comms[Id].Comm];
    return P.Comms[Id].FacesOthers ? C.OtherMembers : C.Members;
  }
  uint32_t rankOf(const Process &P, uint64_t CommId, uint64_t Peer) const {
    const std::vector<uint32_t> &Peers = peersOf(P, CommId);
    return Peers.empty() ? P.Rank : Peer < Peers.size() ? Peers[Peer] : None;
  }
  const Process &processOf(uint32_t Rank) const {
    return *std::ranges::lower_bound(Processes, Rank, {}, &Process::Rank);
  }
  std::string commName(uint32_t Id) const;
  /// A sentence about a file of the trace.
  std::string describeFault(const std::filesystem::path &File,
                            std::string_view What) const;
};

} // namespace instr

#endif
