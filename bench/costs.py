"""What recording costs, as ratios to two clock reads in the same run."""
import statistics
from pathlib import Path

from harness import HERE, TWO_RANKS, Bench, spread

ROUNDS, CALLS = 15, 2_000_000
CALL_ROUNDS, CALLS_A_ROUND = 100, 200_000
# Between two cores, costs change from moment to moment; so those rounds are short.
TURNS, TRIPS = 300, 10_000


def show(title: str, rounds: list[list[float]]) -> None:
    low, middle, high = statistics.quantiles(cost / floor for floor, cost in rounds)
    floor, cost = (statistics.median(column) for column in zip(*rounds))
    print(
        f"{title:34} {middle:5.2f} floors"
        f" ({low:.2f} to {high:.2f}): {cost:.1f} ns, floor {floor:.1f}"
    )


def compare(bench: Bench, title: str, *command: object) -> None:
    show(title, bench.rounds(*command))


def measure_calls(bench: Bench) -> None:
    bench.run("instr-cc", "-O2", HERE / "Call.c", "-o", "call")
    bench.run("instr", "wrap", "gcc", "-O2", HERE / "Call.c", "-o", "call-gcc")
    record = ["instr", "run", "--functions", "all", "-o"]
    for way in "empty", "busy", "loop", "chain":
        job = [way, CALL_ROUNDS, CALLS_A_ROUND]
        compare(bench, f"call, {way}", *record, way, "./call", *job)
        compare(bench, f"call, {way}, GCC", *record, f"{way}-gcc", "./call-gcc", *job)
        folded = [f"{way}-folded", "--max-size", 0, "./call", *job]
        compare(bench, f"call, {way}, folded", *record, *folded)
    size = bench.size("busy") / (CALL_ROUNDS * CALLS_A_ROUND)
    print(f"{'call, recorded':34} {size:5.2f} bytes")
    job = ["busy", CALL_ROUNDS, CALLS_A_ROUND]
    compare(bench, "call, dormant", "./call", *job)
    compare(bench, "call, switched off, GCC", "instr", "run", "./call-gcc", *job)


def measure_messages(bench: Bench) -> None:
    if not bench.has_open_mpi("8-byte message"):
        return
    bench.run("instr-mpicc", "-O2", HERE / "Message.c", "-o", "message")
    for title, way in [
        ("8-byte message, added one way", "ping-pong"),
        ("nonblocking exchange, added", "exchange"),
    ]:
        job = [*TWO_RANKS, "./message", way, TURNS, TRIPS]
        compare(bench, title, "instr", "run", *job)


def measure_openmp(bench: Bench) -> None:
    for library, compiler in ("libomp", "clang-19"), ("libgomp", "gcc"):
        arguments = [compiler, "-O2", "-fopenmp", HERE / "OpenMP.c", "-o"]
        bench.run(*arguments, "plain.so", "-shared", "-fPIC")
        bench.run("instr", "wrap", *arguments, "openmp")
        for what in "region", "task":
            job = ["./openmp", "./plain.so", what + "s", TURNS, TRIPS]
            compare(bench, f"empty {what}, added, {library}", "instr", "run", *job)


def measure_waits(bench: Bench) -> None:
    bench.run("clang-19", "-O2", HERE / "Lock.c", "-o", "lock")
    compare(bench, "free lock, added", "instr", "run", "./lock", ROUNDS, CALLS)
    bench.run("clang-19", "-O2", HERE / "Sample.c", "-o", "sample")
    added = [
        float(bench.run("instr", "run", "./sample")) - float(bench.run("./sample"))
        for _ in range(7)
    ]
    print(f"{'sampling, added':34} {100 * statistics.median(added):5.2f}% of CPU time")


def measure_libc(bench: Bench) -> None:
    bench.run("clang-19", "-O2", HERE / "Libc.c", "-o", "libc")
    for title, way, steps in [
        ("8-byte write", "write", 50_000),
        ("malloc and free, one block", "one", CALLS),
        ("malloc and free, mixed sizes", "mixed", CALLS),
    ]:
        rounds = bench.rounds("instr", "run", "./libc", way, 61, steps)
        added = spread((100 * (ours / plain - 1) for plain, ours in rounds), "+.1f")
        usual = statistics.median(plain for plain, _ in rounds)
        print(f"{title + ', added':34} {added} % of {usual:.1f} ns")


def measure_start(bench: Bench) -> None:
    """Against a compiler that does nothing, so that the difference stands out."""
    bench.run("instr-cc", "-O2", HERE / "Call.c", "-o", "call")
    (bench.work / "true-gcc").write_bytes(Path("/bin/true").read_bytes())
    (bench.work / "true-gcc").chmod(0o755)
    bench.environment["INSTR_CC"] = "./true-gcc"
    nothing = ["./call", "empty", "0", "0"]
    for title, plain, ours in [
        ("instr-cc", ["./true-gcc"], ["instr-cc", "-c", "x.c"]),
        ("instr run", nothing, ["instr", "run", *nothing]),
    ]:
        added = [bench.seconds(*ours) - bench.seconds(*plain) for _ in range(50)]
        print(f"{title + ', added':34} {1e3 * statistics.median(added):5.1f} ms")
