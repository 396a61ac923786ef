"""Sampling beside `perf record`, at the same rate and with call stacks."""
import statistics
import subprocess
from collections.abc import Callable
from functools import partial

import tracers
from harness import HERE, ONE_CORE, Bench
from paired import Figures, median, take_turns

# instr's default.
PERIOD_MS = 10
PERF = ["perf", "record", "-q", "-e", "cpu-clock", "-c", str(PERIOD_MS * 10**6)]
# Without these, perf takes a second to end, and copies binaries into the home folder.
PERF += ["--no-bpf-event", "--no-buildid-cache", "-o", "out/data"]


def instr_samples(bench: Bench) -> int:
    """Those whose stack reaches `main`."""
    stacks = bench.run("instr", "export", "out", "--format=folded", "-o", "-")
    weights = dict(line.rsplit(" ", 1) for line in stacks.splitlines())
    return round(int(weights.get("main;spin", 0)) / (PERIOD_MS * 10**6))


def perf_samples(bench: Bench) -> int:
    """Those whose stack reaches `main`."""
    script = bench.run("perf", "script", "-i", "out/data", "-F", "ip,sym")
    return sum("main" in stack.split() for stack in script.split("\n\n"))


def has_perf(bench: Bench) -> bool:
    if not tracers.is_installed("perf"):
        return False
    bench.empty("out")
    trial = subprocess.run([*PERF, "true"], cwd=bench.work, capture_output=True)
    if trial.returncode:
        tracers.unsupported("perf", "`perf record -e cpu-clock` fails")
    return not trial.returncode


def measure(bench: Bench) -> None:
    source = ["-O2", "-fno-omit-frame-pointer", HERE / "Sample.c"]
    bench.run("clang-19", *source, "-o", "sample")
    samplers: dict[str, tuple[list[str], Callable[[Bench], int]]] = {
        "instr": (["instr", "run", f"--sample={PERIOD_MS}", "-o", "out"], instr_samples)
    }
    if has_perf(bench):
        # Like instr, the first needs no frame pointers. It unwinds when it reports.
        for way in "dwarf", "fp":
            samplers[f"perf, {way}"] = [*PERF, f"--call-graph={way}"], perf_samples

    def cost(*recorder: str) -> Figures:
        """The program runs for a fixed time, so more CPU time is spent outside it."""
        bench.empty("out")
        used = bench.usage(*recorder, *ONE_CORE, "sh", "-c", "exec ./sample >lost")
        return {"lost": float((bench.work / "lost").read_text()), "cpu": used.cpu}

    runs = {"plain": partial(cost)}
    runs |= {name: partial(cost, *command) for name, (command, _) in samplers.items()}
    rounds = take_turns(runs, bench.limit(40))
    expected = 1e3 * rounds.usual("cpu") / PERIOD_MS
    print(f"added by a sample each {PERIOD_MS} ms, {len(rounds)} rounds:")
    for name, (command, count) in samplers.items():
        cost(*command)
        size = bench.size("out")
        print(
            f"  {name:12} {median(rounds.added(name, 'lost')):.2%} of the thread's"
            f" time, {1e3 * statistics.median(rounds.added(name, 'cpu')):.0f} ms"
            f" outside it; {count(bench)} whole stacks of {expected:.0f},"
            f" in {size / 1e3:.0f} kB"
        )
