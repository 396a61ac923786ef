"""Uses a page as a reader would, in headless Chromium or Firefox.

The variable TEST_BROWSER chooses `chromium`, the default, or `firefox`.
"""
import base64
import json
import os
import time
from pathlib import Path
from typing import Any

from browser_drivers import PATIENCE, Chromium, Driver, Firefox, Point

# The timeline is busy until it has drawn the server's answer.
SETTLED = """new Promise(done => {
  const look = left => document.querySelector('[aria-busy=true]') || left ?
      requestAnimationFrame(() => look(Math.max(left - 1, 0))) : done();
  look(2);
})"""


class Browser:
    """Leaving a `with` block requires that no page logged or requested anything."""

    def __init__(self, width: int = 1366, height: int = 768) -> None:
        is_firefox = os.environ.get("TEST_BROWSER") == "firefox"
        self.driver: Driver = (Firefox if is_firefox else Chromium)(width, height)

    def __enter__(self) -> "Browser":
        return self

    def __exit__(self, *failure: object) -> None:
        complaints = self.driver.close()
        assert not complaints, complaints

    def value(self, expression: str) -> Any:
        return self.driver.value(expression)

    def settle(self) -> None:
        self.value(SETTLED)

    def wait_for(self, expression: str) -> None:
        deadline = time.monotonic() + PATIENCE
        while not self.value(f"Boolean({expression})"):
            assert time.monotonic() < deadline, expression
            time.sleep(0.05)
        self.settle()

    def open(self, page: Path | str) -> float:
        """Loads a file or an address anew. Returns the seconds until it is drawn."""
        url = str(page)
        if "://" not in url:
            file, mark, view = url.partition("#")
            url = Path(file).resolve().as_uri() + mark + view
        self.driver.navigate("about:blank")
        start = time.monotonic()
        self.driver.navigate(url)
        self.settle()
        return time.monotonic() - start

    def address(self) -> str:
        """A gesture is written there after a pause, which this timer outlasts."""
        return str(
            self.value("new Promise(r => setTimeout(() => r(location.href), 260))")
        )

    def back(self) -> None:
        self.address()
        self.value("new Promise(r => { onpopstate = () => r(); history.back(); })")
        self.settle()

    def find(self, selector: str, text: str = "") -> str:
        """An expression for the visible elements that match, and hold the text."""
        return (
            f"[...document.querySelectorAll({json.dumps(selector)})].filter(e =>"
            f" e.checkVisibility() && e.textContent.includes({json.dumps(text)}))"
        )

    def texts(self, selector: str) -> list[str]:
        return list(self.value(f"{self.find(selector)}.map(e => e.textContent)"))

    def box(self, selector: str, text: str = "") -> Any:
        return self.value(
            "(e => (e.scrollIntoView({block: 'nearest'}),"
            f" e.getBoundingClientRect().toJSON()))({self.find(selector, text)}[0])"
        )

    def hover(self, at: Point) -> str:
        """Returns the tooltip."""
        self.driver.move(at)
        self.settle()
        return " | ".join(self.texts("#tooltip > div"))

    def wheel(self, at: Point, down: int) -> None:
        self.driver.wheel(at, down)
        self.settle()

    def drag(self, start: Point, end: Point) -> None:
        self.driver.drag(start, end)
        self.settle()

    def double_click(self, at: Point) -> None:
        """The page is drawn between the two clicks, as it is with a hand."""
        self.driver.double_click(at)
        self.settle()

    def middle(self, selector: str, text: str = "") -> Point:
        box = self.box(selector, text)
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    def click(self, selector: str, text: str = "") -> None:
        middle = self.middle(selector, text)
        self.drag(middle, middle)

    def press(self, *keys: str) -> None:
        for key in keys:
            self.driver.press(key)
            self.settle()

    def search(self, text: str, box: str = "input.search") -> None:
        self.value(f"(e => (e.focus(), e.select()))({self.find(box)}[0])")
        if text:
            self.driver.type(text)
        else:
            self.driver.press("Backspace")
        self.settle()

    def save_picture(self, path: Path | str) -> None:
        Path(path).write_bytes(base64.b64decode(self.driver.picture()))
