// A call is recorded once, however it is bound, and another tool still sees it.
// REQUIRES: openmpi
// RUN: mpicc.openmpi -shared -fPIC %S/Inputs/Tool.c -o libtool.so
// RUN: export OMPI_CC=clang
// RUN: for flags in "" "-fno-pie -no-pie" "-fno-plt -Wl,-z,now"; do \
// RUN:   %faithful mpicc.openmpi -O2 $flags %s $PWD/libtool.so --run mpirun.openmpi -np 1 {} | FileCheck %s || exit 1; done
// RUN: instr-mpicc -O2 %s -o program && LD_PRELOAD=$PWD/libtool.so instr run -o preloaded mpirun.openmpi -np 1 ./program > out
// RUN: %paths preloaded >> out && FileCheck %s < out
// CHECK-COUNT-2: tool
// CHECK-NOT:     tool
// CHECK:         main: 1
// CHECK-NEXT:    main > MPI_Barrier: 2
// CHECK-NEXT:    main > MPI_Finalize: 1
// CHECK-NEXT:    main > MPI_Init: 1
// CHECK-NEXT:    end
#include <mpi.h>
#include <stddef.h>

int main(void) {
  MPI_Init(NULL, NULL);
  MPI_Barrier(MPI_COMM_WORLD);
  int (*volatile Pointer)(MPI_Comm) = MPI_Barrier;
  Pointer(MPI_COMM_WORLD);
  MPI_Finalize();
  return 0;
}
