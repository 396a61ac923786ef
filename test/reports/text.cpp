// Text fits the terminal and has colour only there; names stay text everywhere.
// RUN: instr-c++ %s -o program && %record ./program $'odd\e[31m\nargument'
// RUN: for view in summary hotspots calltree; do for width in 60 80 200; do \
// RUN:   COLUMNS=$width instr report $view > out && test $(wc -L < out) -le $width && not grep $'\e' out || exit 1; done; done
// RUN: COLUMNS=100 instr report hotspots --top 0 | FileCheck %s
// CHECK-DAG: {{^ *}}name {{ *}}self {{ *}}share {{.*}}total {{ *}}calls {{ *}}source
// CHECK-DAG: {{^ *}}main {{ *[0-9.]+ [num]?s .*}} 1 {{ *}}text.cpp:
// CHECK-DAG: {{^ *}}count<{{.*}}...{{.*}} text.cpp:
// CHECK-DAG: =cmd,"x"\x1b[2J\xff
// RUN: TERM=xterm %python %S/../tools/terminal.py instr report > shown && grep $'\e\[1m' shown
// RUN: test $(sed $'s/\e\[[0-9]*m//g' shown | wc -L) -le 60
// RUN: TERM=xterm NO_COLOR=1 %python %S/../tools/terminal.py instr report | not grep $'\e'
// RUN: instr report hotspots --format csv | grep -F "\"'=cmd,\"\"x\"\"\\x1b[2J\\xff\","
// RUN: instr dump | not grep $'\e'
// RUN: for view in summary hotspots calltree messages stacks; do instr report $view --format json -o $view.json \
// RUN:   && %python -c "import json; r = json.load(open('$view.json')); assert r['view'] == '$view' and {'rows', 'notes'} <= set(r)" || exit 1; done
// RUN: grep '"name": "unsigned long count<std::map<std::__cxx11::basic_string<char' hotspots.json
#include <map>
#include <string>
#include <vector>

void hostile() asm("=cmd,\"x\"\033[2J\377");
void hostile() {}

template <class Map> size_t count(const Map &Entries) { return Entries.size(); }

int main() {
  hostile();
  return int(count(std::map<std::string, std::vector<std::string>>()));
}
