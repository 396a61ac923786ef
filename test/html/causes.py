"""Follows the findings of Causes.c to their sections."""
from reader import Reader, report


def split_bar():
    """The first row's, as shares."""
    parts = page.find("tbody tr:first-child .meter i")
    return page.value(f"{parts}.map(each => parseFloat(each.style.width) / 100)")


def agree(shown, expected):
    return all(abs(a - b) < 1e-3 for a, b in zip(shown, expected))


with Reader() as page:
    page.open("files.html")
    for words, operations, line in [
        ("writes of 8 B", {"write"}, "the writing line"),
        ("such as open", {"open", "meta"}, "the opening line"),
    ]:
        page.follow(words, "File I/O")
        assert set(page.texts("tr.evidence td:nth-child(3)")) == operations
        assert page.stack() == ["save", "main"] and line in page.source_line()
    page.click(".finding a", "Timeline")
    assert page.stack() == ["save", "main"]

    # The finding also names main, whose row comes first.
    page.open("memory.html")
    page.follow("page faults", "Memory")
    assert page.texts("tr.evidence td:first-child") == ["fill"]
    assert "the touching line" in page.source_line()
    page.click("td", "main")
    assert "malloc(Size)" in page.source_line()
    page.press("Escape")
    assert "iB at " in page.hover(page.middle(".chart canvas"))

    page.open("placement.html")
    page.follow("share core", "Placement")
    row = report("placement", "placement")["rows"][0]
    times = [row[key] for key in ("running_s", "ready_s", "blocked_s")]
    assert agree(split_bar()[:3], [each / sum(times) for each in times])

    page.open("sums.html")
    page.follow("scalar", "Instruction mix")
    assert page.stack()[0] == "sum" and "I < 1000" in page.source_line()
    row = report("mix", "sums")["rows"][0]
    assert row["scalar"] > 0.5 and agree(split_bar(), [row["scalar"], row["vector"]])
