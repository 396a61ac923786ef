"""Uses the charts of `iterations` and `instr scaling`."""
from reader import Reader, moments

with Reader() as page:
    page.open("steps.html")
    assert page.hover(page.middle(".steps canvas")).startswith("Step ")
    page.click(".card a", "step 12 ")
    start, end = moments(" checkpoint", "t1")
    first, last = page.in_view()
    assert first < start and end < last and last - first < 2 * (end - start)

    page.open("scaling.html")
    box = page.box(".chart canvas")
    tip = page.hover((box["right"] - 40, box["y"] + 50))
    assert f"measured: {page.column('speed-up')[2]} | ideal: 4.00" in tip, tip
