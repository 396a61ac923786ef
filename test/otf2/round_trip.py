"""round_trip.py TRACE...: each one's export, read back, gives the same reports."""
import json
import subprocess
import sys
from collections import Counter

# By view: what names a row, and what must be equal.
COMPARED = {
    "hotspots": (["name"], ["calls", "self_s", "total_s"]),
    "messages": (["from", "to"], ["count", "bytes"]),
    "waitstates": (["kind", "rank", "caused_by_rank"], ["wait_s"]),
    "tasks": ([], ["created", "completed", "work_s"]),
}


def sums(view, trace):
    command = ["instr", "report", view, trace, "--format=json"]
    names, keys = COMPARED[view]
    found = Counter()
    for row in json.loads(subprocess.check_output(command))["rows"]:
        for key in keys:
            found[(*(row[name] for name in names), key)] += row[key] or 0
    return found


differences, compared = [], Counter()
for trace in sys.argv[1:]:
    subprocess.check_call(["instr", "export", "--force", "-o", "archive", trace])
    subprocess.check_call(["instr", "check", "archive"])
    for view in COMPARED:
        own, read = sums(view, trace), sums(view, "archive/traces.otf2")
        compared[view] += len(own)
        differences += [
            f"{trace}: {view} {key}: {own[key]} became {read[key]}"
            for key in {*own, *read}
            if abs(own[key] - read[key]) > 1e-7
        ]
assert all(compared.values()), compared
sys.exit("\n".join(sorted(differences)) or 0)
