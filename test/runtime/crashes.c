// A crash is recorded with its line, and ends the program as it would without instr.
// RUN: instr-cc -g %s -o program && ulimit -c 0
// DEFINE: %{crash} = rm -rf trace && exits
// DEFINE: %{crashes} = %expect stacks trace --
// RUN: %{crash} 139 instr run -o trace ./program null && %{crashes} '[(c["signal"], c["function"], c["line"]) for c in crashes] == [(11, "fault", 20)]'
// RUN: %{crash} 134 instr run -o trace --sample off ./program abort && %{crashes} '[(c["signal"], c["function"]) for c in crashes] == [(6, "main")]'
// RUN: %{crash} 139 instr run -o trace ./program once && %{crashes} '[c["function"] for c in crashes] == ["fault"]'
// RUN: %{crash} 139 instr run -o trace --functions none --sample 1 ./program deep && %{crashes} '[c["function"] for c in crashes] == ["descend"]'
// A fault that the program has recovered from is no crash, whatever ends it later.
// RUN: for mode in handled survived; do %{crash} 137 instr run -o trace ./program $mode && %{crashes} 'not crashes' || exit 1; done
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static sigjmp_buf Recovered;
static int *volatile Nowhere;

static void fault(void) { *Nowhere = 1; }
static void recover(int Signal) { siglongjmp(Recovered, Signal); }
static void raiseAgain(int Signal) { raise(Signal); }
// NOLINTNEXTLINE(misc-no-recursion)
static int descend(int Depth) { return Nowhere ? 0 : 1 + descend(Depth + 1); }

int main(int Count, char **Arguments) {
  const char *Mode = Arguments[Count - 1];
  // A process that records nothing leaves no trace.
  usleep(1);
  struct sigaction Action = {0};
  sigaction(SIGSEGV, 0, &Action);
  if (Action.sa_handler != SIG_DFL || Action.sa_flags & SA_ONSTACK)
    return 1;
  if (!strcmp(Mode, "abort"))
    abort();
  if (!strcmp(Mode, "deep"))
    return descend(0);
  Action.sa_handler = !strcmp(Mode, "once") ? raiseAgain : recover;
  Action.sa_flags = !strcmp(Mode, "handled") ? 0 : SA_RESETHAND;
  if (strcmp(Mode, "null") != 0)
    sigaction(SIGSEGV, &Action, 0);
  if (!sigsetjmp(Recovered, 1))
    fault();
  return raise(SIGKILL);
}
