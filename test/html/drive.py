"""Uses the page of Planted.c with the mouse and the keys, as a reader would."""
import os
import re

from browser_drivers import Chromium
from reader import Reader, moments, report, times

(BEGIN,), (SENT,), (RECEIVED,) = map(moments, ["enter prepare", " send ", " receive "])
MIDDLE = (BEGIN + SENT) / 2

# As WCAG defines it, between each flame and its label.
LEAST_CONTRAST = """Math.min(...[...document.querySelectorAll('.flames *')].map(e => {
  const [a, b] = ['color', 'backgroundColor'].map(key => {
    const [r, g, b] = getComputedStyle(e)[key].match(/\\d+/g)
        .map(v => ((v / 255 + 0.055) / 1.055) ** 2.4);
    return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
  });
  return Math.max(a / b, b / a);
}))"""


def summary():
    assert set(page.texts("nav a")) >= {
        "Summary", "Timeline", "Flame graph", "Hotspots", "Top-down", "Bottom-up",
        "Wait states", "Critical path", "Efficiency", "Locks and waits", "Concurrency",
        *["Placement"] * os.path.exists("/proc/self/schedstat"),
        "MPI", "Messages", "OpenMP", "Tasks", "Counters", "Predicted gains", "Delays",
    }  # fmt: skip
    findings = [each["text"].replace(" us", " µs") for each in report()["findings"]]
    assert page.texts(".findings p") == [text + "." for text in findings]
    assert all("Predicted gain: " in text for text in page.texts(".findings .dim"))
    (efficiency,) = re.findall(
        r"^Efficiency([\d.]+%)", "\n".join(page.texts(".fact")), re.M
    )
    page.go("Efficiency")
    assert page.column("value")[0] == efficiency


def gains():
    page.go("Predicted gains")
    page.click("td", "spin 2x as fast")
    assert page.texts("#stack p") == ["To vary it: instr whatif --speedup spin=2"]
    assert page.stack()[0] == "spin"
    page.go("Delays")
    page.click("td", "spin")
    assert page.stack() == report("delays")["rows"][0]["path"][::-1]


def span():
    first, last = page.in_view()
    return last - first


def timeline():
    page.go("Timeline")
    page.click("button", "Show all")
    assert (
        page.colour(page.point(MIDDLE, 0)) == "56b4e9"
        and page.colour(page.point(MIDDLE, 1)) == "e69f00"
    )
    assert re.search(
        "rank 0.*Compute 100.0%.*on the critical path",
        page.hover(page.point(MIDDLE, 0)),
    )
    assert re.search(
        r"rank 1.*MPI 100.0% \| at [^,]*$", page.hover(page.point(MIDDLE, 1))
    )
    text = page.hover(page.point(MIDDLE, 0, level=1))
    assert text.startswith("prepare | ") and abs(times(text)[0] - (SENT - BEGIN)) < 0.01
    tail, head = page.point(SENT, 0), page.point(RECEIVED, 1)
    on_arrow = (tail[0] + head[0]) / 2, (tail[1] + head[1]) / 2
    assert "tag 42, 100 B | from rank 0, thread 0 | to rank 1, thread 0" in page.hover(
        on_arrow
    )
    page.drag(on_arrow, on_arrow)
    assert page.texts("#details .path-name")[0] == "Message with tag 42, 100 B"
    assert [text.split(", at")[0] for text in page.stack()] == [
        "From rank 0, thread 0", "MPI_Send", "main",
        "To rank 1, thread 0", "MPI_Recv", "main",
    ]  # fmt: skip
    (late,) = [
        row for row in report("waitstates")["rows"] if row["kind"] == "late_sender"
    ]
    (waited,) = times(page.texts("#stack .about")[0].split("receiver waited")[1])
    assert abs(waited / late["wait_s"] - 1) < 0.006
    page.press("Escape")
    page.click("label", "Arrows")
    assert "tag 42" not in page.hover(on_arrow)

    # The keys work while that check box has the focus.
    whole = span()
    page.press("+")
    assert abs(span() / whole - 0.5) < 0.01
    page.press("0")
    assert span() == whole
    page.wheel(page.point(MIDDLE, 0), -400)
    (first, last), zoomed = page.in_view(), span()
    assert zoomed < whole / 3 and first < MIDDLE < last
    at = page.point(MIDDLE, 0)
    page.drag(at, (at[0] - 100, at[1]))
    assert page.in_view()[0] > first and abs(span() - zoomed) < 1e-8
    page.press("ArrowLeft")
    assert page.in_view()[0] < first
    page.press("0")
    axis = page.box("canvas")["y"] + 48
    page.drag((page.point(BEGIN, 0)[0], axis), (page.point(MIDDLE, 0)[0], axis))
    first, last = page.in_view()
    assert abs(first - BEGIN) < whole / 100 and abs(last - MIDDLE) < whole / 100
    page.press("0")

    label = page.box("canvas")["x"] + 40, page.point(0, 1)[1]
    assert page.hover(label).startswith("rank 1, thread 0 |")
    page.drag(label, label)
    assert page.hover((label[0] + 2, label[1])).startswith("rank 1 |")
    assert page.point(0, 1) == page.point(0, 2)
    page.drag(label, label)
    at = page.point(MIDDLE, 0, level=2)
    page.drag(at, at)
    assert page.texts("#stack .grow") == ["spin", "prepare", "main"]
    page.press("Escape")
    assert not page.texts("#details")


