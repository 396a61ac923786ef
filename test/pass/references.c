// A rewritten call refers to its callee no more strongly than the call did: not
// from code that the linker discards, and not before a lazy call is made.
// RUN: for linker in bfd gold lld; do for level in -O0 -O2; do \
// RUN:   instr-cc $level -fuse-ld=$linker -ffunction-sections -Wl,--gc-sections %s -o program || exit 1; done; done
// RUN: instr-cc -O2 -fPIC -shared %s -o liblazy.so && ./program && %record ./program
#include <dlfcn.h>

int MPI_Barrier(void *); // NOLINT(readability-identifier-naming)
int neverCalled(void) { return MPI_Barrier(0); }

int main(void) { return !dlopen("./liblazy.so", RTLD_LAZY); }
