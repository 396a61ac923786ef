// Finds each region's paradigm and role. Score-P states them; EZTrace and TAU
// call everything a function, so names count too.
#include "abi/Api.h"
#include "analysis/import/otf2/Catalogue.h"
#include "analysis/model/Names.h"

#include <fmt/core.h>

namespace instr::otf2 {

namespace {

using abi::Paradigm;
using abi::Role;

struct Meaning {
  Role Is = Role::Function, WaitsFor = Role::Function;
};

/// Constructs that OTF2 has no role for, as instr names them; and EZTrace's.
constexpr std::pair<std::string_view, Meaning> ConstructsByName[] = {
    {"!$omp reduction", {Role::Reduction}},
    {"!$omp copyprivate", {Role::Copyprivate}},
    {"!$omp taskgroup", {Role::Taskgroup}},
    {"!$omp taskyield", {Role::Taskyield}},
    {"!$omp taskloop", {Role::Taskloop}},
    {"!$omp teams", {Role::Teams}},
    {"!$omp distribute", {Role::Distribute}},
    {"!$omp cancel", {Role::Cancel}},
    {"OpenMP Parallel", {Role::Parallel}},
    {"OpenMP For", {Role::Loop}},
    {"OpenMP barrier", {Role::Barrier}},
    {"OpenMP implicit barrier", {Role::ImplicitBarrier}},
    {"OpenMP Task wait", {Role::Taskwait}},
    {"OpenMP Set Lock", {Role::LockWait}},
    {"OpenMP Set Nest Lock", {Role::LockWait}}};

Meaning constructOf(const RegionDef &Def, bool HasSingleBodies) {
  for (const auto &[Name, Means] : ConstructsByName)
    if (Name == std::string_view(Def.Name).substr(0, Def.Name.find(" @")))
      return Means;
  if (Def.Paradigm != OTF2_PARADIGM_OPENMP)
    return {};
  switch (Def.Role) {
  case OTF2_REGION_ROLE_PARALLEL:
    return {Role::Parallel};
  case OTF2_REGION_ROLE_LOOP:
  case OTF2_REGION_ROLE_WORKSHARE:
    return {Role::Loop};
  case OTF2_REGION_ROLE_SECTIONS:
    return {Role::Sections};
  case OTF2_REGION_ROLE_SINGLE:
    // All members enter Score-P's, and only one the body in it.
    return {HasSingleBodies ? Role::Function : Role::Single};
  case OTF2_REGION_ROLE_SINGLE_SBLOCK:
    return {Role::Single};
  case OTF2_REGION_ROLE_MASTER:
    return {Role::Masked};
  case OTF2_REGION_ROLE_CRITICAL:
    return {Role::LockWait, Role::Critical};
  case OTF2_REGION_ROLE_CRITICAL_SBLOCK:
    return {Role::Critical};
  case OTF2_REGION_ROLE_ORDERED:
    return {Role::LockWait, Role::Ordered};
  case OTF2_REGION_ROLE_ORDERED_SBLOCK:
    return {Role::Ordered};
  case OTF2_REGION_ROLE_ATOMIC:
    return Def.Name.starts_with("!$omp atomic wait")
               ? Meaning{Role::LockWait, Role::Atomic}
               : Meaning{Role::Atomic};
  case OTF2_REGION_ROLE_BARRIER:
    return {Role::Barrier};
  case OTF2_REGION_ROLE_IMPLICIT_BARRIER:
    return {Role::ImplicitBarrier};
  case OTF2_REGION_ROLE_TASK:
  case OTF2_REGION_ROLE_TASK_UNTIED:
    return {Role::Task};
  case OTF2_REGION_ROLE_TASK_WAIT:
    return {Role::Taskwait};
  default:
    return {};
  }
}

/// `Role::Function` if the call does not wait.
Role roleOfThreadCall(std::string_view Name) {
  const auto Has = [&](const char *Part) {
    return Name.find(Part) != Name.npos;
  };
  return Has("sleep")                                 ? Role::Sleep
         : Has("unlock") || Has("try")                ? Role::Function
         : Name.ends_with("lock")                     ? Role::LockWait
         : Has("wait") || Has("join") || Has("futex") ? Role::Wait
                                                      : Role::Function;
}

/// `Role::Function` if it is no call on a file. EZTrace's say so only by name.
Role roleOfFileCall(const RegionDef &Def, bool HasFiles) {
  const auto IsAmong = [&](std::string_view Names) {
    return HasFiles && Def.Paradigm == OTF2_PARADIGM_USER &&
           Names.find(" " + Def.Name + " ") != Names.npos;
  };
  if (Def.Role == OTF2_REGION_ROLE_FILE_IO ||
      IsAmong(" read pread readv fread write pwrite writev fwrite "))
    return Role::Io;
  if (Def.Role == OTF2_REGION_ROLE_FILE_IO_METADATA ||
      IsAmong(" open open64 openat openat64 creat close fopen fdopen freopen "
              "fclose lseek fseek "))
    return Role::FileMetadata;
  return Role::Function;
}

Region describeRegion(const RegionDef &Def, bool HasSingleBodies,
                      bool HasFiles) {
  Region R;
  R.Name = Def.Name.substr(0, LongestName);
  R.Symbol = Def.Symbol.empty() ? R.Name : Def.Symbol;
  // TAU writes "MPI_Send()", and takes any name with "mpi" in it for MPI's.
  const std::string Bare = R.Name.substr(0, R.Name.find_first_of("( "));
  const bool IsNamedMpi = Bare.starts_with("MPI_");
  if (const abi::ApiFunction *Api =
          IsNamedMpi || Bare.starts_with("omp_") || Bare.starts_with("cu")
              ? abi::findApiFunction(Bare)
              : nullptr)
    return {Bare, Bare, Api->Paradigm,  Api->Role,  "", 0,
            0,    "",   Role::Function, Api->Traits};
  if (const Meaning Means = constructOf(Def, HasSingleBodies);
      Means.Is != Role::Function) {
    R.Paradigm = Paradigm::OpenMP;
    R.Role = Means.Is;
    R.WaitsFor = Means.WaitsFor;
    R.IsConstruct = true;
  } else if (IsNamedMpi && Def.Paradigm == OTF2_PARADIGM_MPI) {
    R.Paradigm = Paradigm::Mpi;
    R.Role = Role::Environment;
  } else if (const Role OnFile = roleOfFileCall(Def, HasFiles);
             OnFile != Role::Function) {
    R.Paradigm = Paradigm::Files;
    R.Role = OnFile;
  } else if (Def.Paradigm == OTF2_PARADIGM_PTHREAD ||
             Bare.starts_with("pthread_")) {
    R.Role = roleOfThreadCall(Bare);
    R.Paradigm = R.Role == Role::Function ? Paradigm::User : Paradigm::Threads;
  } else if (Def.Paradigm == OTF2_PARADIGM_CUDA) {
    R.Paradigm = Paradigm::Cuda;
    R.Role = Def.Role == OTF2_REGION_ROLE_DATA_TRANSFER ? Role::Transfer
             : Def.Role == OTF2_REGION_ROLE_FUNCTION    ? Role::Kernel
                                                        : Role::Environment;
  } else if (Def.Role == OTF2_REGION_ROLE_CODE) {
    R.Role = Role::Range;
  }
  // Where there is no line, writers put an API's or the program's name.
  if (Def.Line || Def.File.find('.') != Def.File.npos) {
    R.File = Def.File;
    R.Line = Def.Line;
    R.EndLine = Def.EndLine;
  }
  return R;
}

/// An archive does not say where a call is made, so each region has one site,
/// with the same number.
class SiteMaker {
public:
  explicit SiteMaker(Trace &T) : T(T) {}

