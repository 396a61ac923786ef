"""The analysis of long traces and of many ranks: its speed and its memory."""
import json
import shutil

from harness import HERE, Bench

COMMANDS = {
    "hotspots": ["report", "hotspots"],
    "summary": ["report", "summary"],
    "repeated": ["report", "summary"],
    "HTML": ["report", "--format=html", "-o", "report.html"],
    "OTF2": ["export", "--force", "-o", "otf2"],
}


def analyse(
    bench: Bench, title: str, commands: dict[str, list[str]], *prefix: str
) -> None:
    """Of the trace in `trace`, which it then removes."""
    facts = json.loads(bench.run("instr", "report", "trace", "--format=json"))["run"]
    for name, command in commands.items():
        if name != "repeated":
            shutil.rmtree(bench.work / "trace/cache", ignore_errors=True)
        used = bench.usage(*prefix, "instr", *command, "trace")
        millions = facts["events"] / 1e6
        print(
            f"{title}, {millions:6.1f} million events: {name:8} {used.wall:6.2f} s,"
            f" {used.peak_bytes / 1e6:4.0f} MB, {millions / used.cpu:5.1f} million a"
            f" second and core, on {used.cpu / used.wall:.1f} cores"
        )
    for folder in "trace", "otf2":
        shutil.rmtree(bench.work / folder, ignore_errors=True)


def measure_length(bench: Bench) -> None:
    record = ["instr", "run", "--functions=all", "--max-size=8G", "-o", "trace"]
    bench.run("instr-cc", "-O2", "-pthread", HERE / "Peers.c", "-o", "calls")
    for calls in 25_000_000, 250_000_000:
        bench.run(
            *record,
            "sh",
            "-c",
            f"./calls calls 1 {calls} & ./calls calls 1 {calls}; wait",
        )
        analyse(bench, "calls", COMMANDS)
    bench.run("instr-mpicc", "-O2", HERE / "Message.c", "-o", "message")
    for turns in 100, 1000:
        bench.run(*record, "mpirun", "-np", 2, "./message", "ping-pong", turns, 10_000)
        analyse(bench, "messages", COMMANDS)


def measure_ranks(bench: Bench) -> None:
    bench.environment["TMPDIR"] = str(bench.work)
    bench.run("cmake", "--build", bench.build, "--target", "instr-bench-ranks")
    bench.run(bench.build / "bench/instr-bench-ranks", "trace", 4096, 500)
    analyse(bench, "4,096 ranks", COMMANDS, "prlimit", "--nofile=1024")


def measure_communicators(bench: Bench) -> None:
    """Of ranks that each have a row and a column of a square grid."""
    bench.environment["TMPDIR"] = str(bench.work)
    bench.run("cmake", "--build", bench.build, "--target", "instr-bench-ranks")
    for ranks in 1000, 10_000, 100_000:
        bench.run(bench.build / "bench/instr-bench-ranks", "trace", ranks, 1)
        files = (bench.work / "trace").glob("*/definitions")
        each = sum(file.stat().st_size for file in files) / ranks
        print(f"{ranks:,} ranks: {each:.0f} bytes of definitions a rank")
        analyse(bench, f"{ranks:,} ranks", {"summary": COMMANDS["summary"]})
