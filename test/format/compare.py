"""compare.py [--accept] TRACE EXPECTED

Requires that the trace's dump and its views' JSON have all that the file EXPECTED has.
They may have more keys, fields and views, and other words in their sentences. With
--accept, writes that file instead.
"""
import json
import math
import re
import subprocess
import sys
from pathlib import Path

VIEWS = """summary hotspots calltree source locks concurrency waitstates critical-path
efficiency mpi messages openmp tasks cuda counters stacks placement kokkos
io memory""".split()
SENTENCES = {"notes", "warning", "text", "gain", "command"}
# Of a longer dump, lines at equal steps are kept.
MOST_LINES = 200


def instr(*arguments):
    return subprocess.check_output(["instr", *arguments], text=True)


def facts_of(value):
    if isinstance(value, dict):
        return {k: facts_of(v) for k, v in value.items() if k not in SENTENCES}
    return [facts_of(each) for each in value] if isinstance(value, list) else value


def describe(trace, views):
    lines = [line for line in instr("dump", trace).splitlines() if line[0] != "#"]
    found = {"dump": {"count": len(lines)}}
    found["dump"]["lines"] = lines[:: len(lines) // MOST_LINES + 1]
    for view in views:
        report = json.loads(instr("report", view, trace, "--format=json"))
        found[view] = facts_of(report)
    return found


def words_of(line, like):
    """Without the fields that the line `like` lacks."""
    keys = set(re.findall(r"([^\s\[=]+)=", like))
    words = re.findall(r"[^\s\[\]]+", line)
    return [word for word in words if "=" not in word or word.split("=")[0] in keys]


def differences(expected, found, where):
    if isinstance(expected, dict) and isinstance(found, dict):
        for key, value in expected.items():
            yield from differences(value, found.get(key, "absent"), f"{where}.{key}")
    elif isinstance(expected, list) and isinstance(found, list):
        if len(expected) != len(found):
            yield f"{where} has {len(found)} items, not {len(expected)}"
        for index, pair in enumerate(zip(expected, found)):
            yield from differences(*pair, f"{where}[{index}]")
    elif ".dump.lines" in where:
        if words_of(found, expected) != words_of(expected, expected):
            yield f"{where} is '{found}', not '{expected}'"
    elif isinstance(expected, float) and isinstance(found, float):
        if not math.isclose(expected, found, rel_tol=1e-12):
            yield f"{where} is {found}, not {expected}"
    elif expected != found:
        yield f"{where} is {found!r}, not {expected!r}"


def layout(value):
    """JSON with a line for each row."""
    if isinstance(value, list) and value:
        rows = (json.dumps(each, separators=(",", ":")) for each in value)
        return "[\n" + ",\n".join(rows) + "]"
    if isinstance(value, dict) and any(
        isinstance(v, (dict, list)) for v in value.values()
    ):
        return "{" + ",\n".join(f'"{k}":{layout(v)}' for k, v in value.items()) + "}"
    return json.dumps(value, separators=(",", ":"))


def main(*arguments):
    trace, file = arguments[-2], Path(arguments[-1])
    if arguments[0] == "--accept":
        file.write_text(layout(describe(trace, VIEWS)) + "\n")
        return
    expected = json.loads(file.read_text())
    found = describe(trace, [view for view in expected if view != "dump"])
    if wrong := list(differences(expected, found, file.stem)):
        sys.exit("\n".join(wrong[:20]))


main(*sys.argv[1:])
