// The differential flame graph, and the flame graph of a TBB program.
// REQUIRES: chromium
// RUN: instr-c++ -O1 %s -o program && instr run -o old ./program 50 && instr run -o new ./program 1500
// RUN: instr diff old new --format html -o diff.html && instr diff old old --format html -o same.html
// RUN: %if tbb %{ instr-c++ -O2 %S/Inputs/Tbb.cpp -ltbb -o tbb && instr run -o trace --sample 2 ./tbb %}
// RUN: %if tbb %{ instr report hotspots trace | grep '^  main::.* Tbb.cpp:13' && instr report trace --format html -o tbb.html %}
// RUN: %browse %S/flames.py
#include <cstdlib>
#include <poll.h>

// instr does not see poll, so its time is that of the function, on any machine.
extern "C" [[gnu::noinline]] void solve(int Milliseconds) {
  poll(nullptr, 0, Milliseconds);
}
extern "C" [[gnu::noinline]] void output() { poll(nullptr, 0, 300); }

int main(int, char **Arguments) {
  solve(static_cast<int>(strtol(Arguments[1], nullptr, 10)));
  output();
}
