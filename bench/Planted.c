// Plants each wait state once, on two ranks: `late` holds up one rank or thread
// for the given milliseconds, and the function named after the wait state waits
// for it.
#include <mpi.h>
#include <omp.h>
#include <pthread.h>
#include <stdlib.h>

#define KEEP __attribute__((noinline))
#define WORLD MPI_COMM_WORLD

static double Delay;
static int Rank, Value, Sum;

KEEP static void late(void) {
  for (const double End = omp_get_wtime() + Delay; omp_get_wtime() < End;)
    ;
}
static void lateOn(int Which) {
  MPI_Barrier(WORLD);
  if (Rank == Which)
    late();
}

KEEP static void lateSender(void) {
  if (Rank)
    MPI_Send(&Value, 1, MPI_INT, 0, 0, WORLD);
  else
    MPI_Recv(&Value, 1, MPI_INT, 1, 0, WORLD, MPI_STATUS_IGNORE);
}
KEEP static void lateReceiver(void) {
  if (Rank)
    MPI_Ssend(&Value, 1, MPI_INT, 0, 0, WORLD);
  else
    MPI_Recv(&Value, 1, MPI_INT, 1, 0, WORLD, MPI_STATUS_IGNORE);
}
KEEP static void waitAtBarrier(void) { MPI_Barrier(WORLD); }
KEEP static void waitAtNxn(void) {
  MPI_Allreduce(&Value, &Sum, 1, MPI_INT, MPI_SUM, WORLD);
}
KEEP static void lateBroadcast(void) {
  MPI_Bcast(&Value, 1, MPI_INT, 1, WORLD);
}
KEEP static void earlyReduce(void) {
  MPI_Reduce(&Value, &Sum, 1, MPI_INT, MPI_SUM, 1, WORLD);
}
KEEP static void earlyScan(void) {
  MPI_Scan(&Value, &Sum, 1, MPI_INT, MPI_SUM, WORLD);
}
KEEP static void waitAtNonblocking(void) {
  MPI_Request Request;
  MPI_Ibarrier(WORLD, &Request);
  // NOLINTNEXTLINE(clang-analyzer-optin.mpi.MPI-Checker): it does not know
  // MPI_Ibarrier.
  MPI_Wait(&Request, MPI_STATUS_IGNORE);
}
KEEP static void waitAtWindow(MPI_Win *Window) {
  void *Base = 0;
  MPI_Win_allocate(8, 1, MPI_INFO_NULL, WORLD, (void *)&Base, Window);
}
KEEP static void waitAtFence(MPI_Win Window) { MPI_Win_fence(0, Window); }

/// Rank 0 accesses the window that rank 1 exposes.
KEEP static void latePost(MPI_Win Window, MPI_Group Other) {
  if (Rank) {
    MPI_Win_post(Other, 0, Window);
    return;
  }
  MPI_Win_start(Other, 0, Window);
  MPI_Put(&Value, 1, MPI_INT, 1, 0, 1, MPI_INT, Window);
}
KEEP static void earlyWait(MPI_Win Window) {
  if (Rank)
    MPI_Win_wait(Window);
  else
    MPI_Win_complete(Window);
}
KEEP static void waitAtFinalize(void) { MPI_Finalize(); }

KEEP static void ompBarrier(void) {
#pragma omp parallel num_threads(2)
  if (omp_get_thread_num())
    late();
}
KEEP static void ompTaskwait(void) {
  static _Atomic int HasBegun;
#pragma omp parallel num_threads(2)
#pragma omp masked
  {
#pragma omp task
    {
      HasBegun = 1;
      late();
    }
    while (!HasBegun)
      ;
#pragma omp taskwait
  }
}

static pthread_mutex_t Mutex = PTHREAD_MUTEX_INITIALIZER;
static _Atomic int IsHeld;
KEEP static void *hold(void *Unused) {
  pthread_mutex_lock(&Mutex);
  IsHeld = 1;
  late();
  pthread_mutex_unlock(&Mutex);
  late();
  return Unused;
}
KEEP static void lockContention(void) {
  while (!IsHeld)
    ;
  pthread_mutex_lock(&Mutex);
  pthread_mutex_unlock(&Mutex);
}
KEEP static void waitForThread(pthread_t Other) {
  pthread_join(Other, 0);
  IsHeld = 0;
}

static void plantBetweenRanks(void) {
  MPI_Init(0, 0);
  MPI_Comm_rank(WORLD, &Rank);
  void (*const Plain[])(void) = {lateSender,    lateReceiver,     waitAtBarrier,
                                 earlyScan,     waitAtNxn,        earlyReduce,
                                 lateBroadcast, waitAtNonblocking};
  const int Late[] = {1, 0, 1, 0, 1, 0, 1, 0};
  for (int I = 0; I < 8; ++I) {
    lateOn(Late[I]);
    Plain[I]();
  }
  MPI_Win Window;
  MPI_Group All, Other;
  MPI_Comm_group(WORLD, &All);
  MPI_Group_excl(All, 1, &Rank, &Other);
  lateOn(1);
  waitAtWindow(&Window);
  lateOn(0);
  waitAtFence(Window);
  MPI_Win_fence(MPI_MODE_NOSUCCEED, Window);
  lateOn(1);
  latePost(Window, Other);
  lateOn(-1);
  if (!Rank)
    late();
  earlyWait(Window);
  MPI_Win_free(&Window);
  lateOn(1);
  waitAtFinalize();
}

int main(int Count, char **Arguments) {
  if (Count != 3)
    return 2;
  Delay = strtod(Arguments[2], 0) / 1000;
  pthread_t Holder = 0;
  switch (*Arguments[1]) {
  case 'm':
    plantBetweenRanks();
    break;
  case 'o':
    ompBarrier();
    late();
    ompTaskwait();
    break;
  default:
    pthread_create(&Holder, 0, hold, 0);
    lockContention();
    waitForThread(Holder);
  }
  return 0;
}
