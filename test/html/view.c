// `instr view` shows single events that the file has merged, and only to those who have its address.
// Hundreds of processes are a heat map, in the file and when served.
// REQUIRES: chromium, httplib
// RUN: instr-cc %s -o program && instr run -o long --functions all ./program && instr run -o many --functions all ./program many
// RUN: instr report many --format html -o many.html && %browse %S/view.py
// RUN: exits 2 instr view long --port 70000 2>&1 | grep 'a port up to 65535'
// RUN: exits 1 instr view no-such-trace
#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

static void tick(void) {}
static void needle(void) { poll(0, 0, 0); }
// instr does not see poll, so this counts as computing.
static void grind(void) { poll(0, 0, 900); }

int main(int Count, char **Arguments) {
  (void)Arguments;
  for (int I = 0; Count == 1 && I < 400000; ++I)
    I == 250000 ? needle() : tick();
  for (int I = 1; Count > 1 && I < 300; ++I)
    if (!fork()) {
      I == 137 ? grind() : (void)usleep(900000);
      return 0;
    }
  if (Count > 1)
    usleep(900000);
  while (wait(0) > 0) {
  }
}
