// Library A, then B at the same address, then A again; found through $ORIGIN.
// RUN: mkdir plugins
// RUN: for cc in clang gcc; do for name in aaa bbb; do cp %S/Inputs/Plugin.c $name.c; \
// RUN:   instr wrap $cc -O2 -fopenmp -fPIC -shared -DNAME=$name $name.c -o plugins/lib$name.so || exit 1; done; \
// RUN:   %faithful $cc -O2 -fopenmp %s -Wl,-rpath,'$ORIGIN/plugins' | FileCheck %s || exit 1; done
// CHECK:      status 0
// CHECK:      main > load: 3
// CHECK:      main > run: 3
// CHECK-NEXT: main > run > !$omp parallel @aaa.c:6: 2
// CHECK:      main > run > !$omp parallel @bbb.c:6: 1
// CHECK:      main > run > aaa: 20
// CHECK-NEXT: main > run > bbb: 10
#include "Keep.h"

#include <dlfcn.h>
#include <omp.h>
#include <stddef.h>

// As a tail call, dlopen would take instr's trampoline for its caller.
KEEP void *load(const char *Name) { return dlopen(Name, RTLD_NOW); }

int main(void) {
  const char *Names[] = {"libaaa.so", "libbbb.so", "libaaa.so"};
  for (int I = 0; I < 3; ++I) {
    void *Library = load(Names[I]);
    if (!Library)
      return 1;
    ((void (*)(void))dlsym(Library, "run"))();
    dlclose(Library);
  }
  return omp_get_thread_num();
}
