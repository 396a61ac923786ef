"""The instructions that instr adds to each --program, as valgrind counts them."""
import json
import re
import shutil

import programs
import tracers
from harness import Bench


def count_instructions(bench: Bench, recorder: list[str], job: list[str]) -> int:
    counter = ["valgrind", "--tool=cachegrind", "--cache-sim=no"]
    if recorder:
        counter.append("--smc-check=all")
    bench.run(*recorder, *counter, "--cachegrind-out-file=counts", *job)
    return int((bench.work / "counts").read_text().split()[-1])


def copy_without_debug_information(bench: Bench) -> str:
    """Of instr, since valgrind 3.19 gives up on clang's DWARF 5."""
    for folder in "bin", "lib/instr":
        copy = bench.work / "bare" / folder
        shutil.copytree(bench.build / folder, copy, symlinks=True)
    bench.run("strip", "--strip-debug", *copy.glob("*.so"))
    return "bare/bin/instr"


def write_filter(bench: Bench) -> str:
    """Of what the run in `trace` switched off. Under valgrind, calls take too
    long for overhead control to find them."""
    report = bench.run("instr", "report", "hotspots", "trace", "--format=json")
    names = [row["name"] for row in json.loads(report)["rows"] if row["throttled"]]
    rules = ["EXCLUDE " + re.sub(r"(\W)", r"\\\1", name) for name in names]
    lines = ["SCOREP_REGION_NAMES_BEGIN", *rules, "SCOREP_REGION_NAMES_END"]
    (bench.work / "filter").write_text("\n".join(lines))
    return "--filter=filter"


def measure(bench: Bench) -> None:
    if not bench.programs:
        print("instructions: not measured, since there is no --program")
        return
    if not tracers.is_installed("valgrind"):
        return
    instr = copy_without_debug_information(bench)
    for program in programs.chosen(bench):
        if "clang" in program.compiler:
            program.sources.append("-fdebug-default-version=4")
        program.build(bench)
        bench.empty("trace")
        bench.run("instr", "run", "-o", "trace", *program.job("wrapped"))
        record = [instr, "run", write_filter(bench), "--"]
        plain = count_instructions(bench, [], program.job("plain"))
        recorders: dict[str, list[str]] = {"dormant": [], "recorded": record}
        for kind, recorder in recorders.items():
            count = count_instructions(bench, recorder, program.job("wrapped"))
            print(f"{program.name}: {kind} {count / plain - 1:+.2%} instructions")
