// Each of abi/mpi's headers gives what the library's own does.
// REQUIRES: openmpi, mpich
// DEFINE: %{compare} = sh -ec 'abi=$1; shift; OMPI_CC=g++ MPICH_CC=g++ "$@" -fPIC -DOWN %s -o own; \
// DEFINE:   OMPI_CC=g++ MPICH_CC=g++ "$@" -std=c++20 -fPIC -I%S/../.. -DINSTR_MPI_ABI_$abi -Wl,--no-as-needed %s -o ours; \
// DEFINE:   ./own > own.txt; ./ours | diff own.txt -; grep -c . own.txt | grep -x 30' -
// RUN: %{compare} openmpi mpicc.openmpi && %{compare} mpich mpicc.mpich
// RUN: %if openmpi-5 %{ %{compare} openmpi %conda/openmpi-5/bin/mpicc %}
// RUN: %if mpich-5 %{ export LD_RUN_PATH=%conda/mpich-5/lib && %{compare} mpich %conda/mpich-5/bin/mpicc && %{compare} standard %conda/mpich-5/bin/mpicc_abi %}
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <dlfcn.h>

#ifdef OWN
#define OMPI_SKIP_MPICXX
#define MPICH_SKIP_MPICXX
#include <mpi.h>
#else
#include "abi/mpi/Mpi.h"
#define MPI_STATUSES_IGNORE MPI_STATUS_IGNORE
#endif

#ifdef INSTR_MPI_ABI_openmpi
MpiHandle addressOfMpiVariable(const char *Symbol) {
  return reinterpret_cast<MpiHandle>(dlsym(RTLD_DEFAULT, Symbol));
}
#endif

static void show(const char *Name, uintptr_t Value) {
  Dl_info Variable;
  if (dladdr(reinterpret_cast<void *>(Value), &Variable) && Variable.dli_sname)
    printf("%s %s\n", Name, Variable.dli_sname);
  else
    printf("%s %lx\n", Name, Value);
}
#define SHOW(Name) show(#Name, (uintptr_t)(Name))

int main() {
  SHOW(MPI_COMM_NULL);
  SHOW(MPI_COMM_WORLD);
  SHOW(MPI_COMM_SELF);
  SHOW(MPI_REQUEST_NULL);
  SHOW(MPI_INFO_NULL);
  SHOW(MPI_BYTE);
  SHOW(MPI_NO_OP);
  SHOW(MPI_ANY_SOURCE);
  SHOW(MPI_PROC_NULL);
  SHOW(MPI_ROOT);
  SHOW(MPI_GRAPH);
  SHOW(MPI_CART);
  SHOW(MPI_ERR_TRUNCATE);
  SHOW(MPI_ERR_IN_STATUS);
  SHOW(MPI_LOCK_EXCLUSIVE);
  SHOW(MPI_LOCK_SHARED);
  SHOW(MPI_MODE_CREATE);
  SHOW(MPI_MODE_RDONLY);
  SHOW(MPI_MODE_WRONLY);
  SHOW(MPI_THREAD_FUNNELED);
  SHOW(MPI_THREAD_MULTIPLE);
  SHOW(MPI_IN_PLACE); // NOLINT(bugprone-casting-through-void)
  SHOW(MPI_STATUS_IGNORE);
  SHOW(MPI_STATUSES_IGNORE);
  SHOW(MPI_UNDEFINED);
  SHOW(sizeof(MPI_Status));
  SHOW(sizeof(MPI_Request));
  SHOW(offsetof(MPI_Status, MPI_SOURCE));
  SHOW(offsetof(MPI_Status, MPI_TAG));
  SHOW(offsetof(MPI_Status, MPI_ERROR));
}
