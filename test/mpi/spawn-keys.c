// Under `mpiexec instr run`, a spawn finds the program that it finds plainly, and the child is recorded.
// REQUIRES: long, mpich-5, openmpi-5
// RUN: unset OMPI_MCA_plm_rsh_agent && export OMPI_MCA_btl=self,tcp OMPI_MCA_btl_tcp_if_include=lo OMPI_CC=gcc MPICH_CC=gcc
// RUN: mkdir sub n=4 && build() { export PATH=$1/bin:$PATH LD_RUN_PATH=$1/lib && mpicc %s -o worker && cp worker sub/only && cp worker sub/worker && cp worker n=4; }
// RUN: try() { rm -rf trace && timeout 120 mpiexec -n 1 instr run -o trace ./worker "${@:3}" > out && grep -x ".*/$2 answered" out && instr check trace | grep "($1 process"; }
// RUN: build %conda/mpich-5
// RUN: try 2 sub/worker worker path $PWD/sub && try 2 sub/only only path sub && try 2 sub/only ./only wdir $PWD/sub && try 2 n=4/worker n=4/worker
// RUN: build %conda/openmpi-5
// RUN: try 2 sub/only ./only wdir $PWD/sub && try 2 sub/worker ./worker wdir $PWD/sub && try 2 n=4/worker ./n=4/worker
// Here only the launcher finds it, since the parent has another PATH.
// RUN: PATH=$PWD/sub:$PATH try 1 sub/only only hide && instr report trace | grep "spawned program 'only' is not recorded"
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/// The arguments are a command, and then a key and its value, or "hide".
int main(int Count, char **Arguments) {
  MPI_Init(&Count, &Arguments);
  MPI_Comm Across;
  MPI_Comm_get_parent(&Across);
  char Path[4096] = "";
  if (Across != MPI_COMM_NULL) {
    if (readlink("/proc/self/exe", Path, sizeof Path - 1) > 0)
      MPI_Send(Path, sizeof Path, MPI_CHAR, 0, 0, Across);
  } else {
    MPI_Info Keys;
    MPI_Info_create(&Keys);
    if (Count == 3)
      setenv("PATH", "/usr/bin", 1);
    if (Count == 4)
      MPI_Info_set(Keys, Arguments[2], Arguments[3]);
    MPI_Comm_spawn(Arguments[1], MPI_ARGV_NULL, 1, Keys, 0, MPI_COMM_SELF,
                   &Across, MPI_ERRCODES_IGNORE);
    MPI_Info_free(&Keys);
    MPI_Recv(Path, sizeof Path, MPI_CHAR, 0, 0, Across, MPI_STATUS_IGNORE);
    printf("%s answered\n", Path);
  }
  MPI_Comm_disconnect(&Across);
  MPI_Finalize();
  return 0;
}
