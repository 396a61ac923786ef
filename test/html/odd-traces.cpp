// Names, paths and source stay text; sections without data are left out;
// and traces that are cut short, damaged or empty still give a page.
// REQUIRES: chromium
// RUN: mkdir '<img src=x>' && cp %s '<img src=x>/<b>.cpp' && instr-c++ '<img src=x>/<b>.cpp' -o program
// RUN: %record ./program 1 $'</script><!--{{data}}\xff' && instr report --format html > names.html
// RUN: instr report calltree --format html --from 1000 -o late.html
// RUN: instr diff trace trace --format html -o diff.html
// RUN: truncate -s 20 trace/*/thread* && instr report --format html -o damaged.html 2>&1 | grep 'the trace is damaged'
// RUN: rm -r trace && not --crash instr run -o trace ./program -1 && instr report --format html -o killed.html
// RUN: %record true && instr report --format html -o empty.html
// RUN: %browse %S/../tools/page_text.py {names,late,diff,damaged,killed,empty}.html > seen
// RUN: FileCheck %s < seen
// RUN: %python %S/../tools/terminal.py instr report --format html | grep 'HTML needs a file'
// RUN: exits 1 instr report --format html -o no/such.html | grep "cannot write 'no/such.html'"
//
// CHECK-LABEL: page names.html opens at Summary
// CHECK-NEXT:  menu: Summary, Timeline, Predicted gains, Flame graph, Hotspots, Top-down, Bottom-up, Memory{{$}}
// CHECK-NEXT:  header: ./program 1 '</script><!--{{[{][{]data[}][}]}}\xff'
// CHECK:       </script><img src=x onerror=alert(1)>\xff
// CHECK:       <b>.cpp:
// CHECK:       source: {{.*}}void hostile() { spin(); } // </script><img src=//example.invalid>
// CHECK-NOT:   summarised
// CHECK-LABEL: page late.html opens at Summary
// CHECK:       --from lies after the end of the run
// CHECK-LABEL: page diff.html opens at Comparison
// CHECK:       Speed-up
// CHECK-LABEL: page damaged.html
// CHECK:       The trace is damaged
// CHECK-LABEL: page killed.html
// CHECK-NEXT:  menu: Summary, Timeline, Last stacks,
// CHECK:       The run was cut short
// CHECK-LABEL: page empty.html
// CHECK-NEXT:  menu: Summary{{$}}
// CHECK:       Nothing was recorded
#include <cstdlib>

[[gnu::always_inline]] inline void spin() {
  for (volatile int I = 0; I < 5000000;)
    I = I + 1;
}

void hostile() asm("</script><img src=x onerror=alert(1)>\377");
void hostile() { spin(); } // </script><img src=//example.invalid>
void tick() {}

int main(int, char **Arguments) {
  hostile();
  const long Calls = strtol(Arguments[1], nullptr, 10);
  if (Calls < 0)
    abort();
  for (long I = 0; I < Calls; ++I)
    tick();
}
