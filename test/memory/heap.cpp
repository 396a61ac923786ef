// Who holds the heap at its peak, with glibc's allocator and with others; and the kernel's peak.
// RUN: instr-c++ -O1 -g %s -o program && instr run -o trace ./program > peak
// DEFINE: %{check} = "row(function='grid')['peak_bytes'] == 64 << 20" "row(function='grid')['line'] == 28" \
// DEFINE:   "near(row(function='nodes')['peak_bytes'], 32e6, 0.15)" "near(row(function='nodes')['allocations'], 5e5, 0.15)" \
// DEFINE:   "row(function='scratch')['allocated_bytes'] == 40 << 20" "row(function='scratch')['peak_bytes'] == 0" \
// DEFINE:   "near(processes[0]['peak_rss_bytes'], $(cat peak), 0.05)" "resident" "row(function='otherForms')['allocated_bytes'] == 15 << 20" "row(function='otherForms')['peak_bytes'] == 0"
// RUN: %expect memory trace -- %{check}
// RUN: %if jemalloc %{ LD_PRELOAD=libjemalloc.so.2 instr run -o je ./program > peak && %expect memory je -- %{check} %}
// RUN: %if tcmalloc %{ g++ -O1 -g %s -l:libtcmalloc_minimal.so.4 -o with-tc && instr run -o tc ./with-tc > peak && %expect memory tc -- %{check} %}
//
// A run that is killed for its memory shows who held it.
// RUN: exits 137 instr run -o killed ./program kill
// RUN: %expect memory killed -- "rows[0]['function'] == 'grid'" "near(row(function='nodes')['peak_bytes'], 32e6, 0.2)"
#include "Keep.h"

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <string>
#include <vector>

void *volatile Kept;

KEEP char *grid() {
  // The line below is in the checks.
  char *Cells = new char[64 << 20];
  Kept = memset(Cells, 1, 64 << 20);
  return Cells;
}

KEEP void nodes() {
  for (int I = 0; I < 500000; ++I)
    Kept = calloc(1, 64);
}

KEEP void scratch() {
  for (int I = 0; I < 10; ++I) {
    std::vector<char> Buffer(4 << 20);
    Kept = Buffer.data();
  }
}

void *kept(void *Block) {
  Kept = Block;
  return Block;
}

KEEP void otherForms() {
  const std::align_val_t Line{64};
  free(kept(valloc(1 << 20)));
  operator delete(kept(operator new(2 << 20, Line)), Line);
  operator delete[](kept(operator new[](4 << 20, std::nothrow)));
  operator delete(kept(operator new(8 << 20, Line, std::nothrow)), Line);
}

int main(int Count, char **) {
  otherForms();
  scratch();
  nodes();
  const char *Cells = grid();
  if (Count > 1)
    raise(SIGKILL);
  delete[] Cells;
  std::ifstream Status("/proc/self/status");
  std::string Word;
  while (Status >> Word && Word != "VmHWM:")
    ;
  long Kibibytes = 0;
  Status >> Kibibytes;
  printf("%ld\n", 1024 * Kibibytes);
  return 0;
}