  SiteRef add(const Region &R) {
    const auto [Found, IsNew] =
        Known.try_emplace({R.Name, R.File, R.Line, R.Role}, T.Sites.nextRef());
    if (!IsNew)
      return Found->second;
    Site New;
    New.Region = T.Regions.nextRef();
    New.File = R.File;
    New.Line = R.Line;
    New.Position = R.IsConstruct && R.Name.find(" @") != R.Name.npos
                       ? R.Name.substr(R.Name.find(" @") + 2)
                   : R.Line ? fmt::format("{}:{}", baseName(R.File), R.Line)
                            : baseName(R.File);
    New.Function = New.Region;
    T.Regions.push_back(R);
    T.Sites.push_back(New);
    return Found->second;
  }
  SiteRef addConstruct(const std::string &Name, Role Is,
                       const std::string &File = "", uint32_t Line = 0) {
    return add({Name, Name, Paradigm::OpenMP, Is, File, Line, Line, "",
                Role::Function, 0, /*IsConstruct=*/true});
  }

  /// Reports know a construct's implicit barrier by its first line, and Score-P
  /// gives the barrier its last.
  void linkBarriers() {
    std::map<std::pair<std::string, uint32_t>, SiteRef> Barriers;
    for (SiteRef Id{}; Id < T.Sites.size(); ++Id)
      if (const Region &R = T.regionOf(Id); R.Role == Role::ImplicitBarrier)
        Barriers[{R.File, R.Line}] = Id;
    const auto Take = [&](const Region &Of) {
      for (const uint32_t Line : {Of.Line, Of.EndLine})
        if (const auto Found = Barriers.find({Of.File, Line});
            Line && Found != Barriers.end()) {
          const SiteRef Id = Found->second;
          T.Regions[T.Sites[Id].Region].Line = Of.Line;
          if (Line != Of.Line)
            Barriers.erase(Found);
          return Id;
        }
      return NoSite;
    };
    for (const Region &R : T.Regions)
      if (abi::isShared(R.Role))
        Take(R);
    for (SiteRef Id{}; Id < T.Sites.size(); ++Id)
      if (const Region R = T.regionOf(Id);
          R.Role == Role::Parallel || R.Role == Role::Teams) {
        const std::string At = T.Sites[Id].Position;
        SiteRef Barrier = Take(R);
        if (Barrier == NoSite)
          Barrier = addConstruct("!$omp implicit barrier" +
                                     (At.empty() ? "" : " @" + At),
                                 Role::ImplicitBarrier, R.File, R.Line);
        T.Sites[Id].EndBarrier = Barrier;
      }
  }

private:
  Trace &T;
  std::map<std::tuple<std::string, std::string, uint32_t, Role>, SiteRef> Known;
};

} // namespace

void catalogueRegions(const Definitions &Defs, Trace &T, Catalogue &Into) {
  const bool HasSingleBodies =
      std::ranges::any_of(Defs.Regions, [](const auto &Each) {
        return Each.second.Role == OTF2_REGION_ROLE_SINGLE_SBLOCK;
      });
  SiteMaker Sites(T);
  for (const auto &[Id, Def] : Defs.Regions)
    // EZTrace enters this one without regard to nesting.
    Into.Sites[Id] = Def.Name == "EZTrace finalize"
                         ? NoSite
                         : Sites.add(describeRegion(Def, HasSingleBodies,
                                                    !Defs.Handles.empty()));
  if (!Defs.Teams.empty())
    Into.AnyParallel = Sites.addConstruct("!$omp parallel", Role::Parallel);
  if (std::ranges::count(T.Regions, Role::Task, &Region::Role))
    Into.AnyTask = Sites.addConstruct("!$omp task", Role::Task);
  Sites.linkBarriers();

  for (const auto &[Id, Member] : Defs.MetricMembers) {
    const size_t Slot =
        std::ranges::find(Into.Counters, Member.Name) - Into.Counters.begin();
    if (!Member.IsCounter || Slot == abi::MostCounters) {
      Into.Values[Id] = Sites.add({Member.Name, Member.Name, Paradigm::User,
                                   Role::Value, "", 0, 0, ""});
      continue;
    }
    Into.CounterSlots[Id] = Slot;
    if (Slot == Into.Counters.size())
      Into.Counters.push_back(Member.Name);
  }
}

} // namespace instr::otf2
