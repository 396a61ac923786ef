// Tasks on libomp. The program asks the runtime for a task's memory and names
// its routine; we ask for room for a `KmpTrailer` too, and name a routine of
// our own.
#ifndef INSTR_RUNTIME_OPENMP_KMPTASKS_H
#define INSTR_RUNTIME_OPENMP_KMPTASKS_H

#include "runtime/openmp/Tasks.h"

#include <utility>

namespace instr::rt::openmp {

/// The part of libomp's `kmp_task_t` that every compiler lays out alike.
struct KmpTask {
  void *Shareds;
  int (*Routine)(int, KmpTask *);
};

/// Our data for a task. It lies right in front of the shared variables, also in
/// a taskloop's copies.
struct KmpTrailer {
  TaskTag Tag;
  void *Body;
  uintptr_t Handle;
  /// For an undeferred task: the one that ran before it.
  void *Outer;

  static KmpTrailer &behind(const KmpTask &Task) {
    return static_cast<KmpTrailer *>(Task.Shareds)[-1];
  }
  /// Null if the task was allocated without us.
  static KmpTrailer *of(void *Task) {
    const auto &Own = *static_cast<KmpTask *>(Task);
    return Own.Routine == run ? &behind(Own) : nullptr;
  }

  /// Returns the task that was running before.
  void *begin(void *Task, uintptr_t Sp) {
    return std::exchange(thisThread().Running,
                         beginTask(Tag, Handle, Sp) ? Task : nullptr);
  }
  /// A task that has suspended itself is no longer running, and may be another
  /// thread's by now.
  static void end(void *Task, void *Before) {
    if (std::exchange(thisThread().Running, Before) == Task)
      endTask();
  }

  [[gnu::flatten]] static int run(int Thread, KmpTask *Task) {
    KmpTrailer &Own = behind(*Task);
    void *Before = Own.begin(
        Task, reinterpret_cast<uintptr_t>(__builtin_frame_address(0)));
    void *Words[6] = {reinterpret_cast<void *>(static_cast<intptr_t>(Thread)),
                      Task};
    if (Own.Body)
      callProgram(Own.Body, Words, 2);
    end(Task, Before);
    return 0;
  }

  void create(uint8_t MoreTraits) {
    thisThread().Allocated = nullptr;
    Tag.Traits |= MoreTraits;
    if (!Tag.Id)
      createTask(Tag);
  }
};

void noteKmpDependences(auto &C, uint64_t Id) {
  struct Dependence {
    uintptr_t Address, Length;
    uint8_t Flags;
  };
  enum : uint8_t { Out = 2, Mutex = 4, Set = 8, All = 0x80 };
  using Mode = abi::DependMode;
  const auto *List = static_cast<const Dependence *>(
      C.template getOr<abi::arg::Dependences>(nullptr));
  for (const Dependence &D :
       std::span(List, C.template getOr<abi::arg::Count>(0)))
    noteDependence(Id, D.Address,
                   D.Flags & All || D.Address == UINTPTR_MAX ? Mode::AllMemory
                   : D.Flags & Out                           ? Mode::Out
                   : D.Flags & Mutex ? Mode::MutexInOutSet
                   : D.Flags & Set   ? Mode::InOutSet
                                     : Mode::In);
}

namespace family {

struct KmpTaskAlloc : NestsTasks {
  static void *run(auto &C) {
    using namespace abi::arg;
    enum : uint8_t { Tied = 1, Final = 2, Detachable = 0x40 };
    void *Body = std::exchange(C.template get<Outlined>(),
                               reinterpret_cast<void *>(KmpTrailer::run));
    uint64_t &Bytes = C.template get<Size>(),
             &Shared = C.template get<SharedSize>();
    // A multiple of 16 more, so that what follows keeps its alignment.
    Bytes += (sizeof(KmpTrailer) + 15) & ~size_t{15};
    Shared = std::max<uint64_t>(Shared, 1);
    const int Given = C.template get<Flags>();
    const auto Traits = static_cast<uint8_t>(
        (Given & Tied ? 0 : abi::Untied) | (Given & Final ? abi::Final : 0) |
        (Given & Detachable ? abi::Detachable : 0));
    auto *Task = static_cast<KmpTask *>(C.forward());
    KmpTrailer::behind(*Task) = {{0, regionOf(C.From, abi::Role::Task), Traits},
                                 Body};
    return thisThread().Allocated = Task;
  }
};

struct KmpDetach {
  static void *run(auto &C) {
    void *Event = C.forward();
    if (KmpTrailer *Own = KmpTrailer::of(C.template get<abi::arg::Task>()))
      Own->Handle = reinterpret_cast<uintptr_t>(Event);
    return Event;
  }
};

struct KmpSubmit : NestsTasks {
  static int run(auto &C) {
    void *Task = C.template get<abi::arg::Task>();
    // An untied task suspends itself by handing itself in again.
    if (Task == thisThread().Running) {
      thisThread().Running = nullptr;
      close<abi::EventKind::TaskSuspend>(TaskFrame);
    } else if (KmpTrailer *Own = KmpTrailer::of(Task)) {
      Own->create(0);
      if (Own->Tag.Id)
        noteKmpDependences(C, Own->Tag.Id);
    }
    return C.forward();
  }
};

/// `if(false)`: the program calls the body itself, between these two.
struct KmpUndeferredBegin {
  static void run(auto &C) {
    void *Task = C.template get<abi::arg::Task>();
    KmpTrailer *Own = KmpTrailer::of(Task);
    if (Own)
      Own->create(abi::Undeferred);
    C.forward();
    if (Own)
      Own->Outer = Own->begin(Task, C.Sp);
  }
};

struct KmpUndeferredEnd {
  static void run(auto &C) {
    void *Task = C.template get<abi::arg::Task>();
    if (const KmpTrailer *Own = KmpTrailer::of(Task))
      KmpTrailer::end(Task, Own->Outer);
    C.forward();
  }
};

/// A taskwait with dependences, or the wait of an undeferred task for its own.
struct KmpAwait {
  static void run(auto &C) {
    KmpTrailer *Own = thisThread().Allocated
                          ? KmpTrailer::of(thisThread().Allocated)
                          : nullptr;
    if (Own)
      Own->create(abi::Undeferred);
    const CallFrame Frame(C);
    noteKmpDependences(C, Own ? Own->Tag.Id : 0);
    C.forward();
  }
};

/// `Flags` is the value of the `if` clause, and `Mode` that of `nogroup`.
struct KmpTaskloop {
  static void run(auto &C) {
    using namespace abi::arg;
    KmpTrailer *Own = KmpTrailer::of(C.template get<Task>());
    if (!Own)
      return C.forward();
    thisThread().Allocated = nullptr;
    Own->Tag.Traits |= C.template get<Flags>() ? 0 : abi::Undeferred;
    enum : uint8_t { NoClause, Grainsize };
    const int Kind = C.template get<ClauseKind>();
    const uint64_t First = *static_cast<uint64_t *>(C.template get<Lower>()),
                   Last = *static_cast<uint64_t *>(C.template get<Upper>()),
                   Step = C.template get<Increment>();
    const bool IsUp = static_cast<int64_t>(Step) > 0;
    const Taskloop Loop{
        (IsUp ? (Last - First) / Step : (First - Last) / -Step) + 1,
        Kind == NoClause ? 0 : C.template get<Clause>(), Kind == Grainsize,
        C.template getOr<Strict>(0) != 0, /*IsGompCall=*/false};
    runTaskloop(C, Own->Tag, Loop, !C.template get<Mode>());
  }
};

} // namespace family
} // namespace instr::rt::openmp

#endif
