"""The chart of the steps, and the curves of `instr scaling`."""
from reader import Reader


def at_share(share):
    """A point of the first chart, that far along its axis."""
    box, left, right = page.box("canvas"), 70, 20
    return box["x"] + left + share * (box["width"] - left - right), box["y"] + 190


def shows(start, end):
    first, last = page.in_view()
    return first <= start and end <= last and last - first < 1.5 * (end - start)


with Reader() as page:
    page.open("steps.html")
    page.go("Iterations")
    assert page.column("step") == ["41", "20"]
    usual, slow = at_share(5.5 / 60), at_share(20.5 / 60)
    assert page.hover(usual) == "Step 5 | 7.00 ms"
    assert "slow in flux on rank 2" in page.hover(slow)
    assert page.colour(slow) == page.colour_of("slower") != page.colour(usual)
    page.drag(usual, usual)
    assert page.texts("h1") == ["Timeline"] and shows(0.135, 0.142)
    page.back()
    page.click("a", "slow in checkpoint")
    assert page.texts("h1") == ["Timeline"] and shows(0.397, 0.434)

    page.open("scaling.html")
    assert page.texts("h1") == ["Scaling"] and len(page.texts("canvas")) == 3
    assert page.hover(at_share(0.97)) == "p=8 | measured: 4.80 | ideal: 8.00"
    assert page.column("time") == ["825 ms", "434 ms", "248 ms", "172 ms"]
