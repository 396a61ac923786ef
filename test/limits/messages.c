// Message totals stay exact past --max-size; and of the last events, each receive is still matched with its own send, although the ranks keep different parts.
// REQUIRES: long, openmpi, protoc
// RUN: instr-mpicc -O1 -g %s -o program
// RUN: for mode in 0 512K "512K --keep last"; do rm -rf trace && instr run -o trace --functions all --max-size $mode mpirun -np 2 ./program \
// RUN:   && %expect messages trace -- "(rows[0]['count'], rows[0]['bytes']) == (60001, 240004)" "not unmatched" \
// RUN:   && %expect mpi trace -- "row(name='MPI_Allreduce')['calls'] == 2 * 600" || exit 1; done
// RUN: %expect waitstates trace -- "row(function='last', kind='late_sender')['caused_by_function'] == 'last'" "row(function='last', kind='late_sender')['wait_s'] > .2" \
// RUN:   "row(function='last', kind='wait_at_barrier', rank=0)['wait_s'] > .2"
// RUN: instr run -o posted --functions all --max-size 512K --keep last mpirun -np 2 ./program post ahead
// RUN: instr report efficiency posted --format json | awk '/"from_s"/ { printf "%%.0fns", $2 * 1e9 + 1 }' > from
// RUN: instr report waitstates posted --from $(cat from) --format csv | awk -F, 'NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i } /^late_sender/ { n += $at["count"] } END { print n + 0 }' > late
// RUN: %perfetto posted --from $(cat from) -- "len(flows) > 100" "all(tail.args['bytes'] == head.args['bytes'] for tail, head in flows)" \
// RUN:   "sum(head.call.begin < tail.begin for tail, head in flows) == $(cat late)"
// RUN: not instr run -o hung --functions all --max-size 0 mpirun -np 2 ./program hang
// RUN: %expect stacks hung -- "len(cycle) == 2"
#include "Keep.h"

#include <mpi.h>
#include <unistd.h>

LEAF(leaf)
static int Rank, Value, Sum;

KEEP void receive(int Tag) {
  MPI_Recv(&Value, 1, MPI_INT, !Rank, Tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

KEEP void last(void) {
  if (Rank) {
    MPI_Recv(&Value, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    usleep(400000);
  } else {
    usleep(400000);
    MPI_Send(&Value, 1, MPI_INT, 1, 0, MPI_COMM_WORLD);
  }
  MPI_Barrier(MPI_COMM_WORLD);
}

/// Both ranks have receives under way wherever their kept events begin.
KEEP void postAhead(void) {
  enum { Ahead = 8, Longest = 13, Rounds = 20000 };
  static char Values[Ahead][Longest];
  MPI_Request Requests[Ahead];
  for (int I = 0; I < Rounds + Ahead; ++I) {
    if (I >= Ahead) {
      MPI_Send("twelve bytes", I % Longest, MPI_CHAR, !Rank, 0, MPI_COMM_WORLD);
      MPI_Wait(Requests + I % Ahead, MPI_STATUS_IGNORE);
    }
    if (I < Rounds)
      MPI_Irecv(Values[I % Ahead], Longest, MPI_CHAR, !Rank, 0, MPI_COMM_WORLD,
                Requests + I % Ahead);
    for (int Call = 0; Rank && Call < 10; ++Call)
      leaf();
  }
}

int main(int Count, char **Arguments) {
  MPI_Init(&Count, &Arguments);
  MPI_Comm_rank(MPI_COMM_WORLD, &Rank);
  if (Count > 2) {
    postAhead();
    return MPI_Finalize();
  }
  for (int I = 0; I < 60000; ++I) {
    if (Rank)
      receive(I % 3);
    else
      MPI_Send(&Value, 1, MPI_INT, 1, I % 3, MPI_COMM_WORLD);
    for (int Call = 0; Rank && Call < 10; ++Call)
      leaf();
    if (I % 100 == 0)
      MPI_Allreduce(&Value, &Sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  }
  if (Count > 1) {
    alarm(1);
    receive(2);
  }
  last();
  return MPI_Finalize();
}
