#include "Keep.h"
LEAF(inConstructor)
LEAF(inDestructor)
static void (*Farewell)();
extern "C" void callAtTheEnd(void (*Function)()) { Farewell = Function; }
__attribute__((constructor)) static void begin() { inConstructor(); TOUCH(); }
__attribute__((destructor)) static void end() { inDestructor(); Farewell(); TOUCH(); }
