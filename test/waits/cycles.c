// For a hung job, `stacks` names those that wait for each other, and nobody else.
// REQUIRES: long, openmpi
// RUN: instr-mpicc -O1 -g -fopenmp %s -o program
// RUN: not instr run -o ring -- mpirun -np 4 ./program ring && instr report stacks ring | tr -s ' \n' ' ' | FileCheck %s --check-prefix=RING
// RING: cycle of waits, {{.*}}: rank 0 waits in MPI_Recv for rank 1; rank 1 waits in MPI_Ssend for rank 2; rank 2 waits in MPI_Recv for rank 0.
// RUN: not instr run -o chain -- mpirun -np 4 ./program chain && %expect stacks chain -- "rows and not cycle"
// RUN: exits 142 instr run -o locks -- ./program locks && %expect stacks locks -- "sorted(c['thread'] for c in cycle) == [0, 1]"
// RUN: exits 142 instr run -o team -- ./program team && %expect stacks team -- "sorted(c['thread'] for c in cycle) == [0, 1]"
// mpirun itself may crash or hang as it ends a job that has a rank in MPI_Finalize.
// RUN: ! timeout -k 2 20 instr run -o end -- mpirun -np 2 ./program finalize && %expect stacks end -- "sorted(c['function'] for c in cycle) == ['MPI_Finalize', 'MPI_Recv']"
// RUN: not instr run -o mixed -- mpirun -np 2 ./program mixed && %expect stacks mixed -- "sorted(c['function'] for c in cycle) == ['MPI_Barrier', 'MPI_Bcast']"
#include <mpi.h>
#include <pthread.h>
#include <unistd.h>

static pthread_mutex_t Locks[2] = {PTHREAD_MUTEX_INITIALIZER,
                                   PTHREAD_MUTEX_INITIALIZER};
static _Atomic int Held;

static void *takeBoth(void *Second) {
  pthread_mutex_lock(Locks + !Second);
  for (++Held; Held < 2;)
    ;
  alarm(1);
  pthread_mutex_lock(Locks + !!Second);
  return 0;
}

int main(int Count, char **Arguments) {
  const int Shape = Count > 1 ? *Arguments[1] : 0;
  pthread_t Other = 0;
  if (Shape == 'l') {
    pthread_create(&Other, 0, takeBoth, Locks);
    takeBoth(0);
  }
  if (Shape == 't') {
#pragma omp parallel num_threads(2)
    {
      alarm(1);
      pthread_mutex_lock(Locks);
#pragma omp barrier
    }
  }
  int Rank = 0;
  MPI_Init(0, 0);
  MPI_Comm_rank(MPI_COMM_WORLD, &Rank);
  MPI_Barrier(MPI_COMM_WORLD);
  alarm(1);
  if (Rank == 1 && Shape == 'f')
    return MPI_Finalize();
  if (Shape == 'm')
    return Rank ? MPI_Barrier(MPI_COMM_WORLD)
                : MPI_Bcast(&Rank, 1, MPI_INT, 1, MPI_COMM_WORLD);
  if (Rank == 1)
    MPI_Ssend(0, 0, MPI_INT, 2, 0, MPI_COMM_WORLD);
  while (Rank == 2 && Shape == 'c')
    ;
  MPI_Recv(0, 0, MPI_INT, !Rank, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  return 0;
}
