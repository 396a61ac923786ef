// OpenMP's locks and barriers are waits; what libomp and MPI wait for themselves is not.
// REQUIRES: openmpi
// RUN: instr-mpicc -O2 -fopenmp %s -o program && instr run -o trace -- mpirun -np 1 --bind-to none ./program
// RUN: %expect locks trace -- "{r['type'] for r in rows} == {'omp lock', 'omp critical', 'omp barrier', 'sleep'}" \
// RUN:   "row(object='Lock', created_in='main', wait_function='waiter', holder_function='holder')['region'].startswith('!\$omp parallel')" \
// RUN:   "row(object='critical(update)', holder_function='holder')['count'] == 1" "row(type='sleep')['wait_function'] == 'holder'"
#include "Keep.h"

#include <mpi.h>
#include <omp.h>
#include <unistd.h>

omp_lock_t Lock;
int IsHeld;

KEEP void holder(void) {
#pragma omp critical(update)
  {
    omp_set_lock(&Lock);
    __atomic_store_n(&IsHeld, 1, __ATOMIC_SEQ_CST);
    usleep(100000);
    omp_unset_lock(&Lock);
    usleep(50000);
  }
  usleep(50000);
  TOUCH();
}

KEEP void waiter(void) {
  while (!__atomic_load_n(&IsHeld, __ATOMIC_SEQ_CST))
    TOUCH();
  omp_set_lock(&Lock);
  omp_unset_lock(&Lock);
#pragma omp critical(update)
  TOUCH();
  TOUCH();
}

int main(void) {
  MPI_Init(0, 0);
  omp_init_lock(&Lock);
#pragma omp parallel num_threads(2)
  (omp_get_thread_num() ? waiter : holder)();
  MPI_Finalize();
  return 0;
}
