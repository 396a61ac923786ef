"""paths.py TRACE [REPORT OPTIONS]

Requires that `instr check` and otf2-print accept the trace. Prints the verdict, each
call path with its count in alphabetical order, and the report's notes.
"""
import json
import re
import subprocess
import sys
import tempfile

WAIT = re.compile(r"(pthread|sem|thrd)_[a-z_]+|futex|(u|nano|clock_nano)?sleep")


def output_of(*command):
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{command} failed:\n{done.stdout}{done.stderr}")
    return done.stdout


def describe(trace, *options):
    verdict = output_of("instr", "check", trace).split(": ", 1)[1].split(" (")[0]
    with tempfile.TemporaryDirectory(dir=".") as out:
        output_of("instr", "export", "--format", "otf2", "-o", out, trace)
        output_of("otf2-print", "--silent", "-Werror", f"{out}/traces.otf2")
    report = json.loads(
        output_of("instr", "report", "calltree", trace, "--format=json", *options)
    )
    paths, counts = {None: ()}, {}
    for row in report["rows"]:
        path = paths[row["id"]] = (*paths[row["parent"]], row["name"])
        # What samples and waits add is a matter of chance.
        if (row["calls"] or row["self_s"]) and not WAIT.fullmatch(row["name"]):
            counts[path] = counts.get(path, 0) + row["calls"]
    lines = [f"{' > '.join(path)}: {calls}" for path, calls in sorted(counts.items())]
    notes = [f"note: {n}" for n in report["notes"] if "outside every" not in n]
    return "\n".join([verdict, *lines, *notes, "end"])


if __name__ == "__main__":
    print(describe(*sys.argv[1:]))
