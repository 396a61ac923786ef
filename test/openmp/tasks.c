// Every kind of task, on libomp and libgomp, by every route.
// DEFINE: %{verify} = FileCheck %s < out && instr export -o otf2 --force trace && %otf2 otf2/traces.otf2 \
// DEFINE:   && instr report tasks trace --format csv | cut -d, -f1-4,9 | FileCheck %s --check-prefixes=SITES,SITES-$kind --allow-unused-prefixes
// RUN: export OMP_CANCELLATION=true
// RUN: for level in -O0 -O2; do kind=KMP; %faithful clang $level -fopenmp %s > out && %{verify} || exit 1; done
// RUN: instr dump trace | FileCheck %s --check-prefix=DUMP
// RUN: kind=GCC; %faithful gcc -O2 -fopenmp %s > out && %{verify}
// libomp cannot detach GCC's tasks.
// RUN: instr wrap gcc -O2 -fopenmp -DNO_DETACH -c %s && kind=MIXED && %faithful clang -fopenmp tasks.o > out && %{verify}
// Binaries that instr never saw.
// RUN: for pair in clang:KMP gcc:GCC; do ${pair%%:*} -g -O2 -fopenmp %s -o plain && %record ./plain && instr report tasks trace --format csv \
// RUN:   | cut -d, -f1-4,9 | FileCheck %s --check-prefixes=SITES,SITES-${pair#*:} || exit 1; done
// CHECK: fibonacci 55, sum 5026
// CHECK: consistent and whole
#include "Keep.h"

#include <omp.h>
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

static long Sum;

KEEP void add(long Value) { __atomic_fetch_add(&Sum, Value, __ATOMIC_RELAXED); }

// Recursion does not deepen the path.
// CHECK-DAG: > fibonacci > !$omp task @tasks.c:[[@LINE+7]] > fibonacci: 88
// SITES-DAG: @tasks.c:[[@LINE+6]],88,88,0,0
// SITES-DAG: @tasks.c:[[@LINE+7]],88,88,0,0
KEEP int fibonacci(int N) {
  int A = 0, B = 0;
  if (N < 2)
    return N;
#pragma omp task shared(A) if (N > 4)
  A = fibonacci(N - 1);
#pragma omp task shared(B) final(N < 6)
  B = fibonacci(N - 2);
#pragma omp taskwait
  return A + B;
}

// An untied task is one call, however often it is suspended.
// CHECK-DAG: > untied > !$omp task @tasks.c:[[@LINE+5]]: 10
// CHECK-DAG: > untied > !$omp task @tasks.c:[[@LINE+4]] > add: 20
// SITES-DAG: @tasks.c:[[@LINE+3]],10,10,0,0
KEEP void untied(void) {
  for (int I = 0; I < 10; ++I) {
#pragma omp task untied
    {
      add(1);
#pragma omp taskyield
      add(1);
    }
  }
#pragma omp taskwait
}

// SITES-DAG: @tasks.c:[[@LINE+4]],7,7,0,0
// SITES-DAG: @tasks.c:[[@LINE+6]],5,5,0,0
KEEP void loops(void) {
  long Total = 0;
#pragma omp taskloop num_tasks(7) reduction(+ : Total)
  for (int I = 0; I < 100; ++I)
    Total += I;
#pragma omp taskloop grainsize(2) if (0) nogroup
  for (unsigned long long I = 0; I < 10; ++I)
    add(1);
  add(Total);
}

// One writer, three readers, and an undeferred writer.
// SITES-DAG: @tasks.c:[[@LINE+5]],1,1,0,0
// SITES-DAG: @tasks.c:[[@LINE+7]],3,3,0,3
// SITES-DAG: @tasks.c:[[@LINE+9]],1,1,0,3
KEEP void dependences(void) {
  int Value = 0;
#pragma omp task depend(out : Value) shared(Value)
  Value = 10;
  for (int I = 0; I < 3; ++I) {
#pragma omp task depend(in : Value) shared(Value)
    add(Value);
  }
#pragma omp task depend(inout : Value) shared(Value) if (0)
  add(Value);
#pragma omp taskwait depend(in : Value)
}

// SITES-KMP-DAG: @tasks.c:[[@LINE+7]],1,1,0,0
// SITES-GCC-DAG: @tasks.c:[[@LINE+6]],1,1,0,0
KEEP void detached(void) {
  int Returned = 0;
#ifndef NO_DETACH
  omp_event_handle_t Event;
  // Its end is the fulfilment, long after its body.
#pragma omp task detach(Event) shared(Returned)
  __atomic_store_n(&Returned, 1, __ATOMIC_SEQ_CST);
  while (!__atomic_load_n(&Returned, __ATOMIC_SEQ_CST)) {
#pragma omp taskyield
  }
  usleep(200000);
  omp_fulfill_event(Event);
#pragma omp taskwait
#endif
  add(1 + 0 * Returned);
}

// Tasks that wait for one that cancels their group never run.
// SITES-DAG: @tasks.c:[[@LINE+10]],4,0,4,4
KEEP void cancelled(void) {
  int Gate = 0;
#pragma omp taskgroup
  {
#pragma omp task depend(out : Gate)
    {
#pragma omp cancel taskgroup
    }
    for (int I = 0; I < 4; ++I) {
#pragma omp task depend(in : Gate)
      add(1000 + Gate);
    }
  }
}

// CHECK-DAG: {{^}}outside > !$omp task @tasks.c:[[@LINE+3]] > !$omp parallel @tasks.c:[[@LINE+4]] > add: 2
// CHECK-DAG: main > outside > !$omp task @tasks.c:[[@LINE+2]] > !$omp parallel @tasks.c:[[@LINE+3]] > add: 2
KEEP void *outside(void *Unused) {
#pragma omp task
#pragma omp parallel num_threads(2)
  add(1);
#pragma omp taskwait
  return Unused;
}

// The second is allocated, and handed in, while the first has only been allocated.
// SITES-DAG: @tasks.c:[[@LINE+3]],1,1,0,0
// SITES-DAG: @tasks.c:[[@LINE+8]],1,1,0,0
KEEP int inner(void) {
#pragma omp task
  add(1);
  return 1;
}
KEEP void outer(void) {
  int Result = 0;
#pragma omp task if (inner())
  add(Result);
}

// DUMP:      task-create id=[[#UNTIED:]] {{.*}} untied
// DUMP:      task-suspend id=[[#UNTIED]]
// DUMP:      task-resume id=[[#UNTIED]]
// DUMP:      task-end id=[[#UNTIED]]
// DUMP:      task-edge from=
// DUMP:      task-detach id=[[#DETACHED:]]
// DUMP:      task-end id=[[#DETACHED]]
// DUMP:      cancel construct=taskgroup
// DUMP:      task-discard
// DUMP:      task-create id=[[#ID:]] of=0 at tasks.c:{{.*}} [thread=0 level=0 task=0]
// DUMP-NEXT: task-start id=[[#ID]] [thread=0 level=0 task=[[#ID]] parent=0]
// DUMP:      team-begin team=1 member=1 [thread=1 level=1 task={{[0-9]+}} parent=[[#ID]]]
// DUMP:      task-end id=[[#ID]]
int main(void) {
  pthread_t Thread;
  int Result = 0;
#pragma omp parallel num_threads(3)
#pragma omp single
  {
    Result = fibonacci(10);
    untied();
    loops();
    dependences();
    detached();
    cancelled();
    outer();
  }
  outside(0);
  pthread_create(&Thread, 0, outside, 0);
  pthread_join(Thread, 0);
  printf("fibonacci %d, sum %ld\n", Result, Sum);
  return 0;
}
