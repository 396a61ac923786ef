#!/usr/bin/env python3
"""Measures what recording costs, as ratios to two clock reads in the same run."""
import argparse
import os
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROUNDS, CALLS = 15, 2_000_000
# Between two cores, costs change from moment to moment; so those rounds are short.
TURNS, TRIPS = 300, 10_000


class Bench:
    def __init__(self, build: Path, work: Path) -> None:
        self.build, self.work = build, work
        self.environment = {
            **os.environ,
            "PATH": f"{build.resolve() / 'bin'}{os.pathsep}{os.environ['PATH']}",
            "OMPI_ALLOW_RUN_AS_ROOT": "1",
            "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
        }

    def run(self, *command: object) -> str:
        words = [str(word) for word in command]
        done = subprocess.run(
            words, cwd=self.work, env=self.environment, capture_output=True, text=True
        )
        if done.returncode:
            raise SystemExit(f"{' '.join(words)} failed:\n{done.stderr}")
        return done.stdout

    def seconds(self, *command: object) -> float:
        start = time.perf_counter()
        self.run(*command)
        return time.perf_counter() - start

    def rounds(self, *command: object) -> list[list[float]]:
        """A program's rounds, each a floor and a cost in nanoseconds."""
        lines = self.run(*command).splitlines()
        return [[float(word) for word in line.split()] for line in lines]

    def compare(self, title: str, *command: object) -> None:
        show(title, self.rounds(*command))


def show(title: str, rounds: list[list[float]]) -> None:
    low, middle, high = statistics.quantiles(cost / floor for floor, cost in rounds)
    floor, cost = (statistics.median(column) for column in zip(*rounds))
    print(
        f"{title:34} {middle:5.2f} floors"
        f" ({low:.2f} to {high:.2f}): {cost:.1f} ns, floor {floor:.1f}"
    )


def measure_calls(bench: Bench) -> None:
    bench.run("instr-cc", "-O2", HERE / "Call.c", "-o", "call")
    bench.run("instr", "wrap", "gcc", "-O2", HERE / "Call.c", "-o", "call-gcc")
    record = ["instr", "run", "--functions", "all", "-o"]
    bench.compare("call, dormant", "./call", ROUNDS, CALLS)
    bench.compare("call, recorded", *record, "all", "./call", ROUNDS, CALLS)
    size = sum(path.stat().st_size for path in (bench.work / "all").rglob("*"))
    print(f"{'call, recorded':34} {size / (ROUNDS * CALLS):5.2f} bytes")
    bench.compare("call, recorded, GCC", *record, "gcc", "./call-gcc", ROUNDS, CALLS)
    bench.compare(
        "call, switched off, GCC", "instr", "run", "./call-gcc", ROUNDS, CALLS
    )

    for command in ["report", "hotspots"], ["export", "-o", "otf2"]:
        rate = 2 * ROUNDS * CALLS / bench.seconds("instr", *command, "all") / 1e6
        print(f"{'instr ' + command[0]:34} {rate:5.0f} million events a second")


def measure_messages(bench: Bench) -> None:
    if not (bench.build / "lib/instr/libinstr-openmpi.so").exists():
        print("8-byte message: not measured, since instr was built without Open MPI")
        return
    bench.run("instr-mpicc", "-O2", HERE / "Message.c", "-o", "message")
    job = ["mpirun", "-np", "2", "./message", TURNS, TRIPS]
    bench.compare("8-byte message, added one way", "instr", "run", *job)


def measure_openmp(bench: Bench) -> None:
    for library, compiler in ("libomp", "clang-19"), ("libgomp", "gcc"):
        arguments = [compiler, "-O2", "-fopenmp", HERE / "OpenMP.c", "-o"]
        bench.run(*arguments, "plain.so", "-shared", "-fPIC")
        bench.run("instr", "wrap", *arguments, "openmp")
        for what in "region", "task":
            job = ["./openmp", "./plain.so", what + "s", TURNS, TRIPS]
            bench.compare(f"empty {what}, added, {library}", "instr", "run", *job)


def measure_waits(bench: Bench) -> None:
    bench.run("clang-19", "-O2", HERE / "Lock.c", "-o", "lock")
    bench.compare("free lock, added", "instr", "run", "./lock", ROUNDS, CALLS)
    bench.run("clang-19", "-O2", HERE / "Sample.c", "-o", "sample")
    added = [
        float(bench.run("instr", "run", "./sample")) - float(bench.run("./sample"))
        for _ in range(7)
    ]
    print(f"{'sampling, added':34} {100 * statistics.median(added):5.2f}% of CPU time")


def measure_start(bench: Bench) -> None:
    """Against a compiler that does nothing, so that the difference stands out."""
    bench.run("instr-cc", "-O2", HERE / "Call.c", "-o", "call")
    (bench.work / "true-gcc").write_bytes(Path("/bin/true").read_bytes())
    (bench.work / "true-gcc").chmod(0o755)
    bench.environment["INSTR_CC"] = "./true-gcc"
    for title, plain, ours in [
        ("instr-cc", ["./true-gcc"], ["instr-cc", "-c", "x.c"]),
        ("instr run", ["./call", "0", "0"], ["instr", "run", "./call", "0", "0"]),
    ]:
        added = [bench.seconds(*ours) - bench.seconds(*plain) for _ in range(50)]
        print(f"{title + ', added':34} {1e3 * statistics.median(added):5.1f} ms")


PARTS = {
    "calls": measure_calls,
    "messages": measure_messages,
    "openmp": measure_openmp,
    "waits": measure_waits,
    "start": measure_start,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=HERE.parent / "build")
    parser.add_argument("--only", choices=PARTS, action="append")
    options = parser.parse_args()
    for part in options.only or PARTS:
        # Beside the build, since the temporary folder is often not on a disk.
        with tempfile.TemporaryDirectory(dir=options.build) as work:
            PARTS[part](Bench(options.build, Path(work)))


if __name__ == "__main__":
    main()
