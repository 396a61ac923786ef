// Wait states between ranks: each rank's operations are gathered, and then
// matched with the others'.
#ifndef INSTR_ANALYSIS_MODEL_MPIWAITS_H
#define INSTR_ANALYSIS_MODEL_MPIWAITS_H

#include "analysis/model/Traffic.h"
#include "analysis/model/WaitStates.h"
#include "analysis/model/Waits.h"

namespace instr {

struct MpiCall {
  uint32_t Thread, Path;
  Time Enter, Exit;
  /// A test only asks.
  bool MayWait;
  /// The longest of its waits, once there is one.
  WaitKind Kind = WaitKind::Start;
  Location Cause{};
  Time Release = 0;
};

/// One rank's part in a message or a collective. The numbers are those of its
/// calls.
struct Part {
  uint32_t Rank, Start, End = None;
  /// A call before `End` that may have done the waiting: a probe, or the start
  /// of an access epoch.
  uint32_t Earlier = None;
  /// Receives match in the order of their posting.
  uint64_t Order = 0;
};

struct Meeting {
  WaitKind Kind;
  uint32_t Root = None;
  std::vector<Part> Parts;
};

struct MpiOperations {
  std::map<Envelope, std::vector<Part>> Sends, Receives;
  /// By communicator, and their number among its collectives.
  std::map<std::pair<uint32_t, uint64_t>, Meeting> Meetings;
  void merge(MpiOperations &More);
};

class MpiCollector {
public:
  MpiCollector(const Trace &T, const Process &P, RankWaits &Into)
      : T(T), P(P), Into(Into), Blocked(T, P), Open(P.Threads.size()) {}

  void event(const ThreadState &S, const abi::Event &E);
  void leave(const ThreadState &S, const Frame &F, Time Now);
  /// A call that the trace ends in has no record of its operation, but says
  /// what it waits for.
  void endProcess(const std::vector<const ThreadState *> &Threads);

  std::vector<MpiCall> Calls;
  MpiOperations Operations;
  std::vector<std::pair<uint32_t, Wait>> Stuck;

private:
  uint32_t callOf(const ThreadState &S, const Frame &F);
  Part &meet(uint32_t Comm, WaitKind Kind, uint32_t Root, uint32_t Call);
  void epoch(const abi::Event &E, uint32_t Call);

  const Trace &T;
  const Process &P;
  RankWaits &Into;
  WaitTracker Blocked;
  struct OfThread {
    uint32_t Call = None, Probe = None;
    size_t Depth = 0;
  };
  std::vector<OfThread> Open;
  /// By request: the list that has its part, and where; or for a receive, its
  /// posting.
  std::unordered_map<uint64_t, std::pair<std::vector<Part> *, size_t>> UnderWay;
  std::unordered_map<uint64_t, Part> Posted;
  std::map<uint32_t, uint64_t> Met;
  /// By window, and whether it is exposed: the other ranks of its epoch.
  std::map<std::pair<uint32_t, bool>, std::vector<uint32_t>> Groups;
  uint64_t Posts = 0;
};

/// `Calls` and `Stuck` are by rank.
void matchMpi(const Trace &T, MpiOperations &All,
              std::vector<std::vector<MpiCall>> &Calls,
              const std::vector<std::vector<std::pair<uint32_t, Wait>>> &Stuck,
              WaitStates &Into);

} // namespace instr

#endif
