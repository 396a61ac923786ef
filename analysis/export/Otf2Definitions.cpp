// Writes the global definitions of an OTF2 archive, in the order and with the
// conventions that Vampir and Scalasca rely on.
#include "analysis/base/Format.h"
#include "analysis/export/Otf2Files.h"
#include "analysis/export/Otf2Plan.h"
#include "analysis/model/Names.h"

#include <fmt/core.h>
#include <map>
#include <numeric>
#include <unordered_map>

namespace instr {

namespace {

OTF2_RegionRole roleOf(const Region &R) {
  using abi::Role;
  // Scalasca takes a region's own time in these roles for waiting.
  if (R.WaitsFor == Role::Critical)
    return OTF2_REGION_ROLE_CRITICAL;
  if (R.WaitsFor == Role::Ordered)
    return OTF2_REGION_ROLE_ORDERED;
  if (R.WaitsFor == Role::Atomic)
    return OTF2_REGION_ROLE_ATOMIC;
  switch (R.Role) {
  case Role::PointToPoint:
    return OTF2_REGION_ROLE_POINT2POINT;
  case Role::Barrier:
    return OTF2_REGION_ROLE_BARRIER;
  case Role::OneToAll:
    return OTF2_REGION_ROLE_COLL_ONE2ALL;
  case Role::AllToOne:
    return OTF2_REGION_ROLE_COLL_ALL2ONE;
  case Role::AllToAll:
    return OTF2_REGION_ROLE_COLL_ALL2ALL;
  case Role::OtherCollective:
    return OTF2_REGION_ROLE_COLL_OTHER;
  case Role::OneSided:
    return OTF2_REGION_ROLE_RMA;
  case Role::Io:
    return OTF2_REGION_ROLE_FILE_IO;
  case Role::FileMetadata:
    return OTF2_REGION_ROLE_FILE_IO_METADATA;
  case Role::Parallel:
  case Role::Teams:
    return OTF2_REGION_ROLE_PARALLEL;
  case Role::Loop:
  case Role::Distribute:
    return OTF2_REGION_ROLE_LOOP;
  case Role::Sections:
    return OTF2_REGION_ROLE_SECTIONS;
  case Role::Single:
    return OTF2_REGION_ROLE_SINGLE;
  case Role::Masked:
    return OTF2_REGION_ROLE_MASTER;
  case Role::Critical:
    return OTF2_REGION_ROLE_CRITICAL_SBLOCK;
  case Role::Ordered:
    return OTF2_REGION_ROLE_ORDERED_SBLOCK;
  case Role::Atomic:
    return OTF2_REGION_ROLE_ATOMIC;
  case Role::Taskwait:
  case Role::Taskgroup:
    return OTF2_REGION_ROLE_TASK_WAIT;
  case Role::Taskloop:
    return OTF2_REGION_ROLE_TASK_CREATE;
  case Role::ImplicitBarrier:
    return OTF2_REGION_ROLE_IMPLICIT_BARRIER;
  case Role::Task:
    return OTF2_REGION_ROLE_TASK;
  case Role::Range:
    return OTF2_REGION_ROLE_CODE;
  case Role::Allocate:
    return OTF2_REGION_ROLE_ALLOCATE;
  case Role::Deallocate:
    return OTF2_REGION_ROLE_DEALLOCATE;
  case Role::Transfer:
    return OTF2_REGION_ROLE_DATA_TRANSFER;
  case Role::LockWait:
  case Role::Lock:
  case Role::Copyprivate:
  case Role::Launch:
  case Role::Synchronize:
  case Role::Reduction:
    return OTF2_REGION_ROLE_WRAPPER;
  default:
    return OTF2_REGION_ROLE_FUNCTION;
  }
}

struct ParadigmRow {
  OTF2_Paradigm Id;
  const char *Name;
  OTF2_ParadigmClass Class;
};
/// By `abi::Paradigm`.
constexpr ParadigmRow Paradigms[abi::ParadigmCount] = {
    {OTF2_PARADIGM_COMPILER, nullptr, 0},
    {OTF2_PARADIGM_MPI, "MPI", OTF2_PARADIGM_CLASS_PROCESS},
    {OTF2_PARADIGM_OPENMP, "OpenMP", OTF2_PARADIGM_CLASS_THREAD_FORK_JOIN},
    {OTF2_PARADIGM_CUDA, "CUDA", OTF2_PARADIGM_CLASS_ACCELERATOR},
    {OTF2_PARADIGM_PTHREAD, "PTHREAD", OTF2_PARADIGM_CLASS_THREAD_CREATE_WAIT},
    {OTF2_PARADIGM_NONE, nullptr, 0}};

std::vector<uint64_t> countUpTo(size_t Size) {
  std::vector<uint64_t> Numbers(Size);
  std::iota(Numbers.begin(), Numbers.end(), 0);
  return Numbers;
}

class DefinitionWriter {
public:
  DefinitionWriter(OTF2_GlobalDefWriter *Out, const Trace &T,
                   const Otf2Plan &Plan)
      : Out(Out), T(T), Plan(Plan) {
    for (const auto &[Name, Id] : Plan.Programs)
      text(Name);
  }

