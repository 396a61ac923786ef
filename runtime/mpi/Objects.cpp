#include "runtime/mpi/Objects.h"

#include "abi/MemberRuns.h"
#include "runtime/core/Clock.h"
#include "runtime/core/Losses.h"
#include "runtime/core/ProcessFolder.h"
#include "runtime/mpi/Jobs.h"

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <numeric>
#include <optional>

namespace instr::rt::mpi {

using abi::CommKind;
using abi::CommOrigin;

AddressMap<Object> Known[3];

namespace {

std::atomic<bool> Started, HasWorld;
/// Some of the sessions that are open; 0 is a free slot.
std::atomic<MPI_Session> Sessions[16];
std::atomic<uint32_t> NextId{1};

/// The other side of a link to a job, whose members are numbered from `First`.
struct Link {
  Link *Next;
  MPI_Group Group;
  uint32_t First;
};
std::atomic<Link *> Links;
std::atomic<uint32_t> NextForeign{abi::FirstForeign};

Object *remember(ObjectKind In, uintptr_t Handle, const Object &Description) {
  const Critical Guard;
  Object *Entry = Known[In].find(Handle);
  if (!Entry)
    Entry = static_cast<Object *>(allocateForever(sizeof(Object)));
  if (!Entry)
    return nullptr;
  *Entry = Description;
  Known[In].insert(Handle, Entry);
  return Entry;
}

void addLink(MPI_Comm Comm) {
  auto *New = static_cast<Link *>(malloc(sizeof(Link)));
  if (!New)
    return;
  int Size = 0;
  PMPI_Comm_remote_group(Comm, &New->Group);
  PMPI_Group_size(New->Group, &Size);
  New->First = NextForeign.fetch_add(Size);
  New->Next = Links;
  while (!Links.compare_exchange_weak(New->Next, New)) {
  }
}

/// The caller frees it. A session comes first, as it may outlast MPI_Finalize.
std::optional<MPI_Group> worldGroup() {
  MPI_Group World{};
  for (const MPI_Session Each : Sessions)
    if (Each && !PMPI_Group_from_session_pset(Each, "mpi://WORLD", &World))
      return World;
  if (HasWorld && !PMPI_Comm_group(MPI_COMM_WORLD, &World))
    return World;
  return std::nullopt;
}

/// A group's members, as a `CommDef` has them.
class Members {
public:
  Members() = default;
  Members(const Members &) = delete;
  Members &operator=(const Members &) = delete;
  ~Members() { free(Numbers); }

  void read(MPI_Group Group) {
    PMPI_Group_size(Group, &Count);
    Numbers = static_cast<uint32_t *>(calloc(Count + 1, 3 * sizeof(uint32_t)));
    if (!Numbers) {
      Count = 0;
      return stopRecording(ENOMEM);
    }
    std::fill_n(Numbers, Count, abi::UnknownMember);
    if (std::optional<MPI_Group> World = worldGroup()) {
      lookIn(Group, *World, 0);
      PMPI_Group_free(&*World);
    }
    for (const Link *L = Links; L; L = L->Next)
      lookIn(Group, L->Group, L->First);
    RunCount = abi::putRuns(all(), Numbers + Count);
  }
  void read(MPI_Comm Comm, int (*GetGroup)(MPI_Comm, MPI_Group *)) {
    MPI_Group Group{};
    GetGroup(Comm, &Group);
    read(Group);
    PMPI_Group_free(&Group);
  }
  std::span<const uint32_t> all() const {
    return {Numbers, static_cast<size_t>(Count)};
  }
  /// One of these two is empty.
  std::span<const uint32_t> list() const {
    return all().first(RunCount ? 0 : Count);
  }
  std::span<const uint32_t> runs() const { return {Numbers + Count, RunCount}; }

private:
  void lookIn(MPI_Group Group, MPI_Group Among, uint32_t First) {
    if (!std::count(Numbers, Numbers + Count, abi::UnknownMember))
      return;
    int *Own = reinterpret_cast<int *>(Numbers + Count), *There = Own + Count;
    std::iota(Own, There, 0);
    PMPI_Group_translate_ranks(Group, Count, Own, Among, There);
    for (int I = 0; I < Count; ++I)
      if (There[I] != MPI_UNDEFINED && Numbers[I] == abi::UnknownMember)
        Numbers[I] = First + There[I];
  }

