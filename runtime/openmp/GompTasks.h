// Tasks through the `GOMP_*` entry points. The runtime copies a block of data
// for each task; we put a header in front of the program's.
#ifndef INSTR_RUNTIME_OPENMP_GOMPTASKS_H
#define INSTR_RUNTIME_OPENMP_GOMPTASKS_H

#include "runtime/openmp/Tasks.h"

#include <alloca.h>
#include <utility>

namespace instr::rt::openmp {

enum GompTaskFlag : uint16_t {
  GompUntied = 1,
  GompFinal = 2,
  GompDepends = 8,
  GompUp = 1 << 8,
  GompGrainsize = 1 << 9,
  GompIf = 1 << 10,
  GompNoGroup = 1 << 11,
  GompReduces = 1 << 12,
  GompDetaches = 1 << 13,
  GompStrict = 1 << 14,
};

struct GompTaskHeader {
  /// Stands for the start of the program's data. The runtime writes a
  /// detachable task's event or a taskloop's bounds here, and reads its
  /// reductions.
  uintptr_t Mirror[3];
  TaskTag Tag;
  void *Body;
  void (*Copier)(void *, void *);
  /// The program's own block while only `Copier` can copy it; else null, and
  /// the data is at `Offset`.
  void *Source;
  size_t Offset;
  /// The words of `Mirror` that the runtime writes.
  size_t Written;

  void *data() {
    return Source ? Source : reinterpret_cast<char *>(this) + Offset;
  }

  static void copy(void *To, void *From) {
    auto &Old = *static_cast<GompTaskHeader *>(From);
    if (Old.Tag.Traits & abi::Detachable)
      memcpy(Old.Source, Old.Mirror, sizeof Old.Mirror[0]);
    auto &New = *static_cast<GompTaskHeader *>(To);
    // libomp has given a taskloop's task its bounds by now.
    const size_t Kept =
        Old.Tag.Traits & abi::LoopPattern ? 2 * sizeof Old.Mirror[0] : 0;
    memcpy(static_cast<char *>(To) + Kept,
           static_cast<const char *>(From) + Kept, sizeof Old - Kept);
    New.Source = nullptr;
    // The copy has the event already, and not necessarily in its first word.
    New.Written = Old.Tag.Traits & abi::LoopPattern ? Old.Written : 0;
    Old.Copier(New.data(), Old.Source);
  }