  void writeParadigms() {
    bool IsUsed[abi::ParadigmCount] = {};
    for (const Region &R : T.Regions)
      IsUsed[static_cast<unsigned>(R.Paradigm)] = true;
    for (unsigned I = 0; I < abi::ParadigmCount; ++I)
      if (const ParadigmRow &Row = Paradigms[I]; IsUsed[I] && Row.Name)
        check(OTF2_GlobalDefWriter_WriteParadigm(Out, Row.Id, text(Row.Name),
                                                 Row.Class));
  }

  void writeLocations() {
    std::vector<const Process *> ByRank(T.Ranks);
    for (const Process &P : T.Processes)
      ByRank[P.Rank] = &P;
    writeNode(0, "machine", "machine", OTF2_UNDEFINED_SYSTEM_TREE_NODE,
              OTF2_SYSTEM_TREE_DOMAIN_MACHINE);
    std::map<std::string, OTF2_SystemTreeNodeRef> Hosts;
    for (uint32_t Rank = 0; Rank < T.Ranks; ++Rank) {
      const Process *P = ByRank[Rank];
      const auto [Host, IsNew] =
          Hosts.try_emplace(P ? P->Host : "not recorded", Hosts.size() + 1);
      if (IsNew)
        writeNode(Host->second, Host->first, "node", 0,
                  OTF2_SYSTEM_TREE_DOMAIN_SHARED_MEMORY);
      const std::string Name =
          P && !P->UsesMpi ? fmt::format("{} {}", baseName(P->Program), P->Pid)
                           : fmt::format("MPI Rank {}", Rank);
      check(OTF2_GlobalDefWriter_WriteLocationGroup(
          Out, Rank, text(Name), OTF2_LOCATION_GROUP_TYPE_PROCESS, Host->second,
          OTF2_UNDEFINED_LOCATION_GROUP));
    }
    std::map<std::pair<uint32_t, uint32_t>, OTF2_LocationGroupRef> Devices;
    for (const auto &[P, Stream] : Plan.Streams)
      if (const auto [Group, IsNew] = Devices.try_emplace(
              {P->Rank, Stream->Device}, T.Ranks + Devices.size());
          IsNew)
        check(OTF2_GlobalDefWriter_WriteLocationGroup(
            Out, Group->second,
            text(fmt::format("CUDA device {}", Stream->Device)),
            OTF2_LOCATION_GROUP_TYPE_ACCELERATOR, Hosts[P->Host], P->Rank));
    for (uint32_t Rank = 0; Rank < T.Ranks; ++Rank)
      for (uint64_t First = Plan.FirstLocation[Rank], Id = First;
           Id < Plan.FirstLocation[Rank + 1]; ++Id)
        check(OTF2_GlobalDefWriter_WriteLocation(
            Out, Id,
            text(Id == First ? "Master thread"
                             : fmt::format("Thread {}", Id - First)),
            OTF2_LOCATION_TYPE_CPU_THREAD, Plan.EventCounts[Id], Rank));
    uint64_t Id = Plan.FirstLocation.back();
    for (const auto &[P, Stream] : Plan.Streams) {
      check(OTF2_GlobalDefWriter_WriteLocation(
          Out, Id, text(fmt::format("CUDA[{}:{}]", Stream->Device, Stream->Id)),
          OTF2_LOCATION_TYPE_ACCELERATOR_STREAM, Plan.EventCounts[Id],
          Devices[{P->Rank, Stream->Device}]));
      ++Id;
    }
  }

