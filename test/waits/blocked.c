// Time off the CPU is no sampled function's, and a sleep is no loss to communication.
// RUN: cc -O1 -g -I%S/../tools %s -o program && instr run -o piped --sample 2 ./program
// RUN: %expect --command whatif piped --speedup work=inf -- "rows[0]['saving_s'] > 0.02" "rows[0]['predicted_s'] > 0.8"
// RUN: instr run -o asleep ./program sleep && %expect efficiency asleep -- "row(metric='communication')['value'] > 0.9"
#include "Burn.h"
#include "Keep.h"

#include <poll.h>
#include <unistd.h>

KEEP void work(void) { burn(60); }

int main(int Count, char **Arguments) {
  work();
  return Count > 1 && Arguments[1] ? usleep(200000) : poll(0, 0, 1000);
}
