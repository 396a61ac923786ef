// Slow paths and warnings leave the program's state alone: its floating-point flags,
// a file that has taken descriptor 2, and its life if stderr is a closed pipe.
// RUN: instr wrap gcc -O2 %s -o program -lm && instr run -o default ./program
// RUN: instr run -o folded --functions all --max-size 256K ./program
// RUN: ulimit -f 256 && instr run -o limited --functions all ./program data && test ! -s data
// RUN: instr check limited | grep 'File too large'
// RUN: %python -c 'import os, signal; r, w = os.pipe(); os.close(r); os.dup2(w, 2); signal.signal(signal.SIGPIPE, signal.SIG_DFL); \
// RUN:   os.execvp("instr", "instr run --functions all ./program".split())'
#include "Keep.h"

#include <fcntl.h>
#include <fenv.h>
#include <unistd.h>

LEAF(work)

int main(int Count, char **Arguments) {
  if (Count > 1 &&
      (close(2) || open(Arguments[1], O_WRONLY | O_CREAT, 0644) != 2))
    return 2;
  feclearexcept(FE_ALL_EXCEPT);
  for (int I = 0; I < 100000; ++I)
    work();
  return fetestexcept(FE_ALL_EXCEPT) != 0;
}
