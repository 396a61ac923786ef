// Collects one process's part of the dependency graph: what its threads and
// tasks need of each other and of its devices, and what each was doing.
#ifndef INSTR_ANALYSIS_STORE_THREADS_THREADDEPENDENCIES_H
#define INSTR_ANALYSIS_STORE_THREADS_THREADDEPENDENCIES_H

#include "analysis/store/DependencyGraph.h"

namespace instr {

class ThreadDependencies final : public Collector {
public:
  explicit ThreadDependencies(const Scope &Of);

  void beginThread(const ThreadState &S, Time Now) override {
    Log.beginThread(S, Now);
  }
  void enter(const ThreadState &S, Frame &F, bool IsCall, Time Now) override;
  void leave(const ThreadState &S, const Frame &F, Time Now) override;
  void event(const ThreadState &S, const abi::Event &E, Time Now) override;
  void task(const ThreadState &S, const Task &Of, TaskStep Step,
            Time Now) override;
  void dependence(const ThreadState &S, const Task &Earlier, const Task &Later,
                  Time Now) override;
  void groupEnd(const ThreadState &S, const TaskScope &Of, Time Now) override;
  void teamBegin(const ThreadState &S, const Team &Of, Time Now) override;
  void endThread(const ThreadState &S, Time Now) override;
  void endProcess(const std::vector<const ThreadState *> &Alive,
                  Time End) override;
  void finish(const ReplayResult &Replayed) override;

  RankGraph Found;

private:
  /// Something that a thread or a stream has done, and that another may need.
  struct Act {
    uint32_t Thread = None;
    Time When = 0;
  };
  struct TeamState;
  struct TaskState;
  struct TaskEnds;

  /// The thread has been in the call `Path` since its stack last changed.
  void addWait(WaitKind Kind, const ThreadState &S, uint32_t Path, Act By,
               Time Now, Time Since = UINT64_MAX, uint32_t Object = None);
  /// What the thread does `Now` must come after `By`.
  void addOrder(WaitKind Kind, const ThreadState &S, Act By, Time Now,
                uint32_t Object = None);
  /// The same for a task. If `In` is a construct that waits, the thread has
  /// been idle there, and could have gone on sooner.
  void addAwaited(const ThreadState &S, const Frame &In, Act By, Time Now,
                  WaitKind Kind = WaitKind::TaskDependence);
  void leaveTaskwait(const ThreadState &S, const Frame &In, Time Now);
  /// The thread arrives at a barrier of the team, or makes or ends a task.
  void actInTeam(const ThreadState &S, const Team &In, Time Now);
  void openBarrier(const std::vector<Act> &All);
  void leaveBarrier(const ThreadState &S, uint32_t Path);
  void leaveTeamBarrier(const ThreadState &S, const Frame &In);
  void addObjectWait(const ThreadState &S, const Frame &In, Time Now);
  /// `In` is a construct in which the thread waits for its team.
  void addTeamWait(const ThreadState &S, const Frame &In, Time Now,
                   bool Leaves);
  void addDeviceWait(const ThreadState &S, const Frame &In, Time Now);
  Act releaseOf(const ThreadState &S, const Frame &In, Time Now);

  ActivityLog Log;
  /// Of the call that a thread is in.
  struct OpenCall {
    uint32_t Object = 0, HolderTid = 0;
    /// Of a pthread call: its path, through inlined functions too.
    uint32_t Path = 0;
    bool HasFailed = false, CopiesAtOnce = false;
  };
  std::vector<OpenCall> Calls;
  /// By address: the last thread to wake its waiters or to arrive at it; and
  /// the last to release an OpenMP lock.
  std::unordered_map<uint64_t, Act> Woken, Released;
  /// By address: the threads at a pthread barrier; and the last object there.
  std::unordered_map<uint64_t, std::vector<Act>> AtBarrier;
  std::unordered_map<uint64_t, uint32_t> ObjectAt;
  /// By thread: its last `actInTeam`; and the barrier that has opened for it,
  /// whose `Members` are 0 if there is none.
  std::vector<Time> LastActs;
  std::vector<BarrierPart> Opened;
  uint64_t BarrierCount = 0;
  std::vector<Act> Arrivals;
  /// By the serial number of the thread that is yet to start.
  std::unordered_map<uint64_t, Act> Created;
  /// By thread.
  std::map<uint32_t, Time> Ends;
  /// The program's threads that have ended, and that none has joined.
  std::set<uint32_t> Unjoined;
  /// The devices' work, by its end.
  std::vector<Act> Finishes;
};

} // namespace instr

#endif
