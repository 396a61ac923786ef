#include "runtime/mpi/Communicators.h"

#include "runtime/core/Process.h"

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <mutex>
#include <new>
#include <numeric>

namespace instr::rt::mpi {

namespace {

Communicator World, Self;
/// Stands in when memory has run out, which has ended the recording.
Communicator Unknown;
std::atomic<bool> Started;
uint32_t NextId = 1;

/// A description hangs on its communicator as an attribute, so MPI tells us
/// when the handle dies, whoever frees it.
int Keyval = MPI_KEYVAL_INVALID;

int forget(MPI_Comm, int, void *Description, void *) {
  const Internal Guard;
  free(Description);
  return MPI_SUCCESS;
}

const char *jobName() {
  for (const char *Variable : {"PMIX_NAMESPACE", "PMI_JOBID"})
    if (const char *Name = getenv(Variable))
      return Name;
  return "";
}

void start() {
  const Critical Guard;
  if (Started)
    return;
  PMPI_Comm_rank(MPI_COMM_WORLD, &World.Rank);
  PMPI_Comm_size(MPI_COMM_WORLD, &World.Peers);
  PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, forget, &Keyval, nullptr);
  World.Id = NextId++;
  Self = {.Id = NextId++, .Peers = 1};
  define(abi::RankDef{static_cast<uint32_t>(World.Rank),
                      static_cast<uint32_t>(World.Peers), jobName()});
  define(abi::CommDef{.Id = World.Id, .Shape = abi::CommKind::World});
  define(abi::CommDef{.Id = Self.Id, .Shape = abi::CommKind::Self});
  Started = true;
}

/// The world ranks of a communicator's local or remote group.
class Members {
public:
  Members(MPI_Comm Comm, int (*GetGroup)(MPI_Comm, MPI_Group *)) {
    if (!GetGroup)
      return;
    MPI_Group Group = MPI_GROUP_NULL, Everyone = MPI_GROUP_NULL;
    GetGroup(Comm, &Group);
    PMPI_Comm_group(MPI_COMM_WORLD, &Everyone);
    PMPI_Group_size(Group, &Count);
    Ranks = static_cast<int *>(calloc(Count + 1, 2 * sizeof(int)));
    if (Ranks) {
      std::iota(Ranks + Count, Ranks + Count + Count, 0);
      PMPI_Group_translate_ranks(Group, Count, Ranks + Count, Everyone, Ranks);
      std::replace(Ranks, Ranks + Count, MPI_UNDEFINED,
                   static_cast<int>(abi::ForeignRank));
    }
    PMPI_Group_free(&Group);
    PMPI_Group_free(&Everyone);
  }
  Members(const Members &) = delete;
  Members &operator=(const Members &) = delete;
  ~Members() { free(Ranks); }

  bool isKnown() const { return Ranks || !Count; }
  std::span<const uint32_t> list() const {
    return {reinterpret_cast<const uint32_t *>(Ranks),
            static_cast<size_t>(Count)};
  }

private:
  int *Ranks = nullptr;
  int Count = 0;
};

Communicator *findAttached(MPI_Comm Comm) {
  Communicator *Found = nullptr;
  int Exists = 0;
  PMPI_Comm_get_attr(Comm, Keyval, static_cast<void *>(&Found), &Exists);
  return Exists ? Found : nullptr;
}

Communicator &attach(MPI_Comm Comm, uint32_t Parent, uint32_t Order) {
  const Internal Outer;
  // Not the core's lock, which must not be held while MPI takes its own.
  static SpinLock Attaching;
  const std::lock_guard Lock(Attaching);
  if (Communicator *Raced = findAttached(Comm))
    return *Raced;
  int IsInter = 0;
  PMPI_Comm_test_inter(Comm, &IsInter);
  const Members Local(Comm, PMPI_Comm_group);
  const Members Remote(Comm, IsInter ? PMPI_Comm_remote_group : nullptr);
  void *Memory = Local.isKnown() && Remote.isKnown()
                     ? malloc(sizeof(Communicator))
                     : nullptr;
  if (!Memory) {
    stopRecording(ENOMEM);
    return Unknown;
  }
  auto *New = new (Memory) Communicator{
      .Id = NextId++,
      .Peers = static_cast<int>((IsInter ? Remote : Local).list().size()),
      .IsInter = IsInter != 0};
  PMPI_Comm_rank(Comm, &New->Rank);
  define(abi::CommDef{New->Id,
                      IsInter ? abi::CommKind::Inter : abi::CommKind::Intra,
                      Parent, Order, Local.list(), Remote.list()});
  PMPI_Comm_set_attr(Comm, Keyval, New);
  return *New;
}

} // namespace

Communicator &describe(MPI_Comm Comm) {
  if (!Started.load(std::memory_order_acquire))
    start();
  if (Comm == MPI_COMM_WORLD)
    return World;
  if (Comm == MPI_COMM_SELF)
    return Self;
  Communicator *Found = findAttached(Comm);
  return Found ? *Found : attach(Comm, 0, 0);
}

void describeNew(MPI_Comm Parent, MPI_Comm New) {
  Communicator &From = describe(Parent);
  const uint32_t Order = From.Children++;
  if (New != MPI_COMM_NULL)
    attach(New, From.Id, Order);
}

} // namespace instr::rt::mpi
