// What the OTF2 export settles before it writes events: locations and teams.
#ifndef INSTR_ANALYSIS_EXPORT_OTF2PLAN_H
#define INSTR_ANALYSIS_EXPORT_OTF2PLAN_H

#include "analysis/base/Spool.h"
#include "analysis/model/Coverage.h"

#include <map>
#include <otf2/otf2.h>

namespace instr {

struct Otf2Plan {
  /// By rank, and one more. A rank that was not recorded has one empty
  /// location, because communicators name it.
  std::vector<uint64_t> FirstLocation;
  /// The devices' streams, whose locations follow all threads'.
  std::vector<std::pair<const Process *, const DeviceStream *>> Streams;
  /// Each metric class's members: a process's counters, or one of the program's
  /// values.
  std::map<std::vector<std::string>, OTF2_MetricRef> Counters;
  std::map<RegionRef, OTF2_MetricRef> Values;
  /// The processes' programs, whose names are the first strings.
  std::map<std::string, OTF2_StringRef> Programs;
  /// By location; filled as the events are written.
  std::vector<uint64_t> EventCounts;

  /// By communicator. One with members in another job cannot be defined, so its
  /// messages are left out.
  std::vector<bool> IsNameable;
  /// By communicator: its id among OTF2's communicators, windows, I/O handles
  /// or groups.
  std::vector<uint32_t> Refs;
  /// The trace's own communicators; the teams' follow.
  uint32_t MpiComms = 0;
  /// By rank, and one more: the I/O handle of its first path. They follow
  /// MPI's.
  std::vector<uint32_t> FirstHandle;

  /// Teams with the same threads and parent are one communicator. Parents come
  /// first.
  struct TeamComm {
    std::vector<uint64_t> Locations;
    OTF2_CommRef Parent;
  };
  std::vector<TeamComm> TeamComms;
  /// By rank: where its own begin in `TeamComms`; and in the order of
  /// `Team::Ordinal`, each team's index from there. In a crew, a member has the
  /// second only for its own ranks.
  std::vector<uint32_t> FirstTeamComm;
  std::vector<Spool<uint64_t>> Teams;
  /// By rank and thread, likewise: for the thread's tasks outside every team.
  std::vector<std::map<uint32_t, uint32_t>> LoneTeams;
};

/// A team's first record must name all its members, so this reads the events of
/// the processes that use OpenMP.
Otf2Plan planOtf2(const Trace &T, bool WithDevices);

void writeOtf2Events(OTF2_Archive *Archive, const Trace &T,
                     const Selection &Only, Otf2Plan &Plan, Coverage &Run);
/// The rest of the locations' files.
void completeOtf2Locations(OTF2_Archive *Archive, const Trace &T,
                           const Selection &Only, Otf2Plan &Plan);
void writeOtf2Definitions(OTF2_Archive *Archive, const Trace &T,
                          const Otf2Plan &Plan, Time Begin, Time End);

/// Throws an `Error` with libotf2's first complaint.
[[noreturn]] void failOtf2();
inline void check(OTF2_ErrorCode Code) {
  if (Code != OTF2_SUCCESS)
    failOtf2();
}
template <class T> T *check(T *Handle) {
  if (!Handle)
    failOtf2();
  return Handle;
}

} // namespace instr

#endif
