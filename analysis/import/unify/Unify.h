// The steps by which `importTrace` makes one trace of many processes' files.
#ifndef INSTR_ANALYSIS_IMPORT_UNIFY_UNIFY_H
#define INSTR_ANALYSIS_IMPORT_UNIFY_UNIFY_H

#include "abi/MemberRuns.h"
#include "analysis/import/native/TraceFiles.h"
#include "analysis/import/symbols/SymbolAnswers.h"
#include "analysis/model/Trace.h"

#include <unordered_map>

namespace instr {

/// A line of a script, as reports name it.
struct ScriptPosition {
  std::string Function, File;
  uint32_t Line, FirstLine;
  auto tied() const { return std::tie(Function, File, Line, FirstLine); }
};
ScriptPosition scriptPositionOf(const ProcessFiles &Files,
                                const abi::LocationDef &At);

/// Gives equal regions of different processes one id, and names them.
class RegionUnifier {
public:
  RegionUnifier(Trace &Into, SymbolAnswers &Binaries)
      : Into(Into), Binaries(Binaries) {}
  /// `P.Sites` has those that it inherits.
  void add(const ProcessFiles &Files, Process &P);
  /// After `add`. The times are left as CLOCK_MONOTONIC gave them, for
  /// `fitClocks`.
  void addDevices(const ProcessFiles &Files, Process &P);

  /// After `add`. The points are empty until every process has named its
  /// functions, and `resolvePoints` is called.
  void addPoints(const ProcessFiles &Files, Process &P);
  void resolvePoints();

private:
  using ModulesById = std::unordered_map<uint32_t, abi::ModuleDef>;
  /// The line of the user's that a site serves.
  struct UsersCall {
    std::string Function, File;
    uint32_t Line;
    /// The site is in a template of the user's, so its own line matters too.
    bool KeepsOwn = false;
  };
  std::optional<UsersCall> findUsersCall(const ProcessFiles &Files,
                                         ModulesById &Modules, const Process &P,
                                         const abi::RegionDef &Def);
  CodePosition ownPosition(const abi::RegionDef &Def,
                           const abi::ModuleDef &Module);

  void resolveScriptPoints();
  void resolveNativePoints();
  void lowerFirstLine(const CodePoint::Scope &Sampled);
  void markRuntimes();
  SiteRef siteOfFunction(const std::string &Module, const CodeScope &Scope);
  SiteRef createSite(const abi::RegionDef &Def, const abi::ModuleDef &Module,
                     const std::optional<UsersCall> &Served);
  SiteRef addSite(Site New, Region Of);
  void nameMainPrograms();

  Trace &Into;
  SymbolAnswers &Binaries;
  /// By path, build id and address.
  std::map<std::tuple<std::string, std::string, uint64_t>, PointRef> PointIds;
  std::map<ScriptPosition, PointRef> ScriptPointIds;
  std::map<SiteRef, UsersCall> UsersCalls;
  /// By module and symbol.
  std::multimap<std::pair<std::string, std::string>, SiteRef> FunctionSites;
  std::unordered_map<std::string, SiteRef> Definitions, SiteIds;
  std::unordered_map<std::string, RegionRef> RegionIds;
  std::unordered_map<std::string, uint32_t> Functions, Namesakes;
  /// By the path of a Fortran executable.
  std::map<std::string, FortranProgram> MainPrograms;
};

/// What the steps below need of a process once its files are let go.
struct ProcessFacts {
  std::string BootId;
  bool CountsCycles = false;
  abi::ClockPair Start{}, Latest{};
  uint64_t RealTime = 0, ExitTicks = 0;
  bool WasForked = false, EndsInExec = false;
  std::string Job;
  uint32_t WorldRank = 0, WorldSize = 0;
  /// Its members as they are stored: listed, or in runs.
  struct Group {
    std::vector<uint32_t> Listed, Runs;
    uint64_t size() const { return Listed.size() + abi::countInRuns(Runs); }
    auto tied() const { return std::tie(Listed, Runs); }
  };
  struct Comm {
    abi::CommKind Shape;
    uint32_t Parent, Order;
    Group Members, RemoteMembers;
    abi::CommOrigin Origin;
    uint64_t Ticks;
    std::string Name;
  };
  std::vector<Comm> Comms;
  std::string FolderName;
  /// CLOCK_MONOTONIC here, just before its files were read.
  uint64_t SeenAt = 0;
  /// That of its definitions; see `abi::StreamHeader`.
  uint32_t Saver = 0;
};

/// `Facts` runs parallel to `T.Processes`.
void fitClocks(Trace &T, const std::vector<ProcessFacts> &Facts,
               const TraceFiles &Files);
/// Needs the clocks. Sorts the processes.
void assignRanks(Trace &T, const std::vector<ProcessFacts> &Facts);
/// All the steps.
/// Damage to its symbols is added to `Stored.Faults`, which a pack inherits.
Trace unifyDefinitions(TraceFiles &Stored, SymbolAnswers &Binaries);

} // namespace instr

#endif
