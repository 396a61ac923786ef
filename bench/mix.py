#!/usr/bin/env python3
"""Plants scalar loops and unoptimised builds, and shows what instr makes of them.

Exits with 1 unless the first finding names each with its function and rank, and sizes
it within 10%; and unless clean loops get no such finding. The guessed saving is shown
beside what the fix really saves.
"""
import json
import re
from typing import Any

from harness import HERE, Bench, run_parts

COMPILERS = ("gcc", "clang-19")
MILLISECONDS = (400, 1200)
IN_CACHE, PAST_CACHE = 4096, 1 << 24
SCALAR = ("-O2", "-fno-tree-vectorize", "-fno-tree-slp-vectorize")
VECTOR = ("-O3", "-ffast-math")
VECTORISABLE = ("polynomial", "roots", "norm")
misses: list[str] = []


def build(bench: Bench, compiler: str, name: str, *flags: str) -> None:
    bench.run("instr", "wrap", compiler, *flags, HERE / "Mix.c", "-lm", "-o", name)


def record(bench: Bench, *command: object) -> tuple[list[float], list[dict[str, Any]]]:
    """What the program prints, and the findings."""
    printed = [float(word) for word in bench.run("instr", "run", *command).split()]
    report = json.loads(bench.run("instr", "report", "--format=json"))
    return printed, report["findings"]


def judge(case: str, is_right: bool, remark: str) -> None:
    print(f"{case:44} {remark}{'' if is_right else '  WRONG'}")
    if not is_right:
        misses.append(case)


def size_error(finding: dict[str, Any], truth: float) -> float:
    size = re.search(r"takes ([\d.]+) (m?)s of CPU time", finding["text"])
    return float(size[1]) / (1000 if size[2] else 1) / truth - 1 if size else -1


def time_in_runtimes(bench: Bench, function: str) -> float:
    """At -O0, sqrt is a call of libm, whose code is optimised."""
    rows = json.loads(bench.run("instr", "report", "hotspots", "--format=json"))["rows"]
    return float(sum(row["runtime_s"] for row in rows if row["name"] == function))


def plant(
    bench: Bench, kind: str, slow: tuple[str, ...], fast: tuple[str, ...]
) -> None:
    for compiler in COMPILERS:
        build(bench, compiler, "slow", *slow)
        build(bench, compiler, "fast", *fast)
        for kernel in VECTORISABLE:
            (fast_time, fast_calls), left = record(
                bench, "./fast", kernel, MILLISECONDS[0], IN_CACHE, -1
            )
            is_fixed = kind not in [each["kind"] for each in left]
            judge(f"{compiler} {kernel} {' '.join(fast)}", is_fixed, "fixed")
            for length in MILLISECONDS:
                case = f"{compiler} {kernel} {kind} {length} ms"
                (time, calls), found = record(
                    bench, "./slow", kernel, length, IN_CACHE, -1
                )
                if not found:
                    judge(case, False, "not found")
                    continue
                first = found[0]
                error = size_error(first, time - time_in_runtimes(bench, kernel))
                is_named = first["kind"] == kind and f"{kernel}()" in first["text"]
                saved = 1 - calls * fast_time / fast_calls / time
                judge(
                    case,
                    is_named and abs(error) <= 0.1,
                    f"size {error:+5.1%}, saving guessed "
                    f"{first['saving_s'] / time:.0%}, real {saved:.0%}",
                )


def plant_scalar(bench: Bench) -> None:
    plant(bench, "scalar_loop", SCALAR, VECTOR)


def plant_unoptimised(bench: Bench) -> None:
    plant(bench, "unoptimised", ("-O0",), ("-O2",))


def plant_on_ranks(bench: Bench) -> None:
    """Where one rank has the loop, the other's measured wait for it comes first."""
    build(bench, "mpicc", "ranks", "-DWITH_MPI", *SCALAR)
    for length in MILLISECONDS:
        for rank, who, kinds in (
            (-1, "ranks 0-1", ["scalar_loop"]),
            (1, "rank 1", ["wait_at_barrier", "scalar_loop"]),
        ):
            printed, found = record(
                bench, "mpirun", "-np", 2, "./ranks", "roots", length, IN_CACHE, rank
            )
            error = size_error(found[-1], sum(printed[::2])) if found else -1
            judge(
                f"roots on {who} {length} ms",
                [each["kind"] for each in found] == kinds
                and all(who in f["text"] and "roots()" in f["text"] for f in found)
                and abs(error) <= 0.1,
                f"size {error:+5.1%}, {' '.join(each['kind'] for each in found)}",
            )


def run_clean(bench: Bench) -> None:
    loops = dict.fromkeys(("recurrence", "integers", "chase", "sines"), IN_CACHE)
    for compiler in COMPILERS:
        for flags in (("-O2",), ("-O3", "-march=native", "-fno-omit-frame-pointer")):
            build(bench, compiler, "clean", *flags)
            for kernel, elements in {**loops, "columns": PAST_CACHE}.items():
                _, found = record(
                    bench, "./clean", kernel, MILLISECONDS[0], elements, -1
                )
                kinds = {each["kind"] for each in found}
                judge(
                    f"{compiler} {flags[0]} {kernel}",
                    not kinds & {"scalar_loop", "unoptimised"},
                    " ".join(kinds) or "no finding",
                )


if __name__ == "__main__":
    run_parts(
        __doc__,
        {
            "scalar": plant_scalar,
            "unoptimised": plant_unoptimised,
            "ranks": plant_on_ranks,
            "clean": run_clean,
        },
    )
    raise SystemExit(bool(misses))
