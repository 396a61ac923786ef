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
ROUNDS, CALLS, TRIPS = 15, 2_000_000, 100_000


class Bench:
    def __init__(self, build: Path, work: Path) -> None:
        self.work = work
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

    def compare(self, title: str, *command: object) -> None:
        """Shows a program's rounds, each a floor and a cost in nanoseconds."""
        lines = self.run(*command).splitlines()
        rounds = [[float(word) for word in line.split()] for line in lines]
        ratios = sorted(cost / floor for floor, cost in rounds)
        floor, cost = (statistics.median(column) for column in zip(*rounds))
        print(
            f"{title:34} {statistics.median(ratios):5.2f} floors"
            f" ({ratios[0]:.2f} to {ratios[-1]:.2f}): {cost:.1f} ns, floor {floor:.1f}"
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
    bench.run("instr-mpicc", "-O2", HERE / "Message.c", "-o", "message")
    job = ["mpirun", "-np", "2", "./message", ROUNDS, TRIPS]
    bench.compare("8-byte message, added one way", "instr", "run", *job)


def measure_start(bench: Bench) -> None:
    """Against a compiler that does nothing, so that the difference stands out."""
    (bench.work / "true-gcc").write_bytes(Path("/bin/true").read_bytes())
    (bench.work / "true-gcc").chmod(0o755)
    bench.environment["INSTR_CC"] = "./true-gcc"
    for title, plain, ours in [
        ("instr-cc", ["./true-gcc"], ["instr-cc", "-c", "x.c"]),
        ("instr run", ["./call", "0", "0"], ["instr", "run", "./call", "0", "0"]),
    ]:
        added = [bench.seconds(*ours) - bench.seconds(*plain) for _ in range(50)]
        print(f"{title + ', added':34} {1e3 * statistics.median(added):5.1f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=HERE.parent / "build")
    build = parser.parse_args().build
    # Beside the build, since the temporary folder is often not on a disk.
    with tempfile.TemporaryDirectory(dir=build) as work:
        bench = Bench(build, Path(work))
        measure_calls(bench)
        if (build / "lib/instr/libinstr-openmpi.so").exists():
            measure_messages(bench)
        measure_start(bench)


if __name__ == "__main__":
    main()
