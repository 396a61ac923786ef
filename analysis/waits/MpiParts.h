// Gathers each rank's part in messages and collectives, in an order in which
// partners can be matched.
#ifndef INSTR_ANALYSIS_WAITS_MPIPARTS_H
#define INSTR_ANALYSIS_WAITS_MPIPARTS_H

#include "analysis/profiles/Traffic.h"
#include "analysis/support/Sorter.h"
#include "analysis/waits/PollingLoop.h"
#include "analysis/waits/WaitStates.h"
#include "analysis/waits/Waits.h"

namespace instr {

struct MpiCall {
  Time Enter = 0, Exit = 0;
  uint32_t Thread = None, Path = 0;
  /// When its thread last met the others, or last heard from its peer.
  Time Since = UINT64_MAX;
};

/// There is one for each call that may have waited for the operation: a probe
/// and its receive, say.
struct MpiPart {
  /// For a collective, `From` is the rank itself and `To` the root.
  Envelope Of;
  /// Rises in the order of posting. For a collective, its number among the
  /// communicator's.
  uint64_t Order;
  /// When the operation was started, and by which thread.
  Time Start;
  uint32_t StartThread;
  /// What a wait for it is called.
  WaitKind Kind;
  /// A test only asks. A call that completes several operations waits once.
  bool MayWait : 1 = false, SharesCall : 1 = false;
  /// A collective that is completed by another call; and one that no rank can
  /// leave before all have entered.
  bool IsNonblocking : 1 = false, HoldsAll : 1 = false;
  MpiCall In{};

  auto key() const {
    return std::pair((__uint128_t{Of.From} << 32 | Of.To) << 64 |
                         uint64_t{Of.Comm} << 32 | Of.Tag,
                     Order);
  }
};
struct MeetingPart : MpiPart {
  auto key() const {
    return (__uint128_t{Of.Comm} << 64 | Order) << 32 | Of.From;
  }
};

/// A call that the trace ends in has no record of its operation, but says what
/// it waits for.
struct StuckCall {
  uint32_t Rank;
  MpiCall In;
  Wait For;
};

struct MpiParts {
  Sorter<MpiPart> Sends, Receives;
  Sorter<MeetingPart> Meetings;
  std::vector<StuckCall> Stuck;

  void absorb(MpiParts &More);
  using Side = std::span<const MpiPart>;
  void
  forEachMessage(const std::function<void(Side Send, Side Receive)> &Visit);
  /// The parts are in the order of ranks.
  void forEachMeeting(const std::function<void(std::span<MeetingPart>)> &Visit);
};

/// For a visitor to pass its calls on to.
class MpiCollector {
public:
  MpiCollector(const Trace &T, const Process &P, MpiParts &Into)
      : T(T), P(P), Into(Into), Blocked(T, P), Open(P.Threads.size()) {}

  void event(const ThreadState &S, const abi::Event &E);
  void leave(const ThreadState &S, const Frame &F, Time Now);
  void endProcess(const std::vector<const ThreadState *> &Threads, Time End);
  /// After the replay.
  void finish();

  /// 0 and `UINT64_MAX` if they were not seen.
  Time InitEnd = 0, FinalizeBegin = UINT64_MAX;

private:
  struct OfThread;
  MpiPart meeting(uint32_t Comm, WaitKind Kind, uint32_t Root,
                  const MpiCall &In);
  /// One that makes a communicator or uses a file.
  void otherMeeting(uint32_t Comm, WaitKind Kind, uint64_t Request,
                    const MpiCall &In);
  void collective(const abi::Event &E, const MpiCall &In);
  void epoch(const abi::Event &E, const MpiCall &In);
  /// With `Request` 0, the call itself completes the part.
  void start(const MpiPart &New, uint64_t Request, const MpiCall &In);
  void emit(const MpiPart &Done);
  void complete(OfThread &Own, const MpiCall &In, bool MayWait);

  const Trace &T;
  const Process &P;
  MpiParts &Into;
  WaitTracker Blocked;
  struct OfThread {
    /// What its call has completed, and how many frames lie below that call.
    std::vector<MpiPart> Done;
    size_t Depth = 0;
    /// A probe that no receive has followed yet; and the last request that it
    /// has posted.
    MpiCall Probe;
    uint64_t LastPost = 0;
    PollingLoop Polls;
    /// When it last left a collective; and by rank, a receive.
    Time LastMet = 0;
    std::unordered_map<uint32_t, Time> LastHeard;
  };
  std::vector<OfThread> Open;
  /// By request. A receive's envelope is not known yet, and its `In` is the
  /// probe that has matched it, if any.
  std::unordered_map<uint64_t, MpiPart> UnderWay;
  std::map<uint32_t, uint64_t> Met, OtherwiseMet;
  /// By window, and whether it is exposed: the other ranks of its epoch, and
  /// the epoch's order.
  std::map<std::pair<uint32_t, bool>,
           std::pair<std::vector<uint32_t>, uint64_t>>
      Groups;
  /// A receive that was posted before the events that are kept comes before all
  /// that were seen.
  uint64_t UnseenPosts = 0, Posts = uint64_t{1} << 62;
  bool HasEnded = false;
};

} // namespace instr

#endif
