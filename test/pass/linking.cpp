// The plugin flag alone is the whole build step, with any optimisation and linker.
// DEFINE: %{try} = clang++ -g -fpass-plugin=%plugin %s %S/Inputs/Other.cpp -o program $flags && ./program \
// DEFINE:   && %record ./program && instr report hotspots --format csv | cut -d, -f1,5 | sort | FileCheck %s
// RUN: for flags in -O0 -O1 -O2 -O3 -Os "-O2 -fno-integrated-as" "-O2 -fcf-protection" "-O2 -mcmodel=large" \
// RUN:   "-O2 -falign-functions=64" "-O2 -fpatchable-function-entry=4,2"; do %{try} || exit 1; done
// RUN: for linker in bfd gold lld; do for more in "" "-fno-pie -no-pie" -flto -flto=thin \
// RUN:   "-flto -fno-pie -no-pie" "-ffunction-sections -fdata-sections -Wl,--gc-sections,-z,now"; do \
// RUN:   flags="-O2 -fuse-ld=$linker $more"; %{try} || exit 1; done; done
// RUN: nm -C program | not grep neverCalled
// RUN: %if llvm22 %{ for flags in -O0 -O2 "-O2 -fno-pie -no-pie"; do \
// RUN:   %llvm22/clang++ -g -fpass-plugin=%plugin22 %s %S/Inputs/Other.cpp -o program $flags && %record ./program \
// RUN:   && instr report hotspots --format csv | cut -d, -f1,5 | sort | FileCheck %s || exit 1; done %}
// A static program and a library without undefined symbols still link.
// RUN: clang++ -O2 -static -fpass-plugin=%plugin %s %S/Inputs/Other.cpp -o static && ./static
// RUN: clang++ -O2 -fPIC -shared -Wl,-z,defs -fpass-plugin=%plugin %S/Inputs/Other.cpp -o libother.so
#include "Inputs/Linked.h"

// Static functions of one name are several; an inline one is one.
// CHECK:      fromOther(int),1
// CHECK-NEXT: local(int),1
// CHECK-NEXT: local(int),2
// CHECK-NEXT: main,1
// CHECK-NEXT: name,calls
// CHECK-NEXT: shared(int),3
__attribute__((noinline)) static int local(int X) {
  asm volatile("");
  return shared(X) * 2;
}

int main(int Count, char **) { return local(Count) + fromOther(Count) != 19; }
