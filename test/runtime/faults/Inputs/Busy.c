// busy [descriptors|user]: makes a million calls, after doing that to itself.
#include "Keep.h"
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>
LEAF(work)
int main(int Count, char **Arguments) {
  if (strcmp(Arguments[Count - 1], "descriptors") == 0)
    while (open("/dev/null", O_RDONLY) >= 0) {}
  if (strcmp(Arguments[Count - 1], "user") == 0 && setuid(65534))
    return 1;
  errno = 0;
  for (int I = 0; I < 1000000; ++I)
    work();
  printf("done, errno %d\n", errno);
  return 4;
}
