// Turns the OTF2 records of one process into instr's events. It takes the
// threads' records in order of time, since only that tells whether a lock was
// contended.
#ifndef INSTR_ANALYSIS_IMPORT_OTF2_TRANSLATOR_H
#define INSTR_ANALYSIS_IMPORT_OTF2_TRANSLATOR_H

#include "analysis/import/otf2/Catalogue.h"
#include "analysis/import/otf2/EventBuffer.h"

namespace instr::otf2 {

/// What the translation says of a process, besides filling it in.
struct Translation {
  uint64_t FirstTicks = UINT64_MAX, LastTicks = 0;
  std::vector<std::string> Command, Faults;
  /// Counts of what the notes must mention.
  uint64_t MisplacedLeaves = 0, Samples = 0, Flushes = 0, Pauses = 0,
           ReceivesWithoutEnd = 0, UnknownTeams = 0;
};

class Translator {
public:
  /// `Locations` are the process's; its main thread is the first.
  Translator(const Definitions &Defs, const Catalogue &Known, const Trace &T,
             const std::vector<uint64_t> &Locations, Process &P)
      : Defs(Defs), Known(Known), T(T), Locations(Locations), P(P) {}

  Translation run();

private:
  /// A region that the archive has entered, or a thread's part in a team.
  struct Open {
    SiteRef Site;
    enum : uint8_t {
      Call,
      Task,
      Member,
      /// It has no frame, or its frame has been closed early.
      Silent
    } Is;
  };
  /// A team's communicator, and how often a thread has been in it; or a task by
  /// those, its creator and its generation.
  using TeamKey = std::pair<uint64_t, uint64_t>;
  using TaskKey = std::tuple<TeamKey, uint64_t, uint64_t>;

  struct ThreadTranslation {
    ThreadTranslation(const Definitions &Defs, uint64_t Location)
        : Location(Location), In(Defs, Location) {}
    const uint64_t Location;
    LocationReader In;
    std::shared_ptr<EventBuffer> Out;
    uint32_t Number = 0;
    uint64_t Now = 0;
    std::vector<Open> Stack;
    /// For each fork without its join, the size of the stack.
    std::vector<size_t> Forks;
    std::map<uint64_t, uint64_t> TeamCounts;
    /// It has been a member of another thread's team.
    bool IsWorker = false;
    /// The task that it has switched to; and the last that an event named.
    TaskKey Task{};
    uint64_t LastTaskId = 0;
    /// The lock that its innermost call is for.
    std::optional<uint64_t> Joined;
    std::array<uint64_t, abi::MostCounters> Counts{};
    abi::Event Changes{abi::EventKind::Counts, 0, {}};
    /// By handle and matching id: the records that began file operations.
    std::map<std::pair<uint64_t, uint64_t>, Record> FileOperations;

    template <class Event> void put(const Event &Fields) {
      abi::Event E;
      Fields.copyTo(E);
      Out->put(E, Now);
    }
    TaskKey taskOf(const Record &R) {
      return {{R[0], TeamCounts[R[0]]}, R[1], R[2]};
    }
    /// The next record that is no metric; `Ahead` is moved past it.
    const Record *next(size_t &Ahead);
    /// Ends its events here.
    void refuse(const char *What);
  };

  void addStream(uint64_t Location);
  void apply(ThreadTranslation &S, const Record &R);
  void finish(ThreadTranslation &S);
  /// The site that a record enters or leaves; else `NoSite`.
  SiteRef siteOf(const Record *R, bool Enters) const;
  /// The process's own number for it.
  uint64_t idOf(SiteRef Site);
  void enter(ThreadTranslation &S, SiteRef Site);
  void leave(ThreadTranslation &S, SiteRef Site);
  /// Closes the innermost frame, which stays on the stack as a silent one.
  void close(ThreadTranslation &S);
  void closeDownTo(ThreadTranslation &S, size_t Size);
  void addMetric(ThreadTranslation &S, const Record &R);

  // TranslateThreads.cpp
  bool applyThreads(ThreadTranslation &S, const Record &R);
  SiteRef parallelRegionAt(ThreadTranslation &S, size_t Ahead) const;
  void beginMember(ThreadTranslation &S, const Record &R);
  bool endsMembersPart(ThreadTranslation &S, SiteRef Barrier) const;
  uint64_t taskDelta(ThreadTranslation &S, const TaskKey &Task);
  void beginWait(ThreadTranslation &S, const Region &Call);
  uint64_t objectOf(uint64_t Address, abi::SyncType Type);
  void applyLock(ThreadTranslation &S, const Record &R);

  // TranslateMpi.cpp
  void applyMpi(ThreadTranslation &S, const Record &R);
  void applyOneSided(ThreadTranslation &S, const Record &R);
  void applyFiles(ThreadTranslation &S, const Record &R);
  void addMessage(ThreadTranslation &S, const Record &R);
  void addCollective(ThreadTranslation &S, const Record &R, uint64_t Request);
  /// The process's own number for that of `Ids`, or 0.
  uint64_t commOf(const std::map<uint32_t, uint32_t> &Ids, uint64_t Id);
  uint64_t useComm(uint32_t Comm);
  uint64_t peerOf(uint64_t Comm, uint64_t Peer) const;

  /// What OTF2 says later than instr's events do. It takes a reading of its
  /// own, which is made only for a process that needs it.
  struct Foresight {
    /// Each task's id and site.
    std::map<TaskKey, std::pair<uint64_t, SiteRef>> Tasks;
    /// By request: the records that complete nonblocking collectives.
    std::multimap<uint64_t, Record> Collectives;
  };
  Foresight &foresight();

  const Definitions &Defs;
  const Catalogue &Known;
  const Trace &T;
  const std::vector<uint64_t> &Locations;
  Process &P;
  Translation Found;
  std::optional<Foresight> Foreseen;
  std::unordered_map<uint32_t, uint64_t> SiteIds, CommIds, PathIds;
  std::unordered_map<uint64_t, uint64_t> ObjectIds;
  /// Requests of receives that have not completed.
  std::set<uint64_t> Posted;
  struct LockState {
    /// The threads that hold it or wait for it.
    std::multiset<uint32_t> Users;
    uint32_t HolderTid = 0;
  };
  std::unordered_map<uint64_t, LockState> Locks;
  /// By the sequence count of their creation.
  std::map<uint64_t, uint32_t> Tids;
};

} // namespace instr::otf2

#endif
