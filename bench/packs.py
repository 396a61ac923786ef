"""The bytes that a call takes, in a trace and in its pack."""
import json

import latency
import programs
import tracers
from harness import Bench


def sizes(bench: Bench, *recorded: str) -> tuple[int, int, int]:
    """Of a run: its calls, and the bytes of its trace and of its pack."""
    bench.empty("trace")
    bench.run("instr", "run", "--max-size=8G", "-o", "trace", *recorded)
    size = bench.size("trace")
    bench.run("instr", "pack", "trace", "--force")
    report = bench.run("instr", "report", "hotspots", "trace", "--format=json")
    calls = sum(row["calls"] or 0 for row in json.loads(report)["rows"])
    return calls, size, (bench.work / "trace.instr").stat().st_size


def show(name: str, calls: int, size: int, packed: int) -> None:
    print(
        f"{name}: {calls:,} calls, of {size / calls:.2f} bytes;"
        f" packed, {packed / calls:.2f}"
    )


def measure_iterative(
    bench: Bench, name: str, job: list[str], brief: list[str]
) -> None:
    """`brief` is the job with few steps, which shows what does not grow with them."""
    whole, fixed = sizes(bench, *job), sizes(bench, *brief)
    show(name, *whole)
    show(f"{name}, less a brief run", *(a - b for a, b in zip(whole, fixed)))


def measure(bench: Bench) -> None:
    """Each --program with all its calls; or MPI programs, as recorded by default."""
    if bench.programs:
        for program in programs.chosen(bench):
            program.compile(bench, "wrapped")
            show(
                program.name, *sizes(bench, "--functions=all", *program.job("wrapped"))
            )
    elif bench.has_open_mpi("packs"):
        heat, brief = programs.heat(bench, 20_000), programs.heat(bench, 10)
        heat.compile(bench, "wrapped")
        measure_iterative(bench, heat.name, heat.job("wrapped"), brief.job("wrapped"))
        if tracers.is_installed("lmp"):
            jobs = latency.lammps(4, 40_000), latency.lammps(4, 10)
            measure_iterative(bench, "LAMMPS", *jobs)
