// One process's folder, read as it is stored: definitions and stream snapshots.
#ifndef INSTR_ANALYSIS_IMPORT_NATIVE_PROCESSFILES_H
#define INSTR_ANALYSIS_IMPORT_NATIVE_PROCESSFILES_H

#include "abi/Definitions.h"
#include "analysis/import/native/StoredTotals.h"
#include "analysis/import/native/StreamReader.h"

#include <algorithm>
#include <deque>
#include <map>

namespace instr {

/// The definitions point into this object, so it can be moved but not copied.
struct ProcessFiles {
  ProcessFiles() = default;
  ProcessFiles(ProcessFiles &&) = default;
  ProcessFiles &operator=(ProcessFiles &&) = default;

  StreamSnapshot Definitions;
  /// Absent if the process was ended before it wrote anything, or if damaged.
  std::optional<abi::ProcessDef> Process;
  /// At most one of these is there.
  std::optional<abi::ExitDef> Exit, Exec;
  std::optional<abi::RankDef> Rank;
  std::vector<abi::ModuleDef> Modules;
  /// Those after the inherited ones.
  std::vector<abi::RegionDef> Regions;
  uint64_t regionCount() const {
    return (Process ? Process->Inherited : 0) + Regions.size();
  }
  std::vector<abi::ThreadDef> Threads;
  std::vector<abi::SwitchedOffDef> SwitchedOff;
  std::vector<abi::CommDef> Comms;
  std::vector<abi::CommNameDef> CommNames;
  std::vector<abi::OmissionDef> Omissions;
  std::vector<abi::RuleUseDef> RuleUses;
  std::vector<abi::DeviceWorkDef> DeviceWork;
  std::vector<abi::DeviceCallDef> DeviceCalls;
  std::vector<abi::DeviceStatusDef> DeviceStatus;
  std::optional<abi::CountersDef> Counters;
  std::vector<abi::LocationDef> Locations;
  std::vector<abi::SyncObjectDef> SyncObjects;
  std::vector<abi::ThreadNameDef> ThreadNames;
  std::vector<abi::PlacementDef> Placements;
  std::vector<abi::PathDef> Paths;
  /// Each with its stack and its last counts.
  std::vector<abi::HeapSiteDef> HeapSites;
  std::vector<abi::ResidentDef> Resident;
  std::optional<abi::FoldingDef> Folding;
  /// Those of a later release, which are skipped.
  uint64_t UnknownDefinitions = 0;
  StoredTotals Totals;
  /// By thread index.
  std::map<uint32_t, StreamSnapshot> Streams;
  /// Of the definitions, the totals and the ring, as the end of a sentence
  /// about each; or "".
  std::string Fault, TotalsFault, RingFault;
  uint64_t RingSize = 0;

  /// The definitions and the totals as they are stored.
  std::vector<uint8_t> Bytes;
  std::string TotalsBytes;
  std::deque<std::vector<uint32_t>> Lists;
};

inline bool isInstrumented(const ProcessFiles &P,
                           const abi::ModuleDef &Module) {
  return std::ranges::any_of(P.Regions, [&](const abi::RegionDef &Each) {
    return Each.Module == Module.Id && Each.Role == abi::Role::Function;
  });
}

ProcessFiles readProcessFiles(const std::filesystem::path &Folder);
/// Only that part of it.
void readDefinitions(const std::filesystem::path &Folder, ProcessFiles &P);
/// Fills in what the stored bytes say.
void parseProcessFiles(ProcessFiles &P);

} // namespace instr

#endif
