// A task's data arrives whole: copied by constructors, over-aligned, and large.
// RUN: %faithful clang++ -O2 -fopenmp %s | FileCheck %s
// RUN: %faithful g++ -O2 -fopenmp %s | FileCheck %s
// RUN: instr wrap g++ -O2 -fopenmp -DMIXED -c %s && %faithful clang++ -fopenmp task-data.o | FileCheck %s
// CHECK: sum 1332
// CHECK: consistent and whole
//
// A target task runs on libomp's hidden helper threads.
// RUN: %faithful clang++ -O2 -fopenmp -DTARGET %s | FileCheck %s --check-prefixes=CHECK,TARGET
// RUN: instr export -o otf2 trace && %otf2 otf2/traces.otf2
#include <atomic>
#include <cstdint>
#include <cstdio>
#include <thread>
#include <vector>

static std::atomic<long> Sum;

struct alignas(64) Aligned {
  long Value = 3;
};
struct Large {
  long Values[1000] = {};
};

static void run() {
#pragma omp parallel num_threads(2)
#pragma omp single
  for (int Deferred = 0; Deferred < 2; ++Deferred) {
    std::vector<long> List(100, 1);
    Aligned Wide;
    Large Many;
    Many.Values[999] = 7;
#ifdef MIXED
    // libomp gives GCC's undeferred tasks no copy, so they would fail without instr too.
    const bool Copies = true;
#else
    const bool Copies = Deferred;
#endif
#pragma omp task firstprivate(List) if (Copies)
    Sum += static_cast<long>(List.size());
#pragma omp task firstprivate(Wide) if (Copies)
    Sum += Wide.Value;
#pragma omp task firstprivate(Many) if (Copies)
    Sum += Many.Values[999];
#pragma omp taskloop firstprivate(List) num_tasks(4) if (Deferred)
    for (int I = 0; I < 16; ++I)
      Sum += List[I] * 7;
  }
}

int main() {
  // Each thread opens regions of its own.
  std::thread Others[] = {std::thread(run), std::thread(run)};
  run();
  for (std::thread &Each : Others)
    Each.join();
#ifdef TARGET
  // TARGET: main > !$omp task @task-data.cpp:[[@LINE+1]]: 1
#pragma omp target nowait
  {
  }
#pragma omp taskwait
#endif
  printf("sum %ld\n", Sum.load());
}
