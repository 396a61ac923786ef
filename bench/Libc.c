// What recording adds to a loop of malloc and free, or of 8-byte writes. Prints
// for each round the nanoseconds of a plain step, and of a recorded one.
#include <dlfcn.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

struct Functions {
  void *(*Malloc)(size_t);
  void (*Free)(void *);
  ssize_t (*Write)(int, const void *, size_t);
};

static double now(void) {
  struct timespec Time;
  clock_gettime(CLOCK_MONOTONIC, &Time);
  return 1e9 * (double)Time.tv_sec + (double)Time.tv_nsec;
}

__attribute__((noinline)) static double measure(const struct Functions *Of,
                                                char Way, long Count) {
  static void *Blocks[1024];
  const int File = creat("data", 0600);
  const double Start = now();
  for (long I = 0; Way == 'w' && I < Count; ++I)
    Of->Write(File, &I, sizeof I);
  // One block that never leaves the allocator's cache; or many of many sizes.
  for (long I = 0; Way == 'o' && I < Count; ++I)
    Of->Free(Of->Malloc(64));
  for (unsigned long I = 0, Random = 1; Way == 'm' && I < (size_t)Count; ++I) {
    Random = Random * 6364136223846793005 + 1;
    Of->Free(Blocks[Random >> 54]);
    Blocks[Random >> 54] = Of->Malloc(16 + (Random >> 40) % 500);
  }
  const double Each = (now() - Start) / (double)Count;
  for (int I = 0; I < 1024; ++I) {
    Of->Free(Blocks[I]);
    Blocks[I] = NULL;
  }
  close(File);
  return Each;
}

int main(int Count, char **Arguments) {
  // A lookup in the library itself does not find the interposers.
  void *Library = dlopen("libc.so.6", RTLD_LAZY);
  const struct Functions Ours = {malloc, free, write},
                         Plain = {dlsym(Library, "malloc"),
                                  dlsym(Library, "free"),
                                  dlsym(Library, "write")};
  if (Count != 4)
    return 2;
  const long Each = strtol(Arguments[3], NULL, 10);
  for (long Round = strtol(Arguments[2], NULL, 10); Round > 0; --Round) {
    const double Before = measure(&Plain, *Arguments[1], Each);
    printf("%f %f\n", Before, measure(&Ours, *Arguments[1], Each));
  }
  return 0;
}