  [[gnu::flatten]] static void run(void *Self) {
    auto &Own = *static_cast<GompTaskHeader *>(Self);
    void *Words[6] = {Own.data()};
    std::copy_n(Own.Mirror, Own.Written, static_cast<uintptr_t *>(Words[0]));
    // The undeferred tasks of a taskloop all run on one block.
    TaskTag Tag = Own.Tag;
    const bool IsRecorded =
        beginTask(Tag, Own.Mirror[0],
                  reinterpret_cast<uintptr_t>(__builtin_frame_address(0)));
    callProgram(Own.Body, Words, 1);
    if (IsRecorded)
      endTask();
  }
};

/// Changes the call's arguments to those of a block with a header, and passes
/// that to `Go`. A task without a copy function must not get one: libgomp would
/// no longer discard it when cancelled.
template <class AnyCall>
[[gnu::always_inline]] inline void withGompHeader(AnyCall &C, bool IsDeferred,
                                                  size_t Written, auto Go) {
  using namespace abi::arg;
  constexpr size_t MostOnStack = 1024;
  const int Given = C.template get<Flags>();
  const size_t Align =
      std::max<size_t>(C.template get<Alignment>(), alignof(GompTaskHeader));
  const size_t Offset = (sizeof(GompTaskHeader) + Align - 1) & -Align,
               Bytes = C.template get<Size>();
  const size_t Room = Offset + Bytes + Align;
  void *Memory = Room > MostOnStack ? mapMemory(Room) : alloca(Room);
  if (!Memory)
    return C.forward();
  auto &Header = *reinterpret_cast<GompTaskHeader *>(
      (reinterpret_cast<uintptr_t>(Memory) + Align - 1) & -Align);
  void *Original = std::exchange(C.template get<Data>(), &Header);
  void *&Copy = C.template get<Copier>();
  const auto Traits =
      static_cast<uint8_t>((IsDeferred ? 0 : abi::Undeferred) |
                           (Given & GompUntied ? abi::Untied : 0) |
                           (Given & GompFinal ? abi::Final : 0) |
                           (Given & GompDetaches ? abi::Detachable : 0));
  // Field by field: a whole header would be built aside first, and copied.
  std::fill_n(Header.Mirror, 3, 0);
  Header.Tag.Id = 0;
  Header.Tag.Region = regionOf(C.From, abi::Role::Task);
  Header.Tag.Traits = Traits;
  Header.Body = std::exchange(C.template get<Outlined>(),
                              reinterpret_cast<void *>(GompTaskHeader::run));
  Header.Copier = reinterpret_cast<void (*)(void *, void *)>(Copy);
  Header.Source = Copy ? Original : nullptr;
  Header.Offset = Offset;
  Header.Written = Original ? Written : 0;
  if (Copy)
    Copy = reinterpret_cast<void *>(GompTaskHeader::copy);
  else if (Bytes)
    memcpy(Header.data(), Original, Bytes);
  if (Given & GompReduces)
    Header.Mirror[2] = static_cast<const uintptr_t *>(Original)[2];
  C.template get<Size>() = Offset + Bytes;
  C.template get<Alignment>() = Align;
  Go(Header.Tag);
  if (Room > MostOnStack)
    unmapMemory(Memory, Room);
}

/// The list begins with its length and the number of each mode, in one of two
/// layouts.
inline void noteGompDependences(uint64_t Id, const void *Dependences) {
  using Mode = abi::DependMode;
  const auto *List = static_cast<const uintptr_t *>(Dependences);
  const bool IsOld = List[0];
  const uintptr_t Count = List[!IsOld], Outs = List[IsOld ? 1 : 2],
                  Mutexes = IsOld ? 0 : List[3],
                  Ins = IsOld ? Count - Outs : List[4];
  List += IsOld ? 2 : 5;
  for (uintptr_t I = 0; I < Count; ++I) {
    uintptr_t Address = List[I];
    Mode How = I < Outs             ? Mode::Out
               : I < Outs + Mutexes ? Mode::MutexInOutSet
                                    : Mode::In;
    // The rest are depend objects: an address and a mode.
    if (I >= Outs + Mutexes + Ins) {
      const auto *Object = reinterpret_cast<const uintptr_t *>(Address);
      Address = Object[0];
      How = Object[1] == 1   ? Mode::In
            : Object[1] == 4 ? Mode::MutexInOutSet
            : Object[1] == 5 ? Mode::InOutSet
                             : Mode::Out;
    }
    noteDependence(Id, Address,
                   Address || How != Mode::Out ? How : Mode::AllMemory);
  }
}

namespace family {

struct GompTask : NestsTasks {
  [[gnu::flatten]] static void run(auto &C) {
    using namespace abi::arg;
    const int Given = C.template get<Flags>();
    withGompHeader(C, C.template get<Condition>(), Given & GompDetaches ? 1 : 0,
                   [&](TaskTag &Tag) __attribute__((always_inline)) {
                     createTask(Tag);
                     if (Given & GompDepends && Tag.Id)
                       noteGompDependences(Tag.Id,
                                           C.template get<Dependences>());
                     C.forward();
                   });
  }
};

template <class Bound> struct GompTaskloop {
  static void run(auto &C) {
    using namespace abi::arg;
    const int Given = C.template get<Flags>();
    uint64_t Low = C.template get<LoopStart>(),
             High = C.template get<LoopEnd>(),
             Step = C.template get<Increment>();
    if (!(Given & GompUp)) {
      std::swap(Low, High);
      Step = -Step;
    }
    const bool IsEmpty =
        static_cast<Bound>(Low) >= static_cast<Bound>(High) || !Step;
    const Taskloop Loop{IsEmpty ? 0 : (High - Low - 1) / Step + 1,
                        C.template get<Clause>(), (Given & GompGrainsize) != 0,
                        (Given & GompStrict) != 0, /*IsGompCall=*/true};
    withGompHeader(C, Given & GompIf, 2, [&](TaskTag &Tag) {
      runTaskloop(C, Tag, Loop, !(Given & GompNoGroup));
    });
  }
};

struct GompAwait {
  static void run(auto &C) {
    const CallFrame Frame(C);
    noteGompDependences(0, C.template get<abi::arg::Dependences>());
    C.forward();
  }
};

} // namespace family
} // namespace instr::rt::openmp

#endif
