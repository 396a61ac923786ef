"""random_tasks.py write SEED | compare TRACE ORACLE

Writes a random program of tasks and nested regions; or requires that a trace has the
same tree of teams, members and tasks as the OMPT tool saw in the same run.
"""
import random
import re
import subprocess
import sys
from collections import defaultdict


def statement(dice, depth, nesting, is_simple=False):
    def block(deeper=0, simple=is_simple):
        parts = [statement(dice, depth - 1, nesting + deeper, simple) for _ in range(3)]
        return "{\n" + "".join(parts[: dice.randint(1, 3)]) + "}\n"

    kind = dice.random()
    if depth == 0 or kind < 0.1:
        return f"spin({dice.randrange(20000)});\n"
    # libomp 19 can deadlock, with or without instr, where the children of untied
    # tasks or of a taskloop wait.
    if is_simple:
        return f"#pragma omp task\n{block()}"
    if kind < 0.6:
        mode = dice.choice(["in", "out", "inout"])
        # libomp 19 trips over its own assertions on some other pairs of these.
        depend = f"depend({mode}: Cells[0])"
        chosen = dice.choice(
            ["", "untied", "if(0)", "final(1)", depend, "untied " + depend]
        )
        return f"#pragma omp task {chosen}\n{block(0, 'untied' in chosen)}"
    if kind < 0.7:
        return f"#pragma omp taskgroup\n{block()}"
    if kind < 0.8:
        return f"#pragma omp {dice.choice(['taskwait', 'taskyield'])}\n"
    if kind < 0.9 or nesting > 1:
        loop = f"for (int I{depth} = 0; I{depth} < 3; ++I{depth})"
        return f"#pragma omp taskloop num_tasks(3)\n{loop}\n{block(0, True)}"
    return f"#pragma omp parallel num_threads(2) if({dice.randrange(2)})\n{block(1)}"


def write(seed):
    dice = random.Random(seed)
    body = "".join(statement(dice, 4, 1) for _ in range(8))
    print("int Cells[1];")
    print("void spin(int N) { for (volatile int I = 0; I < N; ++I) {} }")
    print(f"int main(void) {{\n#pragma omp parallel\n{{\n{body}}}\n}}")


class Tree:
    """Children are compared as a multiset, since their order is a matter of chance."""

    def __init__(self):
        self.children, self.labels, self.root = defaultdict(list), {}, None

    def add(self, node, parent, label):
        self.children[parent].append(node)
        self.labels[node] = label

    def started(self, node, thread):
        if self.labels[node].startswith("task") and "@" not in self.labels[node]:
            self.labels[node] += f"@{thread}"

    def form(self, node):
        return self.labels.get(node, ""), sorted(map(self.form, self.children[node]))


def from_oracle(path):
    tree = Tree()
    for kind, node, *rest in map(str.split, open(path)):
        if kind == "initial":
            tree.root = node
        elif kind == "runs" and node in tree.labels:
            tree.started(node, rest[0])
        elif kind != "runs":
            tree.add(node, rest[0], kind + "".join(rest[1:]))
    return tree


def from_trace(path):
    tree = Tree()
    tree.root = "0"
    dump = subprocess.check_output(["instr", "dump", path], text=True)
    for line in dump.splitlines()[1:]:
        kind, field = line.split()[2], dict(re.findall(r"(\w+)=(\d+)", line))
        if kind == "fork":
            tree.add("t" + field["team"], field["task"], "team")
        elif kind == "team-begin":
            tree.add(field["task"], "t" + field["team"], "member" + field["member"])
        elif kind == "task-create":
            tree.add(field["id"], field["of"], f"task{int(' untied' in line)}")
        elif kind == "task-start":
            tree.started(field["id"], field["thread"])
    return tree


if sys.argv[1] == "write":
    write(int(sys.argv[2]))
else:
    ours, theirs = from_trace(sys.argv[2]), from_oracle(sys.argv[3])
    assert len(theirs.labels) > 3, "the oracle saw next to nothing"
    assert len(ours.labels) == len(theirs.labels)
    assert ours.form(ours.root) == theirs.form(theirs.root)
