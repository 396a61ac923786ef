"""Whole programs: built plainly, dormant, and under a default `instr run`."""
import shlex
from dataclasses import dataclass
from functools import partial

from harness import HERE, ONE_CORE, TWO_RANKS, Bench, spread
from paired import Figures, take_turns


@dataclass
class Program:
    """Its builds are named `plain` and `wrapped`."""

    name: str
    compiler: str
    sources: list[str]
    launcher: list[str]
    arguments: list[str]

    def compile(self, bench: Bench, build: str) -> float:
        """Gives the CPU time."""
        wrapper = ["instr", "wrap"] if build == "wrapped" else []
        command = [*wrapper, self.compiler, "-O2", *self.sources, "-o", build]
        return bench.usage(*command).cpu

    def build(self, bench: Bench) -> None:
        self.compile(bench, "plain")
        self.compile(bench, "wrapped")

    def job(self, build: str) -> list[str]:
        return [*self.launcher, f"./{build}", *self.arguments]


def heat(bench: Bench, steps: int) -> Program:
    bench.environment.update(OMPI_CC="clang-19", OMP_NUM_THREADS="1")
    sources = ["-fopenmp", str(HERE.parent / "examples/heat.c"), "-lm"]
    return Program("heat.c", "mpicc", sources, TWO_RANKS, [str(steps)])


def chosen(bench: Bench) -> list[Program]:
    bench.environment["OMP_NUM_THREADS"] = "1"
    return [
        Program(name, bench.compiler, shlex.split(sources), [], shlex.split(arguments))
        for name, sources, arguments in bench.programs
    ] or [heat(bench, 2000)]


def text_bytes(bench: Bench, build: str) -> int:
    sections = [line.split() for line in bench.run("size", "-A", build).splitlines()]
    return sum(int(each[1]) for each in sections if each[:1] == [".text"])


def measure_builds(bench: Bench) -> None:
    for program in chosen(bench):
        cpu = partial(program.compile, bench)
        slower = spread((cpu("wrapped") / cpu("plain") - 1 for _ in range(3)), "+.1%")
        text = text_bytes(bench, "wrapped") / text_bytes(bench, "plain") - 1
        print(f"{program.name}: compile time {slower}, text {text:+.1%}")


def compare(bench: Bench, program: Program) -> None:
    # A launcher binds its ranks itself. Otherwise `instr run` shares the one core.
    pin = [] if program.launcher else ONE_CORE

    def dormant(build: str) -> Figures:
        return {"wall": bench.usage(*pin, *program.job(build)).wall}

    def recorded() -> Figures:
        bench.empty("trace")
        record = ["instr", "run", "-o", "trace", *program.job("wrapped")]
        return {"wall": bench.usage(*pin, *record).wall}

    runs = {
        "plain": partial(dormant, "plain"),
        "dormant": partial(dormant, "wrapped"),
        "recorded": partial(recorded),
    }
    rounds = take_turns(runs, bench.limit(60 if program.launcher else 120), ["wall"])
    print(
        f"{program.name}: plain {rounds.usual('wall'):.2f} s,"
        f" trace {bench.size('trace') / 1e6:.2f} MB"
    )
    for kind in rounds.others:
        print(f"{program.name}: {kind} {rounds.verdict(kind, 'wall')}")


def measure_runs(bench: Bench) -> None:
    for program in chosen(bench):
        program.build(bench)
        compare(bench, program)
