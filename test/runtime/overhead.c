// What --functions chooses, and how a report shows a function that was switched off.
// RUN: for cc in clang gcc; do instr wrap $cc -O2 %s -o program && rm -rf auto none && instr run -o auto ./program \
// RUN:   && instr check auto && instr report hotspots auto --format csv | cut -d, -f1,5,10 | grep -v ',0,false$' | sort | FileCheck %s \
// RUN:   && INSTR_FUNCTIONS=none instr run -o none --sample off ./program && instr dump none | not grep -E "enter (main|tiny)" || exit 1; done
// CHECK:      main,1,false
// CHECK-NEXT: name,calls,throttled
// CHECK-NEXT: rare,500,false
// CHECK-NEXT: slow,1500,false
// CHECK-NEXT: tiny,{{([0-9]{4,5})}},true
// RUN: instr report hotspots auto | FileCheck %s --check-prefix=TEXT
// TEXT: tiny (off) {{.*}} >={{[0-9,]+}} {{ *}}overhead.c:
// TEXT: Note: 1 function was switched off
// RUN: %record ./program && %paths trace | grep 'main > tiny: 3000000'
// A call takes at most 6.5 bytes.
// RUN: test $(cat trace/process-*/* | wc -c) -le 19500000 && rm -r trace
#include "Keep.h"

#include <unistd.h>

LEAF(tiny)
LEAF(rare)

KEEP void slow(void) {
  usleep(20);
  TOUCH();
}

int main(void) {
  for (int I = 0; I < 3000000; ++I) {
    if (I % 2000 == 0)
      slow();
    if (I % 6000 == 0)
      rare();
    tiny();
  }
  return 0;
}
