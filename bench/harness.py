"""What the benchmarks share: a folder to work in, and commands run and timed there."""
import argparse
import os
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

HERE = Path(__file__).resolve().parent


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


def run_parts(about: str | None, parts: dict[str, Callable[[Bench], None]]) -> None:
    parser = argparse.ArgumentParser(description=about)
    parser.add_argument("--build", type=Path, default=HERE.parent / "build")
    parser.add_argument("--only", choices=parts, action="append")
    options = parser.parse_args()
    for part in options.only or parts:
        # Beside the build, since the temporary folder is often not on a disk.
        with tempfile.TemporaryDirectory(dir=options.build) as work:
            parts[part](Bench(options.build, Path(work)))
