"""same_totals.py TRACE

Requires that a trace made with `--keep last`, and small enough to have kept every
event, gives the same reports from the runtime's totals as from its events.
"""
import json
import subprocess
import sys
from pathlib import Path

# Totals know no threads, so a selection of them all is answered from the events.
FROM_EVENTS = "--thread=0-99999"
# Its ring has lost events, which its totals still count.
LOSSY = Path(__file__).parent.parent / "format/Inputs/v1/last"


def tables(trace, view, *options):
    command = ["instr", "report", view, trace, "--format=json", *options]
    report = json.loads(subprocess.check_output(command))
    assert not any("damaged" in note for note in report["notes"]), report["notes"]
    report["run"] = [report.get("run", {})]
    path = []
    for row in report["rows"] if view == "calltree" else []:
        path[row["depth"] :] = [(row["name"], row.get("file"), row.get("line"))]
        row["name"] = str(path)
        row.pop("id", None), row.pop("parent", None)
    return {
        key: sorted(rows, key=lambda row: (identity(row), numbers(row)))
        for key, rows in report.items()
        if key not in ("view", "notes", "unmatched")
    }


def identity(row):
    return str([value for value in row.values() if not isinstance(value, float)])


def numbers(row):
    return [value for value in row.values() if isinstance(value, float)]


def agree(first, second):
    # Events are rounded to nanoseconds one by one, and totals once.
    return identity(first) == identity(second) and all(
        abs(first[key] - second[key]) <= (2e-5 if key.endswith("_s") else 0.02)
        for key in first
        if isinstance(first[key], float)
    )


def calls(trace, *options):
    return sum(row["calls"] for row in tables(trace, "hotspots", *options)["rows"])


trace = sys.argv[1]
assert any(file.stat().st_size for file in Path(trace).glob("*/totals"))
assert calls(LOSSY) > calls(LOSSY, FROM_EVENTS) > 0, "both come from one source"
for view in "hotspots", "calltree", "mpi", "messages", "openmp", "io":
    folded, replayed = tables(trace, view), tables(trace, view, FROM_EVENTS)
    for key, rows in replayed.items():
        lacking = [row for row in rows if not any(agree(row, f) for f in folded[key])]
        if lacking or len(rows) != len(folded[key]):
            extra = [f for f in folded[key] if not any(agree(row, f) for row in rows)]
            sys.exit(f"{view} {key}: events say\n{lacking[:3]}\ntotals\n{extra[:3]}")