def keyboard():
    page.open("report.html#timeline")
    page.press("Enter")
    assert page.stack() == ["main"]
    page.press("ArrowDown")
    for _ in range(8):
        page.press("ArrowLeft")
    calls = []
    for _ in range(4):
        calls.append(page.stack()[0])
        page.press("ArrowRight")
    assert calls == ["MPI_Init_thread", "MPI_Comm_rank", "prepare", "MPI_Send"], calls
    page.press("ArrowLeft", "ArrowLeft", "Enter")
    first, last = page.in_view()
    assert first < BEGIN and SENT - 0.01 < last and last - first < 1.2 * (SENT - BEGIN)
    page.press("ArrowDown")
    assert page.stack() == ["spin", "prepare", "main"]
    page.press("ArrowUp", "PageDown")
    assert page.stack() == ["MPI_Recv", "main"]
    assert page.texts("#details .path-name")[0] == "rank 1, thread 0"

    page.go("Hotspots")
    page.click("td", "spin")
    page.search("MPI_")
    for _ in page.texts("th"):
        page.press("Tab")
        if page.value("document.activeElement.tagName") == "TR":
            break
    assert page.value("document.activeElement.textContent").startswith("MPI_")


def low_call():
    """The last row's calls lie where the panes open."""
    page.open("report.html#timeline")
    start, end = moments("1.1 enter book")[0], moments("1.1 exit book")[0]
    at = page.point((start + end) / 2, 2, level=0)
    page.drag(at, at)
    assert page.stack() == ["book"] and at[1] > page.box("#details")["y"]
    x, y = page.point((start + end) / 2, 2, level=0)
    assert y + 8 < page.box("canvas")["bottom"] < page.box("#details")["y"]
    assert page.colour((x, y - 8)) == page.colour_of("ink")
    page.open("report.html#timeline")
    page.double_click(at)
    first, last = page.in_view()
    assert first < start and end < last and last - first < 1.2 * (end - start)


def sharing():
    page.open("report.html")
    page.click("#theme")
    page.go("Timeline")
    whole = page.in_view()
    page.wheel(page.point(MIDDLE, 0), -300)
    zoomed = page.in_view()
    at = page.point(MIDDLE, 0, level=1)
    page.drag(at, at)
    page.press("+")
    page.back()
    assert page.in_view() == zoomed != whole and page.stack()[0] == "prepare"
    timeline_address = page.address()
    page.back()
    assert not page.texts("#details")
    page.back()
    assert page.in_view() == whole
    page.open(timeline_address)
    assert page.in_view() == zoomed and page.stack() == ["prepare", "main"]
    assert page.texts("#theme") == ["Light"]

    page.go("Flame graph")
    narrow = page.box(".flames button", "prepare")["width"]
    page.click(".flames button", "prepare")
    page.search("PREP")
    page.open(page.address())
    widths = [page.box(".flames button", name)["width"] for name in ("prepare", "main")]
    assert narrow < widths[0] == widths[1] and page.stack() == ["prepare", "main"]
    assert page.texts(".flames :not(.faded)") == ["prepare"]
    for text in "", "spin":
        page.search(text)
        assert page.value(LEAST_CONTRAST) >= 4.5

    page.go("Hotspots")
    page.click("th", "Calls")
    page.click("td", "prepare")
    names = page.column("name")
    page.open(page.address())
    assert page.column("name") == names and page.selected_row()[0] == "prepare"
    # An address that was cut or edited still opens.
    page.open(
        page.address().split("#")[0] + "#timeline?from=x&to=-5&call=9_&top=99&ranks=7"
    )
    assert page.texts("h1") == ["Timeline"]
    page.open("report.html")


def shares():
    page.go("Top-down")
    share = page.column("share")[page.column("name").index("prepare")]
    base = page.texts(".base")
    page.go("Flame graph")
    assert f", {share} of all" in page.hover(page.middle(".flames button", "prepare"))
    assert page.texts(".base") == base
    page.go("Hotspots")
    spin = next(row for row in report("hotspots")["rows"] if row["name"] == "spin")
    (whole,) = times(page.texts(".base")[0])
    assert abs(spin["own_s"] / whole / spin["own_share"] - 1) < 0.006