  void writeMetrics() {
    OTF2_MetricMemberRef Next = 0;
    const auto WriteClass = [&](OTF2_MetricRef Id,
                                const std::vector<std::string> &Names,
                                bool AreCounters) {
      std::vector<OTF2_MetricMemberRef> Members;
      for (const std::string &Name : Names) {
        check(OTF2_GlobalDefWriter_WriteMetricMember(
            Out, Next, text(Name), text(""),
            AreCounters ? OTF2_METRIC_TYPE_PAPI : OTF2_METRIC_TYPE_USER,
            AreCounters ? OTF2_METRIC_ACCUMULATED_START
                        : OTF2_METRIC_ABSOLUTE_POINT,
            AreCounters ? OTF2_TYPE_UINT64 : OTF2_TYPE_DOUBLE,
            OTF2_BASE_DECIMAL, 0, text("#")));
        Members.push_back(Next++);
      }
      check(OTF2_GlobalDefWriter_WriteMetricClass(
          Out, Id, Members.size(), Members.data(),
          AreCounters ? OTF2_METRIC_SYNCHRONOUS_STRICT
                      : OTF2_METRIC_ASYNCHRONOUS,
          OTF2_RECORDER_KIND_CPU));
    };
    for (const auto &[Names, Id] : Plan.Counters)
      WriteClass(Id, Names, true);
    for (const auto &[RegionId, Id] : Plan.Values)
      WriteClass(Id, {T.Regions[RegionId].Name}, false);
  }

  void writeRegions() {
    for (RegionRef Id{}; Id < T.Regions.size(); ++Id) {
      const Region &R = T.Regions[Id];
      const ParadigmRow &Row = Paradigms[static_cast<unsigned>(R.Paradigm)];
      // Scalasca knows MPI's regions by this "file".
      const std::string File = R.File.empty() && Row.Name ? Row.Name : R.File;
      check(OTF2_GlobalDefWriter_WriteRegion(
          Out, Id, text(R.Name), text(R.Symbol), text(""), roleOf(R),
          R.Role == abi::Role::Range ? OTF2_Paradigm{OTF2_PARADIGM_USER}
                                     : Row.Id,
          OTF2_REGION_FLAG_NONE, text(File), R.Line,
          std::max(R.Line, R.EndLine)));
    }
  }

  void writeMpiComms() {
    if (T.MpiRanks)
      writeGroup(OTF2_GROUP_TYPE_COMM_LOCATIONS, OTF2_PARADIGM_MPI,
                 {Plan.FirstLocation.begin(),
                  Plan.FirstLocation.begin() + T.MpiRanks});
    // Events refer to these by the ids that the plan has given them.
    for (const Communicator &C : T.Comms)
      if (C.Shape == abi::CommKind::Group)
        writeNewGroup(OTF2_GROUP_TYPE_COMM_GROUP, OTF2_PARADIGM_MPI,
                      known(C.Members));
    for (uint32_t Id = 0; Id < T.Comms.size(); ++Id)
      if (T.Comms[Id].Shape <= abi::CommKind::Inter)
        writeComm(Id);
  }

