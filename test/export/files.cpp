// Folded stacks hold the call tree's times; and a file is replaced only with --force, and whole.
// RUN: instr-c++ %s -o program && instr run -o trace --functions all --sample off ./program
// RUN: instr export --format folded -o stacks && FileCheck %s --match-full-lines < stacks
// CHECK:      main {{[1-9][0-9]*}}
// CHECK-NEXT: main;a,b\x0a {{[1-9][0-9]*}}
// CHECK-NEXT: main;outer(int) {{[1-9][0-9]*}}
// CHECK-NEXT: main;outer(int);inner() {{[1-9][0-9]*}}
// CHECK-NEXT: main;outer(int);inner();usleep {{[1-9][0-9]*}}
// CHECK-NOT:  {{.}}
// RUN: %expect calltree trace -- "round(row(name='main')['time_s'] * 1e9) == $(awk '{ n += $NF } END { printf "%%.0f", n }' stacks)"
// RUN: instr export --format folded -o - --from 1000 | count 0
//
// RUN: for format in folded perfetto; do echo mine > out \
// RUN:   && exits 1 instr export --format $format -o out | grep -e --force \
// RUN:   && (trap '' XFSZ; ulimit -f 0; exits 1 instr export --format $format -o out --force) | grep 'cannot write.*too large' \
// RUN:   && grep -x mine out && test -z "$(find . -name '.instr-*')" \
// RUN:   && instr export --format $format -o out --force && grep -q inner out \
// RUN:   && exits 1 instr export --format $format -o trace --force | grep 'is a folder' \
// RUN:   && exits 1 instr export --format $format -o no/such | grep "cannot write 'no/such'" || exit 1; done
// RUN: %python %S/../tools/terminal.py instr export --format perfetto -o - | grep 'is binary'
//
// Progress shows on a terminal once a second has passed, here in waiting for a pipe's reader.
// RUN: mkfifo pipe && for command in "export --format perfetto" "report --format html"; do \
// RUN:   (sleep 3; timeout 60 cat pipe > /dev/null) & TERM=xterm %python %S/../tools/terminal.py instr $command -o pipe > shown; \
// RUN:   wait; grep $'^instr: .* s)\e\[K\e\[K' shown && grep 'ended with 0' shown || exit 1; done
// RUN: (sleep 1.5; timeout 60 cat pipe > /dev/null) & instr export --format folded -o pipe 2> said; wait; not grep $'\e' said
#include <unistd.h>

void odd() asm("a;b\n");
void odd() { getpid(); }
void inner() { usleep(1000); }
void outer(int Calls) {
  while (Calls--)
    inner();
}

int main() {
  odd();
  outer(2);
  outer(1);
}
