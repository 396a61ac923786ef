// The model of explicit tasks that both OpenMP runtimes are mapped to.
#ifndef INSTR_RUNTIME_OPENMP_TASKS_H
#define INSTR_RUNTIME_OPENMP_TASKS_H

#include "runtime/openmp/Constructs.h"
#include "runtime/openmp/Taskloops.h"

#include <utility>

namespace instr::rt::openmp {

/// What travels with a task, in the runtime's own copy of its data.
struct TaskTag {
  /// 0 until it is created, and for good if that was not recorded.
  uint64_t Id;
  uint32_t Region;
  /// The copies of a taskloop's pattern keep `LoopPattern` until they begin.
  uint8_t Traits;
};

/// Threads take ids in blocks, so that they share no counter.
inline uint64_t newTaskId() {
  constexpr uint64_t Block = 256;
  static std::atomic<uint64_t> NextBlock;
  uint64_t &Next = thisThread().NextTask;
  if (Next % Block == 0)
    Next = NextBlock.fetch_add(Block, std::memory_order_relaxed) + 1;
  return Next++;
}

/// The `TaskDelta` field for that task, in the record that is about to be
/// written.
inline uint64_t taskField(uint64_t Id) {
  return abi::zigzag(
      static_cast<int64_t>(Id - std::exchange(InstrThread.LastTask, Id)));
}

/// A taskloop's pattern also gives its `Parts`.
[[gnu::always_inline]] inline void createTask(TaskTag &Tag, auto... Parts) {
  if (!Tag.Region)
    return;
  if (Recorder Out; Out) {
    Tag.Id = newTaskId();
    Out.write(abi::EventKind::TaskCreate,
              {Tag.Region, taskField(Tag.Id), Tag.Traits, Parts...});
  }
}

/// Records a dependence of the task `Id`; or, for 0, what the running task is
/// about to wait for.
inline void noteDependence(uint64_t Id, uintptr_t Address,
                           abi::DependMode Mode) {
  note(abi::EventKind::Depend, {Id, Address, static_cast<uint64_t>(Mode)},
       Recorder::When::WithLast);
}

/// Starts or resumes the task, and returns whether that is recorded. `Handle`
/// is a detachable task's event.
inline bool beginTask(TaskTag &Tag, uintptr_t Handle, uintptr_t Sp) {
  if (!Tag.Id)
    return false;
  Recorder Out;
  if (!Out)
    return false;
  Out.dropFramesBelow(Sp + 1);
  const Frame Own = constructFrame(Out, Tag.Region, TaskFrame);
  if (Tag.Traits & (abi::LoopPattern | abi::Detachable)) {
    const uint64_t Pattern = Tag.Traits & abi::LoopPattern ? Tag.Id : 0;
    if (Pattern)
      Tag = {newTaskId(), Tag.Region, 0};
    Out.push(Own, abi::EventKind::TaskBegin,
             {Tag.Region, taskField(Tag.Id), Pattern, Handle});
  } else {
    Out.push(Own, abi::EventKind::TaskBegin, {Tag.Region, taskField(Tag.Id)});
  }
  return true;
}

[[gnu::always_inline]] inline void endTask() {
  close<abi::EventKind::TaskEnd>(TaskFrame);
}

/// The frame of a taskloop's call, which makes and may run its tasks.
template <class AnyCall>
void runTaskloop(AnyCall &C, TaskTag &Pattern, Taskloop Loop, bool IsGroup) {
  if (IsGroup)
    note(abi::EventKind::GroupBegin, {});
  Pattern.Traits |= abi::LoopPattern;
  if (isCancellationEnabled(C.From))
    Pattern.Traits |= abi::Cancellable;
  createTask(Pattern, countTasks(C.From, Loop));
  CallFrame Frame(C);
  C.forward();
  if (IsGroup)
    Frame.noteAtExit(abi::EventKind::GroupEnd, {});
}

namespace family {

/// Only the wait at a group's end is a frame: an untied task may leave its
/// thread in between.
struct GroupBegin {
  static void run(auto &C) {
    note(abi::EventKind::GroupBegin, {});
    C.forward();
  }
};

struct GroupEnd {
  static void run(auto &C) {
    CallFrame Frame(C);
    C.forward();
    Frame.noteAtExit(abi::EventKind::GroupEnd, {});
  }
};

struct Taskwait : NestsTasks {
  static auto run(auto &C) {
    struct Ending : CallFrame {
      using CallFrame::CallFrame;
      ~Ending() { noteAtExit(abi::EventKind::ChildrenDone, {}); }
    } const Frame(C);
    return C.forward();
  }
};

struct Fulfil {
  static void run(auto &C) {
    note(abi::EventKind::Fulfil, {C.template get<abi::arg::Word>()});
    C.forward();
  }
};

} // namespace family
} // namespace instr::rt::openmp

#endif