  void writeWindowsAndFiles() {
    for (uint32_t Id = 0; Id < T.Comms.size(); ++Id) {
      const Communicator &C = T.Comms[Id];
      if (C.Shape == abi::CommKind::Window)
        check(OTF2_GlobalDefWriter_WriteRmaWin(
            Out, Plan.Refs[Id], text(T.commName(Id)), Plan.Refs[C.Parent],
            OTF2_RMA_WIN_FLAG_CREATE_DESTROY_EVENTS));
      if (C.Shape != abi::CommKind::File)
        continue;
      if (Files.empty())
        check(OTF2_GlobalDefWriter_WriteIoParadigm(
            Out, 0, text("MPI-IO"), text("MPI-IO"),
            OTF2_IO_PARADIGM_CLASS_PARALLEL, OTF2_IO_PARADIGM_FLAG_NONE, 0,
            nullptr, nullptr, nullptr));
      check(OTF2_GlobalDefWriter_WriteIoHandle(
          Out, Plan.Refs[Id], text(C.Name), fileNamed(C.Name), 0,
          OTF2_IO_HANDLE_FLAG_NONE, Plan.Refs[C.Parent],
          OTF2_UNDEFINED_IO_HANDLE));
    }
  }

  /// After MPI's files. See Otf2Files.h.
  void writeProcessesFiles() {
    const OTF2_IoParadigmRef Posix = !Files.empty();
    if (Plan.FirstHandle.front() == Plan.FirstHandle.back())
      return;
    check(OTF2_GlobalDefWriter_WriteAttribute(
        Out, CallsAttribute, text("instr::calls"),
        text("The number of calls that the operation sums"), OTF2_TYPE_UINT64));
    check(OTF2_GlobalDefWriter_WriteIoParadigm(
        Out, Posix, text("POSIX"), text("POSIX I/O"),
        OTF2_IO_PARADIGM_CLASS_SERIAL, OTF2_IO_PARADIGM_FLAG_OS, 0, nullptr,
        nullptr, nullptr));
    for (const Process &P : T.Processes)
      for (size_t Id = 1; Id < P.Paths.size(); ++Id) {
        const OTF2_IoHandleRef Handle = Plan.FirstHandle[P.Rank] + Id - 1;
        check(OTF2_GlobalDefWriter_WriteIoHandle(
            Out, Handle, text(P.Paths[Id]), fileNamed(P.Paths[Id]), Posix,
            OTF2_IO_HANDLE_FLAG_PRE_CREATED, OTF2_UNDEFINED_COMM,
            OTF2_UNDEFINED_IO_HANDLE));
        check(OTF2_GlobalDefWriter_WriteIoPreCreatedHandleState(
            Out, Handle, OTF2_IO_ACCESS_MODE_READ_WRITE,
            OTF2_IO_STATUS_FLAG_NONE));
      }
  }

  void writeTeams() {
    if (Plan.TeamComms.empty())
      return;
    writeGroup(OTF2_GROUP_TYPE_COMM_LOCATIONS, OTF2_PARADIGM_OPENMP,
               countUpTo(Plan.FirstLocation.back()));
    OTF2_CommRef Id = Plan.MpiComms;
    for (const Otf2Plan::TeamComm &Team : Plan.TeamComms)
      check(OTF2_GlobalDefWriter_WriteComm(
          Out, Id++, text("Thread team"),
          writeGroup(OTF2_GROUP_TYPE_COMM_GROUP, OTF2_PARADIGM_OPENMP,
                     Team.Locations),
          Team.Parent, OTF2_COMM_FLAG_NONE));
  }

private:
  static std::vector<uint64_t> known(std::vector<uint32_t> Members) {
    std::erase(Members, None);
    return {Members.begin(), Members.end()};
  }

