"""expect.py [--command COMMAND] REPORT-ARGUMENTS... -- EXPRESSION...

Requires that each expression holds of a report's JSON. `row(key=value, ...)` is its one
row with those values, in the table `table` if given, and `near(a, b)` allows 15%.
`hottest()` names the row with the most CPU time, which a busy machine does not change.
"""
import json
import subprocess
import sys

at = sys.argv.index("--")
command = sys.argv[2:at] if sys.argv[1] == "--command" else ["report", *sys.argv[1:at]]
text = subprocess.check_output(["instr", *command, "--format=json"])
report = json.loads(text)


def row(table="rows", **wanted):
    found = [each for each in report[table] if wanted.items() <= each.items()]
    assert len(found) == 1, f"{len(found)} rows have {wanted}:\n{text.decode()}"
    return found[0]


def near(value, expected, share=0.15):
    return abs(value - expected) <= share * expected


def hottest():
    return max(report["rows"], key=lambda each: each["cpu_s"])["name"]


names = {**report, "row": row, "near": near, "hottest": hottest}
for expression in sys.argv[at + 1 :]:
    if not eval(expression, names):
        sys.exit(f"{text.decode()}\nnot so: {expression}")
