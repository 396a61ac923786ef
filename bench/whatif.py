#!/usr/bin/env python3
"""Checks the predictions of `instr whatif` against programs that are really changed.

Exits with 1 unless a planted program's time is predicted within 3%, a real program's
gain within 10% or the noise, and each unchanged run within 0.5%. The part `lulesh`
needs LULESH's sources, each as an --input; `lammps` needs `lmp`.
"""
import json
import shutil
import statistics
from collections.abc import Callable
from typing import Any

from harness import HERE, Bench, run_parts

PLANTED_ROUNDS, REAL_ROUNDS = 3, 11
# A program of Changes.c, its ranks, its real change, and the same as a scenario.
PLANTED = [
    ("imbalance", 4, "even", "--balance first"),
    ("imbalance", 4, "first=3@3", "--speedup first=3@3"),
    ("rotating", 4, "even", "--balance first"),
    ("slack", 4, "second=2", "--speedup second=2"),
    ("slack", 4, "first=4", "--speedup first=4"),
    ("pipeline", 4, "first=3", "--speedup first=3"),
    ("ring", 4, "first=2 second=0.5", "--speedup first=2 --speedup second=0.5"),
    ("rooted", 4, "even third=5", "--balance first --speedup third=5"),
    ("bulk", 2, "empty", "--network ideal"),
    ("hybrid", 3, "even", "--balance first"),
    ("team", 0, "even", "--balance first"),
    ("team", 0, "third=3 second=5", "--speedup third=3 --speedup second=5"),
    ("tasks", 0, "first=3", "--speedup first=3"),
    ("critical", 0, "private", "--uncontended table"),
    ("mutex", 0, "private", "--uncontended update"),
    ("mutex", 0, "first=2", "--speedup first=2"),
    ("queue", 0, "first=3", "--speedup first=3"),
]
misses: list[str] = []


def record(bench: Bench, trace: str, *command: object) -> float:
    shutil.rmtree(bench.work / trace, ignore_errors=True)
    bench.run("instr", "run", "-o", trace, *command)
    return float(ask(bench, "report", "critical-path", trace)["run"]["length_s"])


def ask(bench: Bench, *command: object) -> dict[str, Any]:
    return dict(json.loads(bench.run("instr", *command, "--format=json")))


def predict(bench: Bench, *scenario: str) -> tuple[float, float]:
    """The time with that change, and the error of a replay without any."""
    report = ask(bench, "whatif", "before", *scenario)
    error = report["run"]["replayed_s"] / report["run"]["measured_s"] - 1
    return report["rows"][0]["predicted_s"], abs(error)


def conclude(title: str, figures: str, is_right: bool, replay_error: float) -> None:
    is_right = is_right and replay_error <= 0.005
    print(
        f"{title:56} {figures}; unchanged {replay_error:.2%}"
        f"{'' if is_right else '  WRONG'}",
        flush=True,
    )
    if not is_right:
        misses.append(title)


def launcher(ranks: int) -> list[object]:
    return ["mpirun", "-np", ranks, "--oversubscribe"] if ranks else []


def check_planted(bench: Bench) -> None:
    bench.run("instr-mpicc", "-O2", "-fopenmp", HERE / "Changes.c", "-o", "changes")
    for program, ranks, change, scenario in PLANTED:
        # A hybrid program has more threads than a small machine has cores.
        bench.environment["OMP_WAIT_POLICY"] = "passive" if ranks else "active"
        job = [*launcher(ranks), "./changes", program]
        rounds = []
        for _ in range(PLANTED_ROUNDS):
            before = record(bench, "before", *job)
            after = record(bench, "after", *job, *change.split())
            rounds.append([before, after, *predict(bench, *scenario.split())])
        before, after, predicted = (
            statistics.median(each[at] for each in rounds) for at in range(3)
        )
        error = predicted / after - 1
        conclude(
            f"{program} {scenario}",
            f"{before:.2f} s to {after:.2f} s, predicted {error:+.1%}",
            abs(error) <= 0.03,
            max(each[3] for each in rounds),
        )


