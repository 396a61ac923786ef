// Code before main and after it, and a thread that never ends.
// RUN: for cxx in clang++ g++; do instr wrap $cxx -O2 -fPIC -shared %S/Inputs/Library.cpp -o libearly.so \
// RUN:   && %faithful $cxx -O2 -pthread %s $PWD/libearly.so | FileCheck %s || exit 1; done
// CHECK:     status 3
// CHECK:     consistent and whole
// CHECK-DAG: begin() > inConstructor: 1
// CHECK-DAG: end() > inDestructor: 1
// CHECK-DAG: end() > afterOwnDestructors: 1
// CHECK-DAG: {{^}}inAtExit: 1
// CHECK-DAG: inThreadLocal: 1
// CHECK-DAG: {{^}}inKeyDestructor: 1
// CHECK-DAG: {{^}}forever > spin: {{[1-9]}}
#include "Keep.h"

#include <cstdlib>
#include <pthread.h>
#include <sched.h>

extern "C" void callAtTheEnd(void (*Function)());
static int Spun;

LEAF(inAtExit)
LEAF(inThreadLocal)
LEAF(afterOwnDestructors)
KEEP void inKeyDestructor(void *) { TOUCH(); }
KEEP void spin() { __atomic_store_n(&Spun, 1, __ATOMIC_RELAXED); }

struct Local {
  ~Local() { inThreadLocal(); }
};

KEEP void *brief(void *Argument) {
  thread_local const Local Object;
  pthread_key_t Key;
  pthread_key_create(&Key, inKeyDestructor);
  pthread_setspecific(Key, &Object);
  return Argument;
}

KEEP void *forever(void *) {
  for (;;)
    spin();
}

int main() {
  atexit(inAtExit);
  callAtTheEnd(afterOwnDestructors);
  pthread_t Thread;
  pthread_create(&Thread, nullptr, brief, nullptr);
  pthread_join(Thread, nullptr);
  pthread_create(&Thread, nullptr, forever, nullptr);
  pthread_detach(Thread);
  while (!__atomic_load_n(&Spun, __ATOMIC_RELAXED))
    sched_yield();
  return 3;
}
