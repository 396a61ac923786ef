// NVTX's ranges and marks are regions, with no GPU, however they nest.
// REQUIRES: cuda
// RUN: for cxx in clang++ g++; do %faithful $cxx -O0 -x c++ -I%cudalib/../include %s | FileCheck %s || exit 1; done
// CHECK-DAG: main > outer: 1
// CHECK-DAG: main > outer > work: 1
// CHECK-DAG: main > outer > größe: 1
// CHECK-DAG: main > scoped > work: 1
// CHECK-DAG: main > roaming > work: 1
// CHECK-DAG: main > work: 1
#include "Keep.h"

#include <cstdio>
#include <nvtx3/nvtx3.hpp>
#include <pthread.h>

LEAF(work)

int main() {
  printf("%d\n", nvtxRangePushA("outer"));
  work();
  nvtxMarkW(L"größe");
  nvtxRangePop();
  {
    const nvtx3::scoped_range Range("scoped");
    work();
  }
  static const nvtxRangeId_t Id = nvtxRangeStartA("roaming");
  work();
  pthread_t Other;
  pthread_create(
      &Other, nullptr,
      [](void *) -> void * {
        nvtxRangeEnd(Id);
        return nullptr;
      },
      nullptr);
  pthread_join(Other, nullptr);
  work();
}
