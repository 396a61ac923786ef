"""Uses `instr view` and the heat map."""
import contextlib
import http.client
import re
import subprocess
from pathlib import Path

from reader import VIEW, Reader, moments


@contextlib.contextmanager
def served(trace):
    server = subprocess.Popen(
        ["instr", "view", trace], stdout=subprocess.PIPE, text=True
    )
    try:
        said = "".join(server.stdout.readline() for _ in range(3))
        address, port, secret = re.search(
            r"(http://127.0.0.1:(\d+)(/[0-9a-f]{32}/))", said
        ).groups()
        assert re.search(rf"ssh -N -L {port}:127.0.0.1:{port} \S+", said)
        yield address, int(port), secret
    finally:
        server.terminate()
        server.wait()


def get(port, path, method="GET"):
    link = http.client.HTTPConnection("127.0.0.1", port)
    link.request(method, path)
    reply = link.getresponse()
    return reply.status, reply.read().decode()


def open_whole(address):
    page.open(address + "#timeline")
    page.wait_for("document.querySelectorAll('nav a').length > 1")


def guards(port, secret):
    for path in "/", "/timeline", secret[:-2] + "x/":
        assert get(port, path) == (403, "Use the address that instr view printed.\n")
    assert get(port, secret + "timeline?from=0")[0] == 400
    assert get(port, secret + "other")[0] == 404 and get(port, secret, "POST")[0] == 405
    sockets = [line.split() for line in Path("/proc/net/tcp").read_text().splitlines()]
    listening = [
        s[1] for s in sockets if s[3] == "0A" and s[1].endswith(f":{port:04X}")
    ]
    assert listening == [f"0100007F:{port:04X}"]
    second = subprocess.run(
        ["instr", "view", "long", f"--port={port}"],
        capture_output=True,
        text=True,
        timeout=60,
    )
    assert second.returncode == 1 and "Address already in use" in second.stderr


def single_events(address):
    start, end = moments(" needle", "long")
    open_whole(address)
    middle = (start + end) / 2
    counts = page.value(f"[...{VIEW}.data.tracks[0].whole.calls[1].count]")
    assert len(counts) < 10000 and sum(counts) == 400000
    page.open(
        f"{address}#timeline?from={start * 1e9 - 200:.0f}&to={end * 1e9 + 200:.0f}"
    )
    at = page.point(middle, 0, level=1)
    page.drag(at, at)
    assert page.stack() == ["needle", "main"]
    page.press("ArrowRight", "Enter")
    assert page.texts("#stack .about")[0].startswith("tick, ")
    assert "static void tick" in page.source_line()
    page.press("ArrowLeft")
    assert page.stack() == ["needle", "main"]


def heat_map():
    lanes = page.value(
        f"{VIEW}.lanes.map(l => [l.kind, l.ranks.length, l.ranks[0].number])"
    )
    assert lanes[-1] == ["heat", 300, 0] and lanes[0][0] == "outlier", lanes
    outlier = lanes[0][2]
    assert "most unusual of 2 ranks" in page.texts("#timeline")[0]
    start, end = moments(" grind", "many")
    y = f"v.yOf(map) + map.stripTop + map.stripHeight * {outlier + 0.5} / 300"
    heat = f"((v, map = v.lanes.at(-1)) => {y})"
    x = page.point((start + end) / 2, 0)[0]
    at = x, page.box("canvas")["y"] + page.value(f"{heat}({VIEW})")
    assert page.colour(at) == page.colour_of("compute") != page.colour((x, at[1] + 20))
    assert page.hover(at).startswith(f"process {outlier} | computes for 100.0%")
    page.drag(at, at)
    assert page.value(f"{VIEW}.lanes.length") == 16
    at = page.point((start + end) / 2, outlier)
    page.drag(at, at)
    assert page.stack() == ["grind", "main"]
    page.click("button", "Heat map")
    page.value("document.querySelector('[aria-label=Order]').focus()")
    page.press("ArrowDown")
    assert page.value(f"{VIEW}.lanes.at(-1).ranks[0].number") == outlier
    page.search("3,10-12", box="input.ranks")
    assert page.value(f"{VIEW}.lanes.map(l => l.ranks[0].number)") == [3, 10, 11, 12]


with Reader() as page:
    with served("long") as (address, port, secret):
        guards(port, secret)
        single_events(address)
    with served("many") as (address, _, other_secret):
        assert other_secret != secret
        open_whole(address)
        heat_map()
    page.open("many.html#timeline")
    heat_map()
