// A prebuilt program's MPI call is put where it has waited, not where its function has computed.
// REQUIRES: openmpi
// RUN: mpicc -O1 -fno-inline -fno-optimize-sibling-calls %s -o program && OMPI_MCA_mpi_yield_when_idle=0 instr run -o trace --sample 1 mpirun --bind-to none -np 2 ./program
// RUN: %expect calltree trace -- "rows[rows[row(name='MPI_Barrier')['parent']]['parent']]['name'] == 'solve'"
// RUN: instr export --format folded -o folded trace && grep -E '^main;solve;exchange;MPI_Barrier [0-9]+$' folded
// Nothing that starts a stripped program is in its tree.
// RUN: mpicc -O1 -s %s -o stripped && instr run -o nameless mpirun -np 1 ./stripped
// RUN: %expect calltree nameless -- "row(name='[stripped]', depth=0)['time_s'] > 0" "not any('start' in r['name'] for r in rows)"
#include "Burn.h"

#include <mpi.h>

static int Rank;

void exchange(int Waits) {
  if (Waits)
    MPI_Barrier(MPI_COMM_WORLD);
  else
    burn(100);
}
void setUp(void) { exchange(0); }
void solve(void) {
  burn(Rank ? 500 : 0);
  exchange(1);
}

int main(void) {
  MPI_Init(0, 0);
  MPI_Comm_rank(MPI_COMM_WORLD, &Rank);
  setUp();
  solve();
  MPI_Finalize();
  return 0;
}
