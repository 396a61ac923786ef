#include <signal.h>
#include <stdio.h>
#include <unistd.h>
static volatile int Handled;
void handler(int Signal) { Handled += Signal == SIGINT; }
int main(void) {
  signal(SIGINT, handler);
  puts("ready");
  fflush(stdout);
  while (!Handled)
    usleep(1000);
  usleep(200000);
  printf("handled %d\n", Handled);
  fflush(stdout);
  signal(SIGINT, SIG_DFL);
  raise(SIGINT);
}
