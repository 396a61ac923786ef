#!/usr/bin/env python3
"""Measures the HTML report of large traces, as a file and served by `instr view`."""
import json
import re
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from urllib.request import ProxyHandler, build_opener

from harness import HERE, Bench, run_parts

sys.path.append(str(HERE.parent / "test/tools"))
from browser import Browser  # noqa: E402
from browser_drivers import Chromium  # noqa: E402

# Twenty halvings lead from the whole run to single events, with a pan at each.
MOVES = "+d" * 20 + "-a" * 20
# The page would load itself again once the tables are ready.
HOLD_RELOAD = """void (fetch = (real => url =>
    url.startsWith('status') ? new Promise(() => {}) : real(url))(fetch))"""


def cpu_of(pid: int) -> float:
    """In seconds. The clock's id is that which clock_getcpuclockid gives."""
    return time.clock_gettime(~pid << 3 | 2)


def cpu_of_page(browser: Browser) -> float:
    assert isinstance(browser.driver, Chromium)
    browser.driver.call("Performance.enable")
    metrics = browser.driver.call("Performance.getMetrics")["metrics"]
    return next(float(m["value"]) for m in metrics if m["name"] == "ProcessTime")


def time_moves(browser: Browser, server: int | None = None) -> str:
    """From each key until the picture has all its detail."""
    clocks: dict[str, Callable[[], float]] = {
        "wall": time.monotonic,
        "page's CPU": lambda: cpu_of_page(browser),
    }
    if server:
        clocks["server's CPU"] = partial(cpu_of, server)
    times: dict[str, list[float]] = {name: [] for name in clocks}
    for key in MOVES:
        starts = {name: clock() for name, clock in reversed(clocks.items())}
        browser.press(key)
        for name, clock in clocks.items():
            times[name].append(1000 * (clock() - starts[name]))
    return "; ".join(
        f"{name} {statistics.median(each):.0f} ms ({min(each):.0f} to {max(each):.0f})"
        for name, each in times.items()
    )


def measure_file(bench: Bench) -> None:
    page = bench.work / "report.html"
    written = bench.seconds("instr", "report", "trace", "--format=html", "-o", page)
    with Browser() as browser:
        opened = browser.open(f"{page}#timeline")
        print(
            f"  file: {page.stat().st_size / 1e6:.1f} MB, written in {written:.1f} s,"
            f" opens in {opened:.1f} s; a move: {time_moves(browser)}"
        )


def measure_served(bench: Bench) -> None:
    with Browser() as browser:
        start = time.monotonic()
        with subprocess.Popen(
            ["instr", "view", "trace"],
            cwd=bench.work,
            env=bench.environment,
            stdout=subprocess.PIPE,
            text=True,
        ) as server:
            try:
                assert server.stdout
                (address,) = re.findall(r"http://\S+", server.stdout.readline())
                cpu = cpu_of(server.pid)
                browser.open(f"{address}#timeline")
                first = time.monotonic() - start
                browser.value(HOLD_RELOAD)
                print(f"  served: first picture after {first:.1f} s, {cpu:.1f} of CPU")
                print(f"  a move while the tables are made: {time_moves(browser)}")
                direct = build_opener(ProxyHandler({}))
                while direct.open(address + "status").read() == b"pending":
                    time.sleep(0.1)
                whole = time.monotonic() - start
                print(f"  whole by {whole:.1f} s, {cpu_of(server.pid):.1f} of CPU")
                browser.open(f"{address}#timeline")
                print(f"  a move: {time_moves(browser, server.pid)}")
            finally:
                server.terminate()


def measure(bench: Bench, title: str) -> None:
    """Of the trace in `trace`. Every command starts without the cache."""
    bench.environment["TMPDIR"] = str(bench.work)
    summary = bench.usage("instr", "report", "trace")
    run = json.loads(bench.run("instr", "report", "trace", "--format=json"))["run"]
    print(f"{title}, {run['events'] / 1e6:.0f} million events")
    print(f"  summary: {summary.wall:.1f} s, {summary.cpu:.1f} of CPU")
    for part in measure_served, measure_file:
        shutil.rmtree(bench.work / "trace/cache", ignore_errors=True)
        part(bench)


def measure_calls(bench: Bench) -> None:
    bench.run("instr-cc", "-O2", "-pthread", HERE / "Peers.c", "-o", "calls")
    one = "./calls calls 1 250000000"
    record = ["instr", "run", "--functions=all", "--max-size=8G", "-o", "trace"]
    bench.run(*record, "sh", "-c", f"{one} & {one}; wait")
    measure(bench, "calls of two processes")


def measure_ranks(bench: Bench) -> None:
    bench.environment["TMPDIR"] = str(bench.work)
    bench.run("cmake", "--build", bench.build, "--target", "instr-bench-ranks")
    bench.run(bench.build / "bench/instr-bench-ranks", "trace", 4096, 500)
    measure(bench, "4,096 ranks")


if __name__ == "__main__":
    run_parts(__doc__, {"calls": measure_calls, "ranks": measure_ranks})