def check_real(
    bench: Bench,
    title: str,
    before: list[object],
    after: list[object],
    scenario: Callable[[], list[str]],
) -> None:
    """The noise is half of the distance between the measured gains' quartiles."""
    times, gains, predicted, errors = [], [], [], []
    for _ in range(REAL_ROUNDS):
        times.append(record(bench, "before", *before))
        gains.append(times[-1] - record(bench, "after", *after))
        time, error = predict(bench, *scenario())
        predicted.append(times[-1] - time)
        errors.append(error)
    low, gain, high = statistics.quantiles(gains)
    promised = statistics.median(predicted)
    conclude(
        title,
        f"{statistics.median(times):.2f} s gains {gain:.2f} s"
        f" ({low:.2f} to {high:.2f}), predicted {promised:.2f} s,"
        f" {promised / gain - 1:+.1%}",
        abs(promised - gain) <= max(0.1 * gain, (high - low) / 2),
        max(errors),
    )


def check_lulesh(bench: Bench) -> None:
    """Its option -c makes some regions' equation of state dearer, and -b makes the
    regions' sizes uneven. The change is to lower -c."""
    sources = sorted(bench.work.glob("lulesh*.cc"))
    if not sources:
        print("LULESH unsupported: its sources are no --input")
        return
    function, main = "EvalEOSForElems", bench.work / "lulesh.cc"
    kept = f"__attribute__((noinline)) void {function}"
    main.write_text(main.read_text().replace(f"void {function}", kept))
    flags = "-O2", "-g", "-fopenmp", "-DUSE_MPI=0", "-w"
    bench.run("instr-c++", *flags, *sources, "-o", "lulesh")

    def time_in_function(trace: str) -> float:
        report = ask(bench, "report", "calltree", trace, "--thread=0")
        rows = [row for row in report["rows"] if row["name"].startswith(function)]
        return float(sum(row["total_s"] for row in rows))

    def scenario() -> list[str]:
        factor = time_in_function("before") / time_in_function("after")
        return [f"--speedup={function}={factor}"]

    for threads, balance in (1, 1), (2, 1), (2, 2):
        job = ["env", f"OMP_NUM_THREADS={threads}", "./lulesh", "-q", "-s", 30]
        job += ["-i", 40, "-b", balance]
        title = f"LULESH -b {balance} on {threads} threads, -c 8 to 1"
        check_real(bench, title, [*job, "-c", 8], [*job, "-c", 1], scenario)


def check_lammps(bench: Bench) -> None:
    if not shutil.which("lmp"):
        print("LAMMPS unsupported: there is no lmp")
        return
    job = [*launcher(2), "lmp", "-log", "none", "-in", HERE / "slab.lammps", "-var"]
    check_real(
        bench,
        "LAMMPS on 2 ranks, with its balance command",
        [*job, "even", 0],
        [*job, "even", 1],
        lambda: ["--balance", "LAMMPS_NS::Verlet::run"],
    )


def measure_cost(bench: Bench) -> None:
    """Of traces that are nearly all messages, where a replay has most to do."""
    bench.run("instr-mpicc", "-O2", HERE / "Message.c", "-o", "message")
    for turns in 30, 300:
        job = (
            "--max-size=8G",
            "mpirun",
            "-np",
            2,
            "./message",
            "ping-pong",
            turns,
            10_000,
        )
        record(bench, "trace", *job)
        events = ask(bench, "report", "trace")["run"]["events"]
        for command in "report summary", "whatif", "report delays":
            shutil.rmtree(bench.work / "trace/cache", ignore_errors=True)
            used = bench.usage("instr", *command.split(), "trace")
            print(
                f"{events / 1e6:5.1f} million events: {command:15} {used.wall:5.2f} s,"
                f" {used.cpu:5.2f} s of CPU, {used.peak_bytes / 1e6:4.0f} MB"
            )


if __name__ == "__main__":
    run_parts(
        __doc__,
        {
            "planted": check_planted,
            "lulesh": check_lulesh,
            "lammps": check_lammps,
            "cost": measure_cost,
        },
    )
    raise SystemExit(bool(misses))
