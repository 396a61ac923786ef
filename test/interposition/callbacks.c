// What a library does by itself is not the program's; what it calls back is.
// REQUIRES: openmpi
// RUN: OMPI_CC=clang OMPI_MCA_io=romio321 %faithful mpicc.openmpi -O2 %s --run mpirun.openmpi -np 2 {} | FileCheck %s
// CHECK:      main > MPI_Allreduce: 2
// CHECK-NEXT: main > MPI_Allreduce > add: {{[1-9]}}
// CHECK-NOT:  {{MPI_.* > MPI_}}
// CHECK:      main > MPI_File_write_all: 2
// CHECK-NEXT: main > MPI_File_write_all > pwrite:
// CHECK-NEXT: main > MPI_Finalize: 2
// CHECK-NEXT: main > MPI_Finalize > farewell: 2
// CHECK-NEXT: main > MPI_Finalize > farewell > MPI_Barrier: 2
// CHECK-NOT:  > MPI_{{(Bcast|Allreduce|Barrier|Comm_dup)}}
#include <mpi.h>
#include <stddef.h>

// NOLINTBEGIN(misc-unused-parameters): MPI fixes these signatures
static void add(void *In, void *Out, int *Count, MPI_Datatype *Type) {
  *(int *)Out += *(int *)In;
}

static int farewell(MPI_Comm Comm, int Key, void *Value, void *State) {
  return MPI_Barrier(MPI_COMM_WORLD);
}
// NOLINTEND(misc-unused-parameters)

int main(void) {
  MPI_Init(NULL, NULL);
  int Value = 1, Key = 0;
  MPI_Op Add;
  MPI_Op_create(add, 1, &Add);
  MPI_Allreduce(MPI_IN_PLACE, &Value, 1, MPI_INT, Add, MPI_COMM_WORLD);
  MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, farewell, &Key, NULL);
  MPI_Comm_set_attr(MPI_COMM_SELF, Key, NULL);

  MPI_File File;
  MPI_File_open(MPI_COMM_WORLD, "data", MPI_MODE_CREATE | MPI_MODE_WRONLY,
                MPI_INFO_NULL, &File);
  MPI_File_write_all(File, &Value, 1, MPI_INT, MPI_STATUS_IGNORE);
  MPI_File_close(&File);
  MPI_Finalize();
  return Value != 2;
}
