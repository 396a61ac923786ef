// A serial program that probes for MPI does not find it, and loads nothing.
// RUN: for cc in clang gcc; do %faithful $cc -O2 %s | FileCheck %s || exit 1; done
// CHECK:      serial, 0 libraries
// CHECK-NEXT: status 0
// RUN: %record true && ls trace | not grep process-
// The runtime needs libc alone, and no version node hides an interposer but those meant for one version.
// RUN: llvm-readelf -d %build/lib/instr/libinstr-runtime.so | grep NEEDED | not grep -v -e libc.so -e ld-linux
// RUN: nm -D --defined-only %build/lib/instr/libinstr-runtime.so | grep @ | not grep -v ' pthread_cond_'
#define _GNU_SOURCE
#include <link.h>
#include <stdio.h>
#include <string.h>

// NOLINTBEGIN(readability-identifier-naming)
int MPI_Initialized(int *) __attribute__((weak));
int MPI_Finalize(void) __attribute__((weak));
void GOMP_barrier(void) __attribute__((weak));
// NOLINTEND(readability-identifier-naming)

static int countIfParallel(struct dl_phdr_info *Info, size_t Size,
                           void *Count) {
  (void)Size;
  *(int *)Count += strstr(Info->dlpi_name, "libmpi") ||
                   strstr(Info->dlpi_name, "omp.so") ||
                   strstr(Info->dlpi_name, "libcuda") ||
                   strstr(Info->dlpi_name, "libstdc++");
  return 0;
}

int main(void) {
  int IsParallel = 0, Libraries = 0;
  if (MPI_Initialized)
    MPI_Initialized(&IsParallel);
  dl_iterate_phdr(countIfParallel, &Libraries);
  printf("%s, %d libraries\n", IsParallel ? "parallel" : "serial", Libraries);
  return MPI_Finalize || GOMP_barrier;
}
