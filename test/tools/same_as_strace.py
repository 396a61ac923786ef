"""same_as_strace.py TRACE [OPTION...] -- COMMAND...

Runs the command plain under strace, and then records it. Requires the same calls and
bytes of each file here named data, data-* or data.h5.
"""
import json
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

CALLS = {
    "read": "read readv pread64 preadv",
    "write": "write writev pwrite64 pwritev",
    "sync": "fsync fdatasync",
}
NAME = r"data(?:-[a-z-]+|\.h5)?"
OPERATIONS = {call: name for name, calls in CALLS.items() for call in calls.split()}


def remove_data():
    for file in Path().glob("data*"):
        file.unlink()


at = sys.argv.index("--")
trace, options, command = sys.argv[1], sys.argv[2:at], sys.argv[at + 1 :]
remove_data()
strace = ["strace", "--seccomp-bpf", "-ffqy", "-s0", "-e", ",".join(OPERATIONS)]
subprocess.run([*strace, "-o", f"{trace}.strace", *command], check=True)
theirs, ours = Counter(), Counter()
for log in Path().glob(f"{trace}.strace.*"):
    line = r"^(\w+)\(\d+<[^>]*/(" + NAME + r")>.* = (-?\d+)"
    for call, file, result in re.findall(line, log.read_text(), re.M):
        theirs[file, OPERATIONS[call], "calls"] += 1
        theirs[file, OPERATIONS[call], "bytes"] += max(int(result), 0)

remove_data()
subprocess.run(["instr", "run", "-o", trace, *options, "--", *command], check=True)
report = subprocess.check_output(["instr", "report", "io", trace, "--format=json"])
for row in json.loads(report)["rows"]:
    file = Path(row["file"]).name
    if re.fullmatch(NAME, file) and row["operation"] in CALLS:
        for key in "calls", "bytes":
            ours[file, row["operation"], key] += row[key]
if not theirs or +theirs != +ours:
    sys.exit(f"strace has {sorted(theirs.items())}\ninstr has {sorted(ours.items())}")
