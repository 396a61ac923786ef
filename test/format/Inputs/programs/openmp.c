// Each kind of OpenMP's records, annotations, and a function for the filter.
#include <instr/instr.h>
#include <omp.h>

__attribute__((noinline)) void filtered(void) { __asm__ volatile(""); }
__attribute__((noinline)) void work(int Amount) {
  for (volatile int I = 0; I < Amount * 20000; ++I)
    ;
}

int main(void) {
  int Shared = 0;
  omp_lock_t Lock;
  omp_init_lock(&Lock);
  filtered();
  INSTR_BEGIN("phase");
#pragma omp parallel num_threads(2)
  {
#pragma omp for schedule(dynamic)
    for (int I = -2; I < 2; ++I)
      work(I + 3);
    omp_set_lock(&Lock);
    work(1);
    omp_unset_lock(&Lock);
#pragma omp single
    {
      omp_event_handle_t Event;
#pragma omp task depend(out : Shared) detach(Event)
      work(2);
#pragma omp task depend(in : Shared) untied
      {
#pragma omp taskyield
        work(1);
      }
      omp_fulfill_event(Event);
#pragma omp taskwait
#pragma omp taskgroup
#pragma omp task
      {
#pragma omp cancel taskgroup
      }
    }
  }
  INSTR_END("phase");
  INSTR_VALUE("residual", 0.25);
  return 0;
}
