"""Cuts the exports of `trace` at moments when tasks, teams and locks are open."""
import json
import subprocess
import sys
from collections import Counter
from pathlib import Path

TOOLS = Path(__file__).parents[1] / "tools"
sys.path.append(str(TOOLS))
from otf2_check import check, otf2  # noqa: E402

dump = subprocess.check_output(["instr", "dump", "--rank=0"], text=True).splitlines()
rests = [int(line.split()[0].replace(".", "")) for line in dump if "enter rest" in line]
for first, last in (0, 5), (4, 8), (11, 12), (13, 30):
    first, last = rests[first] + 1000, rests[last] + 1000
    window = ["--from", f"{first}ns", "--to", f"{last}ns"]
    subprocess.check_call(
        [sys.executable, TOOLS / "perfetto_check.py", "trace", *window]
    )
    subprocess.check_call(["instr", "export", "--force", "-o", "cut", *window])
    subprocess.check_call("otf2-print --silent -Werror cut/traces.otf2".split())
    found = check("cut/traces.otf2")
    # A message may cross an edge.
    assert set(found["faults"]) <= {"sends and receives without a partner"}, found
    events = found["events"]
    assert events["ThreadAcquireLock"] == events["ThreadReleaseLock"], events
    spent = Counter()
    with otf2.reader.open("cut/traces.otf2") as archive:
        for _, event in archive.events:
            assert first <= event.time <= last
            if sign := {"Enter": -1, "Leave": 1}.get(type(event).__name__):
                spent[event.region.name] += sign * event.time
    report = ["instr", "report", "hotspots", "--format=json", *window]
    rows = json.loads(subprocess.check_output(report))["rows"]
    total = next(row["total_s"] for row in rows if row["name"] == "rest")
    assert spent["rest"] == round(total * 1e9), (spent, total)
