// What each kind of operation records, on both MPIs, and its OTF2 records.
// The handles of the calls beneath MPI-IO have absolute paths.
// REQUIRES: openmpi
// DEFINE: %{verify} = instr dump trace --rank 1 | grep -vE ' (enter|exit|await|await-request|polls|sample) ' | FileCheck %s \
// DEFINE:   && instr export -o otf2 --force trace && %otf2 otf2/traces.otf2 | FileCheck %s --check-prefix=OTF2 \
// DEFINE:   && otf2-print otf2/traces.otf2 | grep -c 'IO_OPERATION_COMPLETE.*Handle: "[^/]' | grep -x 6
// RUN: %if mpich %{ MPICH_CC=clang %faithful mpicc.mpich -O2 %s --run mpirun.mpich -np 2 {} && %{verify} %}
// RUN: OMPI_CC=clang %faithful mpicc.openmpi -O2 %s --run mpirun.openmpi -np 2 {} && %{verify}
// OTF2-DAG: "NonBlockingCollectiveComplete": 4
// OTF2-DAG: "RmaWinCreate": 2
// OTF2-DAG: "RmaPut": 2
// OTF2-DAG: "RmaAtomic": 4
// OTF2-DAG: "RmaOpCompleteNonBlocking": 8
// OTF2-DAG: "RmaGroupSync": 8
// RUN: instr report mpi trace --top 0 | FileCheck %s --check-prefix=VIEW
// VIEW:     MPI by function
// VIEW:     MPI_Alltoallv collective {{.*}} 2 48 B
// VIEW:     By category
// VIEW-DAG: one-sided
// VIEW-DAG: I/O
// VIEW-DAG: datatype
// VIEW:     By call site
// VIEW:     MPI_Put meaning.c:
// VIEW:     8 B 15 B 6
// VIEW:     data 16 B 32 B
// RUN: %record mpirun.openmpi -np 2 ./program unmatched && instr report messages trace | FileCheck %s --check-prefix=PAIRS
// PAIRS:      rows are senders
// PAIRS:      0 . ###
// PAIRS-NEXT: 1 {{[-+*#]+}}.
// PAIRS:      Messages without a partner
// PAIRS:      receive 0 1 77 MPI_COMM_WORLD 1 MPI_Send meaning.c:
#include <mpi.h>
#include <stddef.h>

#define WORLD MPI_COMM_WORLD
static int Rank, Other, In[64], Out[64];

static void persistentAndMatched(void) {
  MPI_Request Both[2];
  MPI_Recv_init(In, 9, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &Both[0]);
  MPI_Send_init(Out, 2, MPI_INT, Other, 5, WORLD, &Both[1]);
  // CHECK-COUNT-3: receive comm=world peer=0 tag=5 bytes=8 request=
  for (int I = 0; I < 3; ++I) {
    MPI_Startall(2, Both);
    MPI_Waitall(2, Both, MPI_STATUSES_IGNORE);
  }
  // They are inactive now.
  MPI_Waitall(2, Both, MPI_STATUSES_IGNORE);
  MPI_Request_free(&Both[0]);
  MPI_Request_free(&Both[1]);
  // CHECK-NEXT: done request=
  // CHECK-NEXT: post request=[[MATCHED:[0-9]+]] comm=world{{$}}
  // CHECK-NEXT: receive comm=world peer=0 tag=6 bytes=20 request=[[MATCHED]]
  MPI_Message Message;
  if (Rank == 0) {
    MPI_Send(Out, 5, MPI_INT, 1, 6, WORLD);
  } else {
    MPI_Mprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &Message, MPI_STATUS_IGNORE);
    MPI_Imrecv(In, 9, MPI_INT, &Message, Both);
    MPI_Wait(Both, MPI_STATUS_IGNORE);
  }
}

