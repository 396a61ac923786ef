// Calls on files, one by one and summed; allocations, and page faults.
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

void save(void) {
  int File = creat("data", 0600);
  for (long I = 0; I < 2000; ++I)
    write(File, &I, sizeof I);
  fsync(File);
  close(File);
}

void fill(void) {
  volatile char *Block = malloc(100 << 20);
  for (long I = 0; I < 100 << 20; I += 4096)
    Block[I] = 1;
  free((void *)Block);
}

int main(void) {
  save();
  fill();
  return 0;
}
