"""What the benchmarks share: a folder to work in, and commands run and timed there."""
import argparse
import os
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
TWO_RANKS = ["mpirun", "-np", "2", "--bind-to", "core"]
ONE_CORE = ["taskset", "-c", str(max(os.sched_getaffinity(0)))]


@dataclass
class Usage:
    """Of a command and all that it starts."""

    wall: float
    cpu: float
    peak_bytes: int


def spread(values: Iterable[float], form: str = ".2f") -> str:
    low, middle, high = statistics.quantiles(values)
    return f"{middle:{form}} ({low:{form}} to {high:{form}})"


class Bench:
    def __init__(self, build: Path, work: Path) -> None:
        self.build, self.work = build, work
        self.programs: list[list[str]] = []
        self.compiler = "clang-19"
        self.patience = 1.0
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

    def usage(self, *command: object) -> Usage:
        words = [str(word) for word in command]
        start = time.perf_counter()
        with tempfile.TemporaryFile() as errors, subprocess.Popen(
            words,
            cwd=self.work,
            env=self.environment,
            stdout=subprocess.DEVNULL,
            stderr=errors,
        ) as child:
            _, child.returncode, used = os.wait4(child.pid, 0)
            wall = time.perf_counter() - start
            if child.returncode:
                errors.seek(0)
                raise SystemExit(f"{' '.join(words)} failed:\n{errors.read().decode()}")
        return Usage(wall, used.ru_utime + used.ru_stime, 1024 * used.ru_maxrss)

    def limit(self, seconds: float) -> float:
        """The time for a comparison that by default has `seconds`."""
        return self.patience * seconds

    def has_open_mpi(self, title: str) -> bool:
        found = (self.build / "lib/instr/libinstr-mpi-openmpi.so").exists()
        if not found:
            print(f"{title}: not measured, since instr was built without Open MPI")
        return found

    def empty(self, name: str) -> None:
        shutil.rmtree(self.work / name, ignore_errors=True)
        (self.work / name).mkdir()

    def size(self, name: str) -> int:
        return sum(path.stat().st_size for path in (self.work / name).rglob("*"))

    def rounds(self, *command: object) -> list[list[float]]:
        """A program's rounds, each a floor and a cost in nanoseconds."""
        lines = self.run(*command).splitlines()
        return [[float(word) for word in line.split()] for line in lines]


def run_parts(about: str | None, parts: Mapping[str, Callable[[Bench], None]]) -> None:
    parser = argparse.ArgumentParser(description=about)
    parser.add_argument("--build", type=Path, default=HERE.parent / "build")
    parser.add_argument("--only", choices=parts, action="append")
    parser.add_argument(
        "--program",
        nargs=3,
        action="append",
        default=[],
        metavar=("NAME", "BUILD", "RUN"),
        help="a program instead of heat.c, with its arguments to build and run",
    )
    parser.add_argument("--compiler", default="clang-19", help="for each --program")
    parser.add_argument(
        "--input",
        type=Path,
        action="append",
        default=[],
        help="a file that the programs expect in their folder",
    )
    parser.add_argument(
        "--patience",
        type=float,
        default=1,
        metavar="FACTOR",
        help="multiplies the time limits of paired runs",
    )
    options = parser.parse_args()
    for part in options.only or parts:
        # Beside the build, since the temporary folder is often not on a disk.
        with tempfile.TemporaryDirectory(dir=options.build) as work:
            bench = Bench(options.build.resolve(), Path(work).resolve())
            bench.programs, bench.compiler = options.program, options.compiler
            bench.patience = options.patience
            for file in options.input:
                shutil.copy(file, work)
            parts[part](bench)
