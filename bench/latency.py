"""Real MPI programs that stress latency, plain and under a default `instr run`.

The times are the programs' own, and so leave out starting and ending.
"""
import json
import re
import statistics
from collections.abc import Callable
from functools import partial

import tracers
from harness import HERE, TWO_RANKS, Bench
from paired import Figures, Rounds, take_turns

# The lines of hpccinf.txt, which has no keys. HPCC always runs all its parts, and
# sizes RandomAccess's table by HPL's matrix.
HPCC_INPUT = [
    *("Two lines", "of comment", "HPL.out", 8),
    *(1, 800, 1, 80),  # one order of the matrix, and one size of block
    *(0, 1, 1, 2),  # one grid, of 1 by 2 ranks
    *(16.0, 1, 2, 1, 4, 1, 2, 1, 1, 1, 1, 1, 1, 2, 64, 0, 0, 1, 8),  # HPL's tuning
    *("PTRANS has no sizes of its own", 0, 0, 0, 0),
]


def compare(
    bench: Bench, seconds: float, figures: list[str], run: Callable[..., Figures]
) -> Rounds:
    """`run` takes the words to put before its command."""

    def recorded() -> Figures:
        bench.empty("trace")
        return run("instr", "run", "-o", "trace")

    return take_turns(
        {"plain": run, "recorded": recorded}, bench.limit(seconds), figures
    )


def show(title: str, rounds: Rounds, figure: str) -> float:
    """Gives the nanoseconds added."""
    added = statistics.median(rounds.added("recorded", figure))
    print(
        f"{title}: {rounds.verdict('recorded', figure)};"
        f" {added:,.0f} ns added to {rounds.usual(figure):,.0f}"
    )
    return added


def run_hpcc(bench: Bench, *recorder: str) -> Figures:
    output = bench.work / "hpccoutf.txt"
    output.unlink(missing_ok=True)
    bench.run(*recorder, *TWO_RANKS, "hpcc")
    summary = dict(re.findall(r"(?m)^(\w+)=(.*)$", output.read_text()))
    if summary.get("Success") != "1":
        raise SystemExit(f"hpcc's own checks failed:\n{output.read_text()}")
    return {
        "ping-pong": 1e3 * float(summary["AvgPingPongLatency_usec"]),
        "ring": 1e3 * float(summary["RandomlyOrderedRingLatency_usec"]),
        # Each of the two ranks makes half of the updates.
        "RandomAccess": 2 / float(summary["MPIRandomAccess_GUPs"]),
    }


def measure_hpcc(bench: Bench) -> None:
    if not (bench.has_open_mpi("HPCC") and tracers.is_installed("hpcc")):
        return
    (bench.work / "hpccinf.txt").write_text("".join(f"{x}\n" for x in HPCC_INPUT))
    units = {"ping-pong": "a message", "ring": "a message", "RandomAccess": "an update"}
    rounds = compare(bench, 40, list(units), partial(run_hpcc, bench))
    for figure, unit in units.items():
        show(f"HPCC, {figure}, {unit}", rounds, figure)


def lammps(cells: int, steps: int) -> list[str]:
    """A job with 4 * cells**3 atoms a rank."""
    sizes = ["-var", "cells", str(cells), "-var", "steps", str(steps)]
    return [*TWO_RANKS, "lmp", "-in", str(HERE / "melt.lammps"), "-log", "none", *sizes]


def run_lammps(bench: Bench, cells: int, steps: int, *recorder: str) -> Figures:
    output = bench.run(*recorder, *lammps(cells, steps))
    (seconds,) = re.findall(r"Loop time of (\S+)", output)
    return {"step": 1e9 * float(seconds) / steps}


def measure_lammps(bench: Bench) -> None:
    if not (bench.has_open_mpi("LAMMPS") and tracers.is_installed("lmp")):
        return
    bench.environment["OMP_NUM_THREADS"] = "1"
    for cells, steps in (4, 4_000), (2, 20_000):
        title = f"LAMMPS, {4 * cells**3} atoms a rank"
        rounds = compare(bench, 45, ["step"], partial(run_lammps, bench, cells, steps))
        added = show(f"{title}, a step", rounds, "step")
        report = bench.run("instr", "report", "hotspots", "trace", "--format=json")
        rows = [row for row in json.loads(report)["rows"] if not row["throttled"]]
        calls = sum(row["calls"] for row in rows) / (2 * steps)
        print(
            f"{title}: {calls:.1f} calls a step and rank, {added / calls:.0f} ns each"
        )
