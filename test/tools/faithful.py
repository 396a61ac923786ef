"""faithful.py COMPILER ARGUMENTS... [--run COMMAND...]

Builds ./plain without instr and ./program with it. Requires the same output and
status of the plain program, the dormant one and the recorded one, and no warning.
Prints that output and status, then what paths.py says of ./trace.
In COMMAND, {} stands for the program.
"""
import shutil
import subprocess
import sys

from paths import describe, output_of

build, command = sys.argv[1:], ["{}"]
if "--run" in build:
    at = build.index("--run")
    build, command = build[:at], build[at + 1 :]
output_of(*build, "-o", "plain")
output_of("instr", "wrap", *build, "-o", "program")


def run(program, *prefix):
    words = [word.replace("{}", program) for word in command]
    done = subprocess.run([*prefix, *words], capture_output=True, timeout=60)
    if b"instr: warning" in done.stderr:
        sys.exit(done.stderr.decode())
    return done.stdout.decode(), done.returncode


shutil.rmtree("trace", ignore_errors=True)
expected = run("./plain")
record = ["instr", "run", "-o", "trace", "--functions", "all", "--"]
for name, got in ("dormant", run("./program")), ("recorded", run("./program", *record)):
    if got != expected:
        sys.exit(f"plain gave {expected}, but {name} gave {got}")
print(f"{expected[0]}status {expected[1]}")
print(describe("trace"))
