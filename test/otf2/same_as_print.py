"""same_as_print.py ANCHOR...: compares the reports of archives with otf2-print.

Calls, times, messages and bytes must agree. It shares no code with instr.
"""
import json
import re
import subprocess
import sys
from collections import Counter, defaultdict


def output(*command):
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def printed(anchor):
    clock = re.search(r"Ticks per Seconds: (\d+)", output("otf2-print", "-G", anchor))
    found, stacks, last = Counter(), defaultdict(list), {}
    pattern = r"^(ENTER|LEAVE|MPI_I?SEND) +(\d+) +(\d+) +(.*)"
    for kind, at, ticks, rest in re.findall(
        pattern, output("otf2-print", anchor), re.M
    ):
        if "SEND" in kind:
            if "INVALID" not in rest:
                found["messages", "count"] += 1
                found["messages", "bytes"] += int(re.search(r"Length: (\d+)", rest)[1])
            continue
        name = re.match(r'Region: "(.*)" <', rest)[1]
        if name == "EZTrace finalize":
            continue
        if stacks[at]:
            found[stacks[at][-1], "self_s"] += (int(ticks) - last[at]) / int(clock[1])
        last[at] = int(ticks)
        if kind == "ENTER":
            found[name, "calls"] += 1
            stacks[at].append(name)
        else:
            stacks[at].pop()
    return found


def reported(anchor):
    def rows(view):
        return json.loads(output("instr", "report", view, anchor, "--format=json"))[
            "rows"
        ]

    found = Counter()
    for row in rows("hotspots"):
        found.update({(row["name"], key): row[key] for key in ("calls", "self_s")})
    for row in rows("messages"):
        found.update({("messages", key): row[key] for key in ("count", "bytes")})
    return found


for anchor in sys.argv[1:]:
    theirs, ours = printed(anchor), reported(anchor)
    errors = {key: abs(theirs[key] - ours[key]) for key in {*theirs, *ours}}
    print(
        f"{anchor}: {len(errors)} figures, largest difference {max(errors.values()):g}"
    )
    wrong = {key: (theirs[key], ours[key]) for key in errors if errors[key] > 1e-6}
    assert not wrong, wrong
