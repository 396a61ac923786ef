// Wait states within a process: between threads and tasks, and for its devices.
#ifndef INSTR_ANALYSIS_WAITS_THREADWAITS_H
#define INSTR_ANALYSIS_WAITS_THREADWAITS_H

#include "analysis/waits/WaitStates.h"

#include <map>
#include <unordered_map>

namespace instr {

/// It needs API calls and constructs in order of time.
class ThreadWaits {
public:
  ThreadWaits(const Trace &T, const Process &P, const Selection &Only,
              RankWaits &Into, Spool<WaitState> &Waits);

  /// Only then does time in a plain function matter.
  bool isSerial(const ThreadState &S) const {
    return P.UsesOpenMP && S.Teams.empty() && S.Info->IsMain;
  }

  /// `In` has been the thread's innermost frame since its stack last changed.
  void charge(const ThreadState &S, const Frame &In, Time Now, bool Leaves);
  void enter(const ThreadState &S, const Frame &F, Time Now);
  void event(const ThreadState &S, const abi::Event &E, Time Now);
  void task(const ThreadState &S, const Task &Of, TaskStep Step, Time Now);
  void teamBegin(const ThreadState &S, const Team &Of, Time Now);
  void endThread(const ThreadState &S, Time Now) { Ends[S.Info->Number] = Now; }
  /// After the replay.
  void finish();

private:
  struct Act {
    uint32_t Thread = None;
    Time When = 0;
  };
  struct TeamState;
  void add(WaitKind Kind, const ThreadState &S, const Frame &In, Act By,
           Time Now, Time Since = UINT64_MAX);
  Act releaseOf(const ThreadState &S, const Frame &In, Time Now);
  void chargeDevice(const ThreadState &S, const Frame &In, Time Now);

  const Trace &T;
  const Process &P;
  const Selection &Only;
  RankWaits &Into;
  Spool<WaitState> &Waits;
  struct OfThread {
    /// Of the call that it is in.
    uint32_t Object = 0, HolderTid = 0;
    bool HasFailed = false, CopiesAtOnce = false;
  };
  std::vector<OfThread> Threads;
  /// By address: the last thread to let go of it, or to arrive at it.
  std::unordered_map<uint64_t, Act> Released;
  std::unordered_map<uint64_t, Act> Created;
  std::map<uint32_t, Time> Ends;
  /// By path: the main thread's selected time outside every region.
  std::vector<Time> SerialTimes;
  uint32_t LargestTeam = 1;
  /// The devices' work, by its end.
  std::vector<Act> Finishes;
};

} // namespace instr

#endif
