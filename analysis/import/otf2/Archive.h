// Reads an OTF2 archive through libotf2, into plain values. It gives them no
// meaning, and checks none of their references.
#ifndef INSTR_ANALYSIS_IMPORT_OTF2_ARCHIVE_H
#define INSTR_ANALYSIS_IMPORT_OTF2_ARCHIVE_H

#include <array>
#include <deque>
#include <filesystem>
#include <map>
#include <memory>
#include <otf2/otf2.h>
#include <string>
#include <vector>

namespace instr::otf2 {

struct RegionDef {
  std::string Name, Symbol, File;
  OTF2_RegionRole Role;
  OTF2_Paradigm Paradigm;
  uint32_t Line, EndLine;
};

struct LocationDef {
  std::string Name;
  OTF2_LocationType Type;
  OTF2_LocationGroupRef Group;
};

struct LocationGroupDef {
  std::string Name, Host;
  /// Of a device: the process that uses it.
  OTF2_LocationGroupRef Creator;
};

struct GroupDef {
  OTF2_GroupType Type;
  OTF2_Paradigm Paradigm;
  /// Positions in the paradigm's `Definitions::Participants`.
  std::vector<uint64_t> Members;
  /// Records name a peer by such a position, and not by its rank.
  bool HasGlobalPeers;
};

struct CommDef {
  std::string Name;
  /// Only an intercommunicator has the second.
  std::shared_ptr<const GroupDef> Group, OtherGroup;
  OTF2_CommRef Parent;
};

/// A window, or a handle of a file; the communicator may be undefined.
struct HandleDef {
  std::string Name;
  OTF2_CommRef Comm;
};

struct MetricMemberDef {
  std::string Name;
  /// It is a running total of whole numbers, as hardware counters are.
  bool IsCounter;
};

/// The global definitions, by their ids and with their strings filled in.
struct Definitions {
  std::filesystem::path Anchor;
  std::string Creator, Description;
  uint64_t TicksPerSecond = 0, FirstTicks = 0, LengthTicks = 0;
  /// Nanoseconds since 1970, or 0.
  uint64_t Date = 0;
  std::map<uint32_t, std::string> Strings, Hosts, Files;
  std::map<uint32_t, RegionDef> Regions;
  std::map<uint32_t, OTF2_RegionRef> CallingContexts;
  std::map<uint64_t, LocationDef> Locations;
  std::map<uint32_t, LocationGroupDef> LocationGroups;
  /// By paradigm: its locations. MPI's are in the order of their ranks.
  std::map<OTF2_Paradigm, std::vector<uint64_t>> Participants;
  std::map<uint32_t, std::shared_ptr<const GroupDef>> Groups;
  /// MPI's communicators, and OpenMP's teams. EZTrace gives both the same ids.
  std::map<uint32_t, CommDef> Comms, Teams;
  std::map<uint32_t, HandleDef> Windows, Handles;
  std::map<uint32_t, MetricMemberDef> MetricMembers;
  std::map<uint32_t, std::vector<uint32_t>> Metrics;
  /// instr's export gives a sum of calls on a file this attribute.
  OTF2_AttributeRef CallsAttribute = OTF2_UNDEFINED_ATTRIBUTE;

  /// "" for one that is not defined.
  std::string text(OTF2_StringRef Id) const;
  std::filesystem::path fileOf(uint64_t Location, const char *Extension) const;
};

/// Throws an `Error` if they cannot be read.
Definitions readDefinitions(const std::filesystem::path &Anchor);

/// The kinds of record that are read, by OTF2's names.
// clang-format off
#define INSTR_OTF2_RECORDS(X)                                                  \
  X(Enter) X(Leave) X(CallingContextEnter) X(CallingContextLeave)              \
  X(CallingContextSample) X(MeasurementOnOff) X(BufferFlush) X(ProgramEnd)     \
  X(MpiSend) X(MpiIsend) X(MpiIsendComplete) X(MpiRecv) X(MpiIrecvRequest)     \
  X(MpiIrecv) X(MpiRequestCancelled) X(MpiCollectiveEnd)                       \
  X(NonBlockingCollectiveRequest) X(NonBlockingCollectiveComplete)             \
  X(RmaPut) X(RmaGet) X(RmaAtomic) X(RmaCollectiveEnd) X(RmaGroupSync)         \
  X(IoCreateHandle) X(IoDestroyHandle) X(IoOperationBegin)                     \
  X(IoOperationIssued) X(IoOperationComplete)                                  \
  X(ThreadFork) X(ThreadJoin) X(ThreadTeamBegin) X(ThreadTeamEnd)              \
  X(ThreadTaskCreate) X(ThreadTaskSwitch) X(ThreadTaskComplete)                \
  X(ThreadAcquireLock) X(ThreadReleaseLock)                                    \
  X(ThreadCreate) X(ThreadBegin) X(ThreadWait) X(ThreadEnd)
// clang-format on

enum class Kind : uint8_t {
#define INSTR_OTF2_KIND(Name) Name,
  INSTR_OTF2_RECORDS(INSTR_OTF2_KIND)
#undef INSTR_OTF2_KIND
  /// Its words are in `LocationReader::Command`.
  ProgramBegin,
  /// One member of a metric: the metric, the member's position, the type and
  /// the value.
  Metric
};

struct Record {
  Kind Is;
  uint64_t Ticks;
  /// The arguments of its callback in OTF2_EvtReaderCallbacks.h, in order.
  /// A completed I/O operation's are followed by its number of calls.
  std::array<uint64_t, 6> Fields;

  uint64_t operator[](size_t I) const { return Fields[I]; }
};

/// One location's records, with their ids and clock corrected as its local
/// definitions say. Readers share nothing, so each may be on its own thread.
class LocationReader {
public:
  LocationReader(const Definitions &Defs, uint64_t Location);
  LocationReader(const LocationReader &) = delete;
  LocationReader &operator=(const LocationReader &) = delete;

  /// Null past the last record that can be read. Valid until it is popped.
  const Record *peek(size_t Ahead = 0);
  void pop() { Buffered.pop_front(); }

  const OTF2_AttributeRef CallsAttribute;
  std::deque<Record> Buffered;
  std::vector<OTF2_StringRef> Command;
  /// If records are missing: the file, and the end of a sentence about it.
  std::filesystem::path File;
  std::string Fault;

private:
  bool readLocalDefinitions(uint64_t Location);

  std::unique_ptr<OTF2_Reader, OTF2_ErrorCode (*)(OTF2_Reader *)> Reader;
  /// Null after the last record.
  OTF2_EvtReader *Events = nullptr;
};

} // namespace instr::otf2

#endif
