// A release or a build whose frames cannot be read gets a note, and none of it is called.
// RUN: cc -rdynamic %s -o future && instr run -o release -- ./future
// RUN: %expect hotspots release -- 'hottest() == "main"' 'any("does not know this build of Python 3.99" in note for note in notes)'
// RUN: cc -rdynamic -DMINOR=12 %s -o odd && instr run -o build -- ./odd
// RUN: %expect summary build -- 'any("does not know this build of Python 3.12" in note for note in notes)'

#include <stdlib.h>
#include <time.h>

#ifndef MINOR
#define MINOR 99
#endif

// NOLINTBEGIN(readability-identifier-naming): these are Python's names.
const unsigned long Py_Version = 0x030000f0 | MINOR << 16;
long PyCode_Type[64], PyBytes_Type[64];
const char *Py_GetVersion(void) { abort(); }
int Py_IsInitialized(void) { abort(); }
void *PyGILState_GetThisThreadState(void) { abort(); }
// NOLINTEND(readability-identifier-naming)

int main(void) {
  while (clock() < CLOCKS_PER_SEC / 10)
    for (volatile int I = 0; I < 100000; ++I) {
    }
}
