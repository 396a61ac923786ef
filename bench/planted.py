#!/usr/bin/env python3
"""Plants each wait state in a real program, and shows what instr makes of it.

Exits with 1 unless each is found, sized within 10%, and blamed on the function `late`
of the right rank or thread. The part `causes` plants misuses of files, memory and
cores, and requires the same of the summary's first finding.
"""
import json
import shutil
from typing import Any

from harness import HERE, Bench, run_parts

MILLISECONDS = 300
# For each kind, the rank or thread that is late.
RANKS = {
    "late_sender": 1,
    "late_receiver": 0,
    "wait_at_barrier": 1,
    "wait_at_nxn": 1,
    "late_broadcast": 1,
    "early_reduce": 0,
    "early_scan": 0,
    "wait_at_finalize": 1,
    "wait_at_nonblocking": 0,
    "wait_at_fence": 0,
    "wait_at_window": 1,
    "late_post": 1,
    "early_wait": 0,
}
OPENMP = {"omp_barrier": 1, "omp_taskwait": 1, "idle_threads": 0}
PTHREADS = {"lock_contention": 1, "wait_for_thread": 1}
CAUSES = (
    "small_io file_metadata file_sync serial_io page_faults allocation_churn".split()
)
SIZES = 400, 1200, 3600
misses: list[str] = []


def judge(bench: Bench, kinds: dict[str, int], who: str, *command: object) -> None:
    bench.run("instr", "run", *command, MILLISECONDS)
    rows = json.loads(bench.run("instr", "report", "waitstates", "--format=json"))[
        "rows"
    ]
    for kind, cause in kinds.items():
        first, *others = kind.split("_")
        function = first + "".join(word.title() for word in others)
        row = next((each for each in rows if each["kind"] == kind), None)
        if not row:
            print(f"{kind:20} not found")
            misses.append(kind)
            continue
        error = 1000 * row["wait_s"] / MILLISECONDS - 1
        expected = ("late" if kind == "idle_threads" else function, cause, "late")
        found = (row["function"], row[f"caused_by_{who}"], row["caused_by_function"])
        is_right = found == expected and abs(error) <= 0.1
        print(
            f"{kind:20} {error:+6.1%}  in {found[0]}, for {who} {found[1]} "
            f"in {found[2]}{'' if is_right else '  WRONG'}"
        )
        if not is_right:
            misses.append(kind)


def plant_on_host(bench: Bench) -> None:
    bench.run("instr-mpicc", "-O2", "-g", "-fopenmp", HERE / "Planted.c", "-o", "host")
    judge(bench, RANKS, "rank", "mpirun", "-np", 2, "./host", "mpi")
    judge(bench, OPENMP, "thread", "./host", "openmp")
    judge(bench, PTHREADS, "thread", "./host", "pthreads")


def record_findings(bench: Bench, *command: object) -> tuple[str, list[dict[str, Any]]]:
    output = bench.run("instr", "run", *command)
    return output, json.loads(bench.run("instr", "report", "--format=json"))["findings"]


def judge_first(
    kind: str, planted: float, findings: list[dict[str, Any]], *words: str
) -> None:
    first = findings[0] if findings else {"kind": "", "text": "nothing", "saving_s": 0}
    error = first["saving_s"] / planted - 1
    is_named = first["kind"] == kind and all(word in first["text"] for word in words)
    verdict = "" if is_named and abs(error) <= 0.1 else f"  WRONG: {first['text']}"
    print(f"{kind:20} {planted:5.2f} s {error:+6.1%}{verdict}")
    if verdict:
        misses.append(kind)


def plant_causes(bench: Bench) -> None:
    bench.run("instr-mpicc", "-O2", "-g", "-fopenmp", HERE / "Causes.c", "-o", "causes")
    job = "mpirun", "-np", 2, "./causes"
    for size in SIZES:
        for kind in CAUSES:
            output, findings = record_findings(bench, *job, kind, size)
            function = "touch()" if kind == "page_faults" else "planted()"
            judge_first(kind, float(output), findings, function, "rank 1")
        threads = "OMP_PROC_BIND=true", "./causes", "threads", size
        apart, clean = record_findings(bench, "env", "OMP_PLACES={0},{1}", *threads)
        shared, findings = record_findings(bench, "env", "OMP_PLACES={0},{0}", *threads)
        judge_first("shared_core", float(shared) - float(apart), findings, "core 0")
        clean += record_findings(bench, *job, "clean", size)[1]
        print(
            f"{'clean programs':20} {[each['kind'] for each in clean] or 'no finding'}"
        )
        misses.extend(each["kind"] for each in clean)


def plant_on_device(bench: Bench) -> None:
    if not shutil.which("nvidia-smi"):
        print(f"{'wait_for_device':20} unsupported: there is no GPU")
        return
    bench.run("instr-nvcc", "-O2", HERE / "Planted.cu", "-o", "device")
    judge(bench, {"wait_for_device": 0}, "rank", "./device", "cuda")


if __name__ == "__main__":
    run_parts(
        __doc__,
        {"host": plant_on_host, "causes": plant_causes, "device": plant_on_device},
    )
    raise SystemExit(bool(misses))
