"""Calls and messages beside XRay, uftrace and EZTrace; and memory in the program."""
import statistics
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import tracers
from harness import HERE, TWO_RANKS, Bench
from paired import Figures, median, take_turns
from tracers import XRAY_AMPLE, XRAY_RING, under_eztrace, under_xray

CALLS, TURNS, TRIPS = 3_000_000, 20, 5_000
SOURCE = ["-O2", "-pthread", HERE / "Peers.c", "-o"]


@dataclass
class Tracer:
    """A command that records into `out`, and the program that it is charged over."""

    command: Sequence[object]
    count: Callable[[Bench, str, set[str]], int]
    plain: str = "plain"


def check(bench: Bench, tracer: Tracer, names: set[str], expected: int) -> str:
    """What the trace in `out` holds."""
    size = bench.size("out")
    found = tracer.count(bench, "out", names)
    if not found:
        return "RECORDED NOTHING"
    return f"{found / expected:6.1%} recorded, {size / found:4.1f} bytes a call"


def build_callers(bench: Bench) -> dict[str, Tracer]:
    def instr(program: str, plain: str = "plain") -> Tracer:
        command = ["instr", "run", "--functions=all", "-o", "out", program]
        return Tracer(command, tracers.instr_calls, plain)

    bench.run("clang-19", *SOURCE, "plain")
    bench.run("gcc", *SOURCE, "plain-gcc")
    bench.run("instr-cc", *SOURCE, "ours")
    bench.run("instr", "wrap", "gcc", *SOURCE, "gcc")
    bench.run("instr-cc", "-DBRIEF", *SOURCE, "brief")
    callers = {
        "instr": instr("./ours"),
        "instr, GCC": instr("./gcc", "plain-gcc"),
        "instr, brief": instr("./brief"),
    }
    if flags := tracers.xray_flags(bench):
        every = ["-fxray-instruction-threshold=1", "-DWITH_XRAY"]
        bench.run("clang-19", *every, *SOURCE, "xray", *flags)
        for name, buffers in ("XRay", XRAY_AMPLE), ("XRay, ring", XRAY_RING):
            callers[name] = Tracer([*under_xray(buffers), "./xray"], tracers.xray_calls)
    if tracers.is_installed("uftrace"):
        bench.run("clang-19", "-pg", *SOURCE, "pg")
        record = ["uftrace", "record", "--no-event", "-d", "out/data", "./pg"]
        callers["uftrace"] = Tracer(record, tracers.uftrace_calls)
    if libraries := tracers.unpack_eztrace(bench):
        shared = ["-shared", "-fPIC", "-fsemantic-interposition"]
        bench.run("clang-19", *shared, *SOURCE, "libpeers.so")
        bench.run("clang-19", "./libpeers.so", "-o", "shared")
        tracers.build_eztrace_module(bench, libraries)
        record = [*under_eztrace(libraries, "peers"), "./shared"]
        callers["EZTrace"] = Tracer(record, tracers.otf2_calls, "shared")
    return callers


def compare_calls(
    bench: Bench, callers: dict[str, Tracer], function: str, threads: int
) -> None:
    way = "calls" if function == "empty" else "work"

    def cpu(*command: object) -> float:
        bench.empty("out")
        return bench.usage(*command).cpu

    def cost(*command: object) -> Figures:
        """Of a call, without that of starting and ending."""
        used = cpu(*command, threads, CALLS) - cpu(*command, threads, 1)
        return {"ns": 1e9 * used / (threads * CALLS)}

    runs = {"floor": partial(cost, "./plain", "floor")}
    for name, tracer in callers.items():
        runs[tracer.plain] = partial(cost, f"./{tracer.plain}", way)
        runs[name] = partial(cost, *tracer.command, way)
    rounds = take_turns(runs, bench.limit(10))

    def added(name: str) -> list[float]:
        pairs = zip(rounds.of(name, "ns"), rounds.of(callers[name].plain, "ns"))
        return [own - plain for own, plain in pairs]

    print(
        f"added to a call of `{function}`, {threads} thread(s), {len(rounds)} rounds:"
        f" plain {statistics.median(rounds.of('plain', 'ns')):.1f} ns,"
        f" floor {rounds.usual('ns'):.1f} ns"
    )
    for name, tracer in callers.items():
        cpu(*tracer.command, way, threads, CALLS)
        held = check(bench, tracer, {function}, threads * CALLS)
        show(name, added(name), rounds.of("floor", "ns"), added("instr"), held)