  void writeComm(uint32_t Id) {
    const Communicator &C = T.Comms[Id];
    const auto GroupOf = [&](const std::vector<uint32_t> &Members) {
      return writeGroup(C.Shape == abi::CommKind::Self
                            ? OTF2_GROUP_TYPE_COMM_SELF
                            : OTF2_GROUP_TYPE_COMM_GROUP,
                        OTF2_PARADIGM_MPI, known(Members));
    };
    const OTF2_StringRef Name = text(T.commName(Id));
    const OTF2_GroupRef Group = GroupOf(C.Members);
    const OTF2_CommRef Parent =
        C.Parent == None ? OTF2_UNDEFINED_COMM : Plan.Refs[C.Parent];
    check(C.Shape == abi::CommKind::Inter
              ? OTF2_GlobalDefWriter_WriteInterComm(
                    Out, Plan.Refs[Id], Name, Group, GroupOf(C.OtherMembers),
                    OTF2_UNDEFINED_COMM, OTF2_COMM_FLAG_NONE)
              : OTF2_GlobalDefWriter_WriteComm(Out, Plan.Refs[Id], Name, Group,
                                               Parent, OTF2_COMM_FLAG_NONE));
  }

  OTF2_IoFileRef fileNamed(const std::string &Path) {
    const auto [File, IsNew] = Files.try_emplace(Path, Files.size());
    if (IsNew)
      check(OTF2_GlobalDefWriter_WriteIoRegularFile(Out, File->second,
                                                    text(Path), 0));
    return File->second;
  }

  /// Defines the string at its first use.
  OTF2_StringRef text(const std::string &Text) {
    const auto [Found, IsNew] = Strings.try_emplace(Text, Strings.size());
    constexpr size_t Longest = 100000;
    if (IsNew)
      check(OTF2_GlobalDefWriter_WriteString(
          Out, Found->second, printable(Text.substr(0, Longest)).c_str()));
    return Found->second;
  }

  void writeNode(OTF2_SystemTreeNodeRef Id, const std::string &Name,
                 const char *Class, OTF2_SystemTreeNodeRef Parent,
                 OTF2_SystemTreeDomain Domain) {
    check(OTF2_GlobalDefWriter_WriteSystemTreeNode(Out, Id, text(Name),
                                                   text(Class), Parent));
    check(OTF2_GlobalDefWriter_WriteSystemTreeNodeDomain(Out, Id, Domain));
  }

  OTF2_GroupRef writeGroup(OTF2_GroupType Type, OTF2_Paradigm Paradigm,
                           const std::vector<uint64_t> &Members) {
    const auto [Found, IsNew] =
        Groups.try_emplace({Type, Paradigm, Members}, GroupCount);
    if (IsNew)
      writeNewGroup(Type, Paradigm, Members);
    return Found->second;
  }

  void writeNewGroup(OTF2_GroupType Type, OTF2_Paradigm Paradigm,
                     const std::vector<uint64_t> &Members) {
    check(OTF2_GlobalDefWriter_WriteGroup(Out, GroupCount++, text(""), Type,
                                          Paradigm, OTF2_GROUP_FLAG_NONE,
                                          Members.size(), Members.data()));
  }

  OTF2_GroupRef GroupCount = 0;
  OTF2_GlobalDefWriter *Out;
  const Trace &T;
  const Otf2Plan &Plan;
  std::unordered_map<std::string, OTF2_StringRef> Strings;
  std::map<std::string, OTF2_IoFileRef> Files;
  std::map<std::tuple<OTF2_GroupType, OTF2_Paradigm, std::vector<uint64_t>>,
           OTF2_GroupRef>
      Groups;
};

} // namespace

void writeOtf2Definitions(OTF2_Archive *Archive, const Trace &T,
                          const Otf2Plan &Plan, Time Begin, Time End) {
  OTF2_GlobalDefWriter *Out = check(OTF2_Archive_GetGlobalDefWriter(Archive));
  check(OTF2_GlobalDefWriter_WriteClockProperties(
      Out, 1000000000, Begin, End - Begin + 1, T.Origin + Begin));
  DefinitionWriter Writer(Out, T, Plan);
  Writer.writeParadigms();
  Writer.writeLocations();
  Writer.writeRegions();
  Writer.writeMetrics();
  Writer.writeMpiComms();
  Writer.writeTeams();
  Writer.writeWindowsAndFiles();
  Writer.writeProcessesFiles();
  check(OTF2_Archive_CloseGlobalDefWriter(Archive, Out));
}

} // namespace instr
