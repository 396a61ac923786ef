#!/usr/bin/env python3
"""Measures the HTML report of large traces: its size, and how soon it opens."""
import argparse
import statistics
import sys
import tempfile
import time
from pathlib import Path

from harness import HERE, Bench

sys.path.append(str(HERE.parent / "test/tools"))
from browser import Browser  # noqa: E402


def measure(bench: Bench, title: str, trace: str) -> None:
    page = bench.work / f"{trace}.html"
    written = bench.seconds("instr", "report", trace, "--format=html", "-o", page)
    opened, drawn = [], []
    for _ in range(3):
        with Browser() as browser:
            opened.append(browser.open(page))
            start = time.monotonic()
            browser.click("nav a", "Timeline")
            drawn.append(time.monotonic() - start)
            events = browser.value(
                "reports[0].facts.find(f => f.as.key == 'events').value"
            )
    print(
        f"{title:12} {events / 1e6:5.1f} million events:"
        f" {page.stat().st_size / 1e6:.1f} MB, written in {written:.0f} s,"
        f" opens in {statistics.median(opened):.2f} s,"
        f" its timeline in {statistics.median(drawn):.2f} s more"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=HERE.parent / "build")
    build = parser.parse_args().build.resolve()
    with tempfile.TemporaryDirectory(dir=build) as work:
        bench = Bench(build, Path(work))
        bench.environment["TMPDIR"] = work
        bench.run("instr-cc", "-O2", HERE / "Call.c", "-o", "call")
        bench.run(
            "instr", "run", "--functions=all", "-o", "calls", "./call", 25, 2_000_000
        )
        measure(bench, "one thread", "calls")
        bench.run("cmake", "--build", build, "--target", "instr-bench-ranks")
        bench.run(build / "bench/instr-bench-ranks", "ranks", 1024, 500)
        measure(bench, "1,024 ranks", "ranks")


if __name__ == "__main__":
    main()