def searches():
    page.go("Wait states")
    for text in "late sender", "MPI_Recv Planted.c:42", "sender  rank 0 ":
        page.search(text)
        assert page.column("kind") == ["late sender"], text
    page.search(page.column("waiting")[0])
    assert "late sender" in page.column("kind")


def tables():
    page.go("Hotspots")
    rows = report("hotspots")["rows"]
    assert page.column("name") == [row["name"] for row in rows]
    at = page.column("name").index("prepare")
    assert abs(times(page.column("total")[at])[0] / rows[at]["total_s"] - 1) < 0.006
    page.click("th", "Calls")
    calls = [int(text or 0) for text in page.column("calls")]
    assert calls == sorted((row["calls"] for row in rows), reverse=True)
    page.click("th", "Calls")
    assert [int(text or 0) for text in page.column("calls")] == calls[::-1]
    page.search("PREP")
    assert page.column("name") == ["prepare"]
    page.click("td", "prepare")
    assert page.texts("#stack .grow") == ["prepare", "main"]
    assert "static void prepare" in page.source_line()
    page.click("#stack button", "main")
    assert "int main" in page.source_line()
    hot = max(report("source", "--function=spin")["rows"], key=lambda row: row["cpu_s"])
    shown = next(line for line in page.texts("#source div") if hot["text"] in line)
    assert abs(times(re.sub(r"s\d", "s ", shown))[0] / hot["cpu_s"] - 1) < 0.006

    # The headings stay in sight.
    page.search("")
    page.value("document.querySelector('main').scrollTop = 1e4")
    assert page.value("document.querySelector('th').getBoundingClientRect().y") > 40

    page.go("Top-down")
    assert page.column("name")[0] == "main" and "prepare" in page.column("name")
    page.click("td", "main")
    page.press("ArrowLeft")
    assert "prepare" not in page.column("name")
    page.press("ArrowRight")
    page.press("ArrowDown")
    assert page.texts("#stack .grow") == [page.column("name")[1], "main"]
    page.go("Bottom-up")
    page.search("prepare")
    assert page.column("name").index("spin") + 1 == page.column("name").index("prepare")


def locks():
    page.go("Locks and waits")
    names = "waits, and their callers"
    ledger = next(row for row in report("locks")["rows"] if row["object"] == "Ledger")
    assert (
        abs(
            times(page.column("waiting")[page.column(names).index("Ledger")])[0]
            / ledger["wait_s"]
            - 1
        )
        < 0.006
    )
    page.click("td", "Ledger")
    assert (
        page.texts("#stack .grow")[0] == "book"
        and "the contended line" in page.source_line()
    )
    for use in "idle", "poor", "ok", "ideal", "over":
        if ledger[f"{use}_s"]:
            assert "Ledger" in page.column(names)
            page.click("label", use)
    assert not any("Ledger" in text for text in page.texts("td"))
    while page.value(f"{page.find('input[type=checkbox]:not(:checked)')}.length"):
        page.click("input[type=checkbox]:not(:checked)")
    page.value(f"{page.find('select')}[0].focus()")
    page.press("ArrowDown")
    assert "book" in page.column(names) and "Ledger" not in page.column(names)


def others():
    page.go("Messages")
    box = page.box("canvas")
    assert (
        page.hover((box["x"] + 48 + 80, box["y"] + 48 + 20))
        == "rank 0 to rank 1 | 1 message, 100 B"
    )
    page.go("Concurrency")
    assert page.texts(".histogram b") == [
        str(row["threads"]) for row in report("concurrency")["rows"]
    ]
    for title, text in [
        ("Critical path", "spin"), ("Efficiency", "load balance"), ("MPI", "MPI_Recv"),
        ("OpenMP", "!$omp parallel"), ("Tasks", "14"), ("Counters", "residual"),
    ]:  # fmt: skip
        page.go(title)
        assert any(text in cell for cell in page.texts("td")), title
    background = "getComputedStyle(document.body).backgroundColor"
    light = page.value(background)
    if isinstance(page.driver, Chromium):
        dark = {"name": "prefers-color-scheme", "value": "dark"}
        page.driver.call("Emulation.setEmulatedMedia", features=[dark])
        page.go("Summary")
    else:
        page.click("#theme")
    assert page.value(background) != light
    page.click("#theme")
    assert page.value(background) == light


with Reader() as page:
    page.open("report.html")
    parts = summary, timeline, keyboard, low_call, sharing, shares, searches, tables
    for part in *parts, gains, locks, others:
        part()
