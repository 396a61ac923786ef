// A program that loads libpython itself has its own frames on both sides of Python's.
// REQUIRES: libpython
// RUN: cc -g -O1 -rdynamic %s -ldl -o app
// RUN: instr run -o trace --sample 1 -- ./app %libpython | grep -x 42
// RUN: instr export --format folded -o folded trace && grep -E 'main;runScript;<string>;outer;.*;crunch [0-9]+' folded
// RUN: %expect hotspots trace -- 'hottest() == "crunch"'

#include <dlfcn.h>
#include <time.h>

int crunch(void) {
  for (const clock_t Until = clock() + CLOCKS_PER_SEC / 5; clock() < Until;)
    for (volatile int I = 0; I < 100000; ++I) {
    }
  return 42;
}

__attribute__((noinline)) static int runScript(void *Python) {
  int (*Run)(const char *) =
      (int (*)(const char *))dlsym(Python, "PyRun_SimpleString");
  return Run("import ctypes\ndef outer(): "
             "print(ctypes.CDLL(None).crunch())\nouter()") != 0;
}

int main(int Count, char **Words) {
  if (Count != 2)
    return 2;
  void *Python = dlopen(Words[1], RTLD_NOW | RTLD_GLOBAL);
  ((void (*)(void))dlsym(Python, "Py_Initialize"))();
  const int Failed = runScript(Python);
  ((void (*)(void))dlsym(Python, "Py_Finalize"))();
  dlclose(Python);
  // Samples go on after the interpreter has gone.
  crunch();
  return Failed;
}
