#include <omp.h>
int Members;
// Both the region and its barrier are tail calls at -O2.
void run(void) {
#pragma omp parallel num_threads(3)
  {
    __atomic_fetch_add(&Members, omp_get_thread_num() + 1, __ATOMIC_RELAXED);
#pragma omp barrier
  }
}
