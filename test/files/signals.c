// A loop of writes loses no call to handlers that write too, nor to a fork. If a handler's is lost, a note says so.
// RUN: instr-cc -O1 -g %s -o program && instr run -o trace ./program && instr check trace
// RUN: %expect io trace -- "sum(r['bytes'] for r in rows if r['file'].endswith('/loop')) == 8 * 60000" \
// RUN:   "row(function='inChild', operation='write')['calls'] == 5000" "row(function='main', operation='write')['calls'] == 60000" \
// RUN:   "sum(r['bytes'] for r in rows if r['file'].endswith('/handler')) == $(wc -c < handler) or any('could not be recorded' in n for n in notes)"
#include "Keep.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

static int OfHandler;

KEEP void onAlarm(int Signal) {
  if (write(OfHandler, &Signal, 1) != 1)
    _exit(3);
}

KEEP void inChild(void) {
  const int File = creat("child", 0600);
  for (int I = 0; I < 5000 && write(File, &I, 1) == 1; ++I)
    ;
  exit(0);
}

int main(void) {
  const int File = creat("loop", 0600);
  OfHandler = creat("handler", 0600);
  signal(SIGALRM, onAlarm);
  setitimer(ITIMER_REAL, &(struct itimerval){{0, 200}, {0, 200}}, 0);
  for (long I = 0; I < 60000; ++I) {
    if (write(File, &I, sizeof I) != sizeof I)
      return 1;
    if (I == 30000 && !fork())
      inChild();
  }
  signal(SIGALRM, SIG_IGN);
  int Status = 1;
  wait(&Status);
  return Status;
}
