// Preloaded on both hosts: the second one's clocks are 3 s behind and 50 ppm fast.
#define _GNU_SOURCE
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>
static long since(clockid_t Clock) {
  struct timespec Now;
  syscall(SYS_clock_gettime, Clock, &Now);
  return Now.tv_sec * 1000000000L + Now.tv_nsec;
}
int clock_gettime(clockid_t Clock, struct timespec *Out) {
  static int Skews = -1;
  struct utsname System;
  if (Skews < 0)
    Skews = uname(&System) == 0 && strcmp(System.nodename, "second") == 0;
  long Now = since(Clock);
  if (Skews && (Clock == CLOCK_REALTIME || Clock == CLOCK_MONOTONIC))
    Now += (Clock == CLOCK_MONOTONIC ? Now : since(CLOCK_MONOTONIC)) / 20000 - 3000000000L;
  *Out = (struct timespec){Now / 1000000000, Now % 1000000000};
  return 0;
}
