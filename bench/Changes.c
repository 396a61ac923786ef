// Small programs whose work can really be changed, to check predictions with:
//
//   changes PROGRAM [FUNCTION=FACTOR[@RANK] | even | private | empty]...
//
// `even` balances the work, `private` gives each thread a lock of its own, and
// `empty` takes the data out of the messages.
#define _GNU_SOURCE
#include <mpi.h>
#include <omp.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define KEEP __attribute__((noinline))
#define WORLD MPI_COMM_WORLD

#ifndef STEPS
#define STEPS 30
#endif

static int Rank, Size = 1, Value, Sum;
static int IsEven, IsPrivate, IsEmpty;
static double Factors[3] = {1, 1, 1};

/// Four ranks sleep, so that two cores are enough for them.
static inline __attribute__((always_inline)) void work(double Milliseconds) {
  const struct timespec Nap = {0, (long)(1e6 * Milliseconds)};
  if (Size > 2)
    nanosleep(&Nap, 0);
  else
    for (const double End = omp_get_wtime() + Milliseconds / 1000;
         omp_get_wtime() < End;)
      ;
}
KEEP static void first(double Milliseconds) { work(Milliseconds / Factors[0]); }
KEEP static void second(double Milliseconds) {
  work(Milliseconds / Factors[1]);
}
KEEP static void third(double Milliseconds) { work(Milliseconds / Factors[2]); }

static void imbalance(int Step) {
  (void)Step;
  first(IsEven ? 37.5 : 15 * (Rank + 1));
  MPI_Allreduce(&Value, &Sum, 1, MPI_INT, MPI_SUM, WORLD);
}

/// The totals are equal, but another rank is late in each step.
static void rotating(int Step) {
  first(IsEven ? 30 : Step % Size == Rank ? 60 : 20);
  second(10);
  MPI_Barrier(WORLD);
}

static void slack(int Step) {
  (void)Step;
  if (Rank)
    second(35);
  else
    first(60);
  MPI_Barrier(WORLD);
}

static void pipeline(int Step) {
  if (Rank)
    MPI_Recv(&Value, 1, MPI_INT, Rank - 1, Step, WORLD, MPI_STATUS_IGNORE);
  if (Rank == 1)
    first(60);
  else
    second(Rank == 2 ? 35 : 20);
  if (Rank + 1 < Size)
    MPI_Ssend(&Value, 1, MPI_INT, Rank + 1, Step, WORLD);
}

/// A delay travels round the ring, one neighbour a step.
static void ring(int Step) {
  MPI_Request Both[2];
  MPI_Irecv(&Sum, 1, MPI_INT, (Rank + Size - 1) % Size, 0, WORLD, &Both[0]);
  first(Step % 5 == Rank ? 80 : 10);
  MPI_Isend(&Value, 1, MPI_INT, (Rank + 1) % Size, 0, WORLD, &Both[1]);
  second(10 + 5 * Rank);
  MPI_Waitall(2, Both, MPI_STATUSES_IGNORE);
}

static void rooted(int Step) {
  (void)Step;
  if (!Rank)
    third(25);
  MPI_Bcast(&Value, 1, MPI_INT, 0, WORLD);
  first(IsEven ? 25 : 10 + 10 * Rank);
  MPI_Reduce(&Value, &Sum, 1, MPI_INT, MPI_SUM, 0, WORLD);
}

static void bulk(int Step) {
  static char Out[64 << 20], In[sizeof Out];
  if (!Step) {
    memset(Out, 1, sizeof Out);
    memset(In, 1, sizeof In);
  }
  const int Bytes = IsEmpty ? 0 : sizeof Out;
  first(Rank ? 35 : 20);
  MPI_Sendrecv(Out, Bytes, MPI_BYTE, !Rank, 0, In, Bytes, MPI_BYTE, !Rank, 0,
               WORLD, MPI_STATUS_IGNORE);
}

static void hybrid(int Step) {
  (void)Step;
#pragma omp parallel num_threads(2)
  first(IsEven ? 25 : 5 + 10 * Rank + 20 * omp_get_thread_num());
  MPI_Allreduce(&Value, &Sum, 1, MPI_INT, MPI_SUM, WORLD);
}

static void team(int Step) {
  third(15);
#pragma omp parallel num_threads(2)
  {
    const int IsLate = omp_get_thread_num() == Step % 2;
    first(IsEven ? 20 : IsLate ? 35 : 5);
#pragma omp barrier
    if (IsLate)
      third(5);
    else
      second(15);
  }
}