static void collectives(void) {
  // CHECK-NEXT: operation=gather comm=world root=1 sent=8 received=16
  MPI_Gather(Rank ? MPI_IN_PLACE : Out, Rank ? 0 : 2, MPI_INT, In, 2, MPI_INT,
             1, WORLD);
  // CHECK-NEXT: operation=scatterv comm=world root=0 sent=0 received=8
  const int Sizes[] = {1, 2}, Mine[] = {Rank + 1, Rank + 1}, Places[] = {0, 8};
  MPI_Scatterv(Out, Rank ? NULL : Sizes, Rank ? NULL : Places, MPI_INT, In,
               Rank + 1, MPI_INT, 0, WORLD);
  // CHECK-NEXT: operation=alltoallv comm=world sent=12 received=16
  MPI_Alltoallv(Out, Sizes, Places, MPI_INT, In, Mine, Places, MPI_INT, WORLD);
  // CHECK-NEXT: operation=reduce-scatter comm=world sent=12 received=8
  MPI_Reduce_scatter(Out, In, Sizes, MPI_INT, MPI_SUM, WORLD);

  MPI_Comm Ring, Copy;
  MPI_Request Request;
  MPI_Cart_create(WORLD, 1, (int[]){2}, (int[]){1}, 0, &Ring);
  MPI_Comm_idup(Ring, &Copy, &Request);
  MPI_Wait(&Request, MPI_STATUS_IGNORE);
  MPI_Comm_set_name(Copy, "ring");
  // CHECK-NEXT: operation=neighbor-allgather comm=ring sent=12 received=24 request=
  // CHECK-NEXT: done request=
  MPI_Ineighbor_allgather(Out, 3, MPI_INT, In, 3, MPI_INT, Copy, &Request);
  MPI_Wait(&Request, MPI_STATUS_IGNORE);
  // CHECK-NEXT: operation=bcast comm=ring root=1 sent=4 received=0 request=
  MPI_Ibcast(In, 1, MPI_INT, 1, Copy, &Request);
  MPI_Wait(&Request, MPI_STATUS_IGNORE);
}

static void oneSided(void) {
  MPI_Win Window;
  int *Memory = NULL;
  // CHECK:      open comm=halo bytes=256
  MPI_Win_allocate(256, 4, MPI_INFO_NULL, WORLD, (void *)&Memory, &Window);
  MPI_Win_set_name(Window, "halo");
  // CHECK-NEXT: epoch comm=halo step=fence
  // CHECK-NEXT: access comm=halo peer=0 form=put sent=12 received=0
  MPI_Win_fence(0, Window);
  MPI_Put(Out, 3, MPI_INT, Other, 0, 3, MPI_INT, Window);
  MPI_Win_fence(MPI_MODE_NOSUCCEED, Window);
  // CHECK:      epoch comm=halo peer=0 step=lock-exclusively
  // CHECK-NEXT: form=get-accumulate sent=0 received=4
  // CHECK-NEXT: form=compare-and-swap sent=8 received=4
  // CHECK-NEXT: epoch comm=halo peer=0 step=unlock
  MPI_Win_lock(MPI_LOCK_EXCLUSIVE, Other, 0, Window);
  MPI_Fetch_and_op(NULL, In, MPI_INT, Other, 0, MPI_NO_OP, Window);
  MPI_Compare_and_swap(Out, Out, In + 1, MPI_INT, Other, 1, Window);
  MPI_Win_unlock(Other, Window);
  MPI_Barrier(WORLD);
  // CHECK:      step=post group=0
  // CHECK:      form=get sent=0 received=8
  // CHECK:      close comm=halo
  MPI_Group All, Partner;
  MPI_Comm_group(WORLD, &All);
  MPI_Group_incl(All, 1, &Other, &Partner);
  MPI_Win_post(Partner, 0, Window);
  MPI_Win_start(Partner, 0, Window);
  MPI_Get(In, 2, MPI_INT, Other, 0, 2, MPI_INT, Window);
  MPI_Win_complete(Window);
  MPI_Win_wait(Window);
  MPI_Win_free(&Window);
}

static void files(void) {
  MPI_File File;
  MPI_Request Request;
  MPI_File_open(WORLD, "data",
                MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE,
                MPI_INFO_NULL, &File);
  // CHECK:      io comm=data writes=1 together=1 asked=16 bytes=16
  MPI_File_write_at_all(File, (MPI_Offset)16 * Rank, Out, 4, MPI_INT,
                        MPI_STATUS_IGNORE);
  MPI_File_sync(File);
  MPI_Barrier(WORLD);
  // CHECK:      io comm=data writes=0 together=0 asked=40 bytes=4
  MPI_File_read_at(File, 28, In, 10, MPI_INT, MPI_STATUS_IGNORE);
  // CHECK:      done request={{[0-9]+}} bytes=4
  MPI_File_iread_at(File, 0, In, 1, MPI_INT, &Request);
  MPI_Wait(&Request, MPI_STATUS_IGNORE);
  MPI_File_close(&File);
}

int main(int Count, char **Arguments) {
  MPI_Init(&Count, &Arguments);
  MPI_Comm_rank(WORLD, &Rank);
  MPI_Type_size(MPI_INT, &Other);
  Other = 1 - Rank;
  persistentAndMatched();
  collectives();
  oneSided();
  files();
  if (Count > 1 && Rank == 0)
    MPI_Send(Out, 0, MPI_INT, 1, 77, WORLD);
  MPI_Finalize();
  return 0;
}
