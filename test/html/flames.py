"""A comparison says which run is slower and where; runtimes' frames fold away."""
import os
import re

from reader import Reader, times


def colour_of(name):
    flame = f"{page.find('.flames button', name)}[0]"
    channels = re.findall(
        r"\d+", page.value(f"getComputedStyle({flame}).backgroundColor")
    )
    return bytes(map(int, channels)).hex()


with Reader() as page:
    page.open("diff.html")
    assert re.match(
        r"new is slower than old: it takes [\d.]+% more time", page.texts("h3")[0]
    )
    assert "Most of all in solve (+" in page.texts(".verdict")[0]
    assert page.column("name")[0] == "solve" and "outputnoise" in page.column("name")
    assert colour_of("solve") == page.colour_of("slower")
    assert colour_of("output") == colour_of("main") == page.colour_of("noise")
    tip = page.hover(page.middle(".flames button", "solve"))
    before, after = times(tip)[:2]
    assert before < 0.5 < after and "clearly slower" in tip
    page.open("same.html")
    assert page.texts("h3")[0] == "old is not clearly slower or faster than old"
    assert all(name.endswith("noise") for name in page.column("name"))

    if os.path.exists("tbb.html"):
        page.open("tbb.html#flames")
        page.click(".flames button", "main::")
        assert not any(
            "tbb::detail::d1::start_for" in name[:40] for name in page.stack()
        )
        folded = len(page.stack())
        page.click("label", "Runtimes")
        page.click(".flames button", "main::")
        assert len(page.stack()) > folded