/// Two tasks side by side, and one that needs both.
static void tasks(int Step) {
  (void)Step;
#pragma omp parallel num_threads(2)
#pragma omp single
  {
#pragma omp task depend(out : Value)
    first(45);
#pragma omp task depend(out : Sum)
    second(25);
#pragma omp task depend(in : Value, Sum)
    third(15);
#pragma omp taskwait
  }
}

static void critical(int Step) {
  (void)Step;
#pragma omp parallel num_threads(2)
  for (int I = 0; I < 2; ++I) {
    second(4);
    if (IsPrivate) {
      first(14);
    } else {
#pragma omp critical(table)
      first(14);
    }
  }
}

static pthread_mutex_t Table = PTHREAD_MUTEX_INITIALIZER;
KEEP static void *update(void *Unused) {
  pthread_mutex_t Own = PTHREAD_MUTEX_INITIALIZER;
  for (int I = 0; I < 2; ++I) {
    second(4);
    pthread_mutex_lock(IsPrivate ? &Own : &Table);
    first(14);
    pthread_mutex_unlock(IsPrivate ? &Own : &Table);
  }
  return Unused;
}
/// Each on a core of its own: Linux may else wake one on the other's.
static void beside(void *(*Other)(void *), void *(*Own)(void *)) {
  pthread_t Thread = 0;
  pthread_attr_t Attributes;
  cpu_set_t Cores;
  CPU_ZERO(&Cores);
  CPU_SET(0, &Cores);
  pthread_setaffinity_np(pthread_self(), sizeof Cores, &Cores);
  CPU_ZERO(&Cores);
  CPU_SET(1, &Cores);
  pthread_attr_init(&Attributes);
  pthread_attr_setaffinity_np(&Attributes, sizeof Cores, &Cores);
  if (pthread_create(&Thread, &Attributes, Other, 0))
    pthread_create(&Thread, 0, Other, 0);
  pthread_attr_destroy(&Attributes);
  Own(0);
  pthread_join(Thread, 0);
}
static void mutex(int Step) {
  (void)Step;
  beside(update, update);
}

static sem_t Items;
KEEP static void *produce(void *Unused) {
  for (int I = 0; I < 4; ++I) {
    first(12);
    sem_post(&Items);
  }
  return Unused;
}
KEEP static void *consume(void *Unused) {
  for (int I = 0; I < 4; ++I) {
    sem_wait(&Items);
    second(7);
  }
  return Unused;
}
static void queue(int Step) {
  (void)Step;
  sem_init(&Items, 0, 0);
  beside(produce, consume);
}

static void applyChange(const char *Word) {
  static const char *const Names[] = {"first=", "second=", "third="};
  IsEven |= !strcmp(Word, "even");
  IsPrivate |= !strcmp(Word, "private");
  IsEmpty |= !strcmp(Word, "empty");
  const char *Where = strchr(Word, '@');
  for (int I = 0; I < 3; ++I)
    if (!strncmp(Word, Names[I], strlen(Names[I])) &&
        (!Where || strtol(Where + 1, 0, 10) == Rank))
      Factors[I] = strtod(Word + strlen(Names[I]), 0);
}

int main(int Count, char **Arguments) {
  static const struct {
    const char *Name;
    void (*Step)(int);
    int UsesMpi;
  } Programs[] = {{"imbalance", imbalance, 1}, {"rotating", rotating, 1},
                  {"slack", slack, 1},         {"pipeline", pipeline, 1},
                  {"ring", ring, 1},           {"rooted", rooted, 1},
                  {"bulk", bulk, 1},           {"hybrid", hybrid, 1},
                  {"team", team, 0},           {"tasks", tasks, 0},
                  {"critical", critical, 0},   {"mutex", mutex, 0},
                  {"queue", queue, 0}};
  for (size_t I = 0; Count > 1 && I < sizeof Programs / sizeof *Programs; ++I) {
    if (strcmp(Arguments[1], Programs[I].Name) != 0)
      continue;
    if (Programs[I].UsesMpi) {
      MPI_Init_thread(0, 0, MPI_THREAD_FUNNELED, &Value);
      MPI_Comm_rank(WORLD, &Rank);
      MPI_Comm_size(WORLD, &Size);
    }
    for (int Word = 2; Word < Count; ++Word)
      applyChange(Arguments[Word]);
    for (int Step = 0; Step < STEPS; ++Step)
      Programs[I].Step(Step);
    return Programs[I].UsesMpi ? MPI_Finalize() : 0;
  }
  return 2;
}
