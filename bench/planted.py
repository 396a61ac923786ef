#!/usr/bin/env python3
"""Plants each wait state in a real program, and shows what instr makes of it.

Exits with 1 unless each is found, sized within 10%, and blamed on the function `late`
of the right rank or thread.
"""
import json
import shutil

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


def plant_on_device(bench: Bench) -> None:
    if not shutil.which("nvidia-smi"):
        print(f"{'wait_for_device':20} unsupported: there is no GPU")
        return
    bench.run("instr-nvcc", "-O2", HERE / "Planted.cu", "-o", "device")
    judge(bench, {"wait_for_device": 0}, "rank", "./device", "cuda")


if __name__ == "__main__":
    run_parts(__doc__, {"host": plant_on_host, "device": plant_on_device})
    raise SystemExit(bool(misses))