def show(
    name: str, added: list[float], floors: list[float], ours: list[float], held: str
) -> None:
    print(
        f"  {name:12} {statistics.median(added):5.1f} ns,"
        f" {median(a / b for a, b in zip(added, floors)):5.2f} floors,"
        f" {median(a / b for a, b in zip(added, ours)):4.2f} times instr; {held}"
    )


def measure_calls(bench: Bench) -> None:
    callers = build_callers(bench)
    for threads in 1, 2:
        compare_calls(bench, callers, "empty", threads)
    # Only the empty function has a brief form.
    del callers["instr, brief"]
    compare_calls(bench, callers, "work", 1)


def build_senders(bench: Bench) -> dict[str, Tracer]:
    """Of these, XRay and uftrace record the calls, but not who sent what to whom."""
    bench.environment["OMPI_CC"] = "clang-19"
    source = ["-O2", HERE / "Message.c", "-o"]
    bench.run("mpicc", *source, "plain")
    bench.run("instr-mpicc", *source, "ours")
    record = ["instr", "run", "-o", "out", *TWO_RANKS, "./ours"]
    senders = {"instr": Tracer(record, tracers.instr_calls)}
    if flags := tracers.xray_flags(bench):
        bench.run("mpicc", HERE / "XRayMessages.c", *source, "xray", *flags)
        record = [*TWO_RANKS, *under_xray(XRAY_AMPLE), "./xray"]
        senders["XRay"] = Tracer(record, tracers.xray_calls)
    if tracers.is_installed("uftrace"):
        each = 'exec uftrace record --force --no-event -d out/$$ ./plain "$@"'
        record = [*TWO_RANKS, "sh", "-c", each, "sh"]
        senders["uftrace"] = Tracer(record, tracers.uftrace_calls)
    if libraries := tracers.unpack_eztrace(bench):
        record = [*TWO_RANKS, *under_eztrace(libraries, "openmpi"), "./plain"]
        senders["EZTrace"] = Tracer(record, tracers.otf2_calls)
    return senders


def measure_messages(bench: Bench) -> None:
    if not bench.has_open_mpi("8-byte message"):
        return
    senders = build_senders(bench)

    def cost(tracer: Tracer) -> Figures:
        bench.empty("out")
        floors, added = zip(*bench.rounds(*tracer.command, "ping-pong", TURNS, TRIPS))
        return {"floor": statistics.median(floors), "ns": statistics.median(added)}

    runs = {name: partial(cost, tracer) for name, tracer in senders.items()}
    rounds = take_turns(runs, bench.limit(40))
    print(
        f"added to an 8-byte message, one way, {len(rounds)} rounds:"
        f" floor {rounds.usual('floor'):.1f} ns"
    )
    for name, tracer in senders.items():
        cost(tracer)
        held = check(bench, tracer, {"MPI_Send", "MPI_Recv"}, 4 * TURNS * TRIPS)
        added, floors = rounds.of(name, "ns"), rounds.of(name, "floor")
        show(name, added, floors, rounds.of("instr", "ns"), held)


def measure_memory(bench: Bench) -> None:
    bench.run("instr-cc", *SOURCE, "ours")
    for limit in "1G", "0":
        for threads, calls in (1, 10**6), (1, 10**8), (64, 10**6):
            job = ["./ours", "calls", threads, calls]
            recorded = bench.run(
                "instr", "run", "--functions=all", "--max-size", limit, *job
            )
            added = int(recorded) - int(bench.run(*job))
            print(
                f"memory added, --max-size {limit:2}, {threads:2} thread(s),"
                f" {calls:11,} calls each: {added:6,} KiB"
            )