  uint32_t *Numbers = nullptr;
  int Count = 0;
  size_t RunCount = 0;
};

/// Gives the definition its id; ids must reach the file in order.
uint32_t defineNext(abi::CommDef Def) {
  const Critical Guard;
  Def.Id = NextId++;
  Def.Ticks = readTicks();
  define(Def);
  return Def.Id;
}

const char *jobName() {
  for (const char *Variable : {"PMIX_NAMESPACE", "PMI_JOBID"})
    if (const char *Name = getenv(Variable))
      return Name;
  return "";
}

/// Defines the rank, the world and self, the first time that it is called.
void start() {
  std::optional<MPI_Group> Group = Started ? std::nullopt : worldGroup();
  if (!Group)
    return;
  Object World;
  PMPI_Group_rank(*Group, &World.Rank);
  PMPI_Group_size(*Group, &World.Size);
  PMPI_Group_free(&*Group);
  World.Peers = World.Size;
  const char *Job = jobName();
  const std::string_view Library = World.Rank ? "" : libraryName();
  const Critical Guard;
  if (Started)
    return;
  define(abi::RankDef{static_cast<uint32_t>(World.Rank),
                      static_cast<uint32_t>(World.Size), Job, Library});
  World.Id = defineNext({.Shape = CommKind::World});
  remember(Comms, wordOf(MPI_COMM_WORLD), World);
  remember(Comms, wordOf(MPI_COMM_SELF),
           {defineNext({.Shape = CommKind::Self}), 0, 1, 1});
  Started = true;
}

} // namespace

void startWorld() {
  const Internal Guard;
  HasWorld = true;
  int Level = MPI_THREAD_MULTIPLE;
  PMPI_Query_thread(&Level);
  if (Level == MPI_THREAD_MULTIPLE)
    CallsOverlap = true;
  start();
  MPI_Comm Parent = MPI_COMM_NULL;
  PMPI_Comm_get_parent(&Parent);
  defineComm(Parent, CommOrigin::Spawned, 0, 0);
}

void startSession(MPI_Session Session) {
  const Internal Guard;
  CallsOverlap = true;
  for (std::atomic<MPI_Session> &Slot : Sessions)
    if (MPI_Session Free{}; Slot.compare_exchange_strong(Free, Session))
      break;
  start();
}

void forgetSession(MPI_Session Session) {
  for (std::atomic<MPI_Session> &Slot : Sessions)
    if (Slot == Session)
      Slot = 0;
}

Object *describe(MPI_Comm Comm) {
  Object *Found = find(Comms, wordOf(Comm));
  return Found ? Found : defineComm(Comm, CommOrigin::Unseen, 0, 0);
}

Object *defineComm(MPI_Comm Comm, CommOrigin Origin, uint32_t Parent,
                   uint32_t Order) {
  if (Comm == MPI_COMM_NULL)
    return nullptr;
  const Internal Guard;
  if (!Started) {
    if (static std::atomic<bool> Said; !Said.exchange(true))
      reportOmission(
          "Messages are not recorded, because the call that began MPI was not");
    return nullptr;
  }
  if (abi::linksJobs(Origin))
    addLink(Comm);
  int IsInter = 0;
  PMPI_Comm_test_inter(Comm, &IsInter);
  Members Local, Remote;
  Local.read(Comm, PMPI_Comm_group);
  if (IsInter)
    Remote.read(Comm, PMPI_Comm_remote_group);
  Object New{.Size = static_cast<int>(Local.all().size()),
             .Peers = static_cast<int>((IsInter ? Remote : Local).all().size()),
             .IsInter = IsInter != 0};
  PMPI_Comm_rank(Comm, &New.Rank);
  New.Id = defineNext({0, IsInter ? CommKind::Inter : CommKind::Intra, Parent,
                       Order, Local.list(), Remote.list(), Origin, 0,
                       Local.runs(), Remote.runs()});
  return remember(Comms, wordOf(Comm), New);
}

Object *defineOver(Object &Parent, ObjectKind In, uintptr_t Handle) {
  Object New = Parent;
  New.Id = defineNext({0, In == Windows ? CommKind::Window : CommKind::File,
                       Parent.Id, Parent.Children++});
  return remember(In, Handle, New);
}

uint32_t defineGroup(MPI_Group Group) {
  const Internal Guard;
  Members All;
  All.read(Group);
  // A program names the same few groups in every step.
  static struct {
    uint64_t Digest;
    uint32_t Id;
  } Recent[64];
  const auto Bytes = std::as_bytes(All.all());
  uint64_t Digest = 0xcbf29ce484222325;
  for (const std::byte Byte : Bytes)
    Digest = (Digest ^ static_cast<uint8_t>(Byte)) * 0x100000001b3;
  const Critical Lock;
  auto &Slot = Recent[Digest % std::size(Recent)];
  if (Slot.Digest != Digest)
    Slot = {Digest, defineNext({.Shape = CommKind::Group,
                                .Members = All.list(),
                                .Origin = CommOrigin::Unseen,
                                .MemberRuns = All.runs()})};
  return Slot.Id;
}

} // namespace instr::rt::mpi
