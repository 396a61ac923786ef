"""Drives headless Chromium through a pipe, and keeps what a page logs and requests."""
import base64
import fcntl
import json
import os
import select
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

FLAGS = """--headless --no-sandbox --disable-gpu --disable-dev-shm-usage --no-first-run
--remote-debugging-pipe --disable-background-networking --disable-component-update
--disable-sync --disable-extensions --disable-breakpad --no-pings""".split()
NO_HOSTS = "--host-resolver-rules=MAP * ~NOTFOUND"
PATIENCE = 120
TWO_FRAMES = "new Promise(r => requestAnimationFrame(() => requestAnimationFrame(r)))"
Point = tuple[float, float]


class Browser:
    """Leaving a `with` block requires that no page logged or requested anything."""

    def __init__(self, width: int = 1366, height: int = 768) -> None:
        self.home = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        its_input, self.output = os.pipe()
        self.input, its_output = os.pipe()

        def connect() -> None:
            ends = [fcntl.fcntl(e, fcntl.F_DUPFD, 10) for e in (its_input, its_output)]
            os.dup2(ends[0], 3)
            os.dup2(ends[1], 4)

        self.process = subprocess.Popen(
            [
                "chromium",
                *FLAGS,
                NO_HOSTS,
                f"--user-data-dir={self.home.name}",
                "about:blank",
            ],
            env={**os.environ, "HOME": self.home.name},
            preexec_fn=connect,
            close_fds=False,
            stderr=subprocess.DEVNULL,
        )
        os.close(its_input)
        os.close(its_output)
        self.pending, self.count, self.loads = b"", 0, 0
        self.session: dict[str, str] = {}
        self.opened: set[str] = set()
        self.complaints: list[Any] = []
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", **target, flatten=True)
        for domain in "Page", "Runtime", "Log", "Network":
            self.call(f"{domain}.enable")
        self.call(
            "Emulation.setDeviceMetricsOverride",
            width=width,
            height=height,
            deviceScaleFactor=1,
            mobile=False,
        )

    def __enter__(self) -> "Browser":
        return self

    def __exit__(self, *failure: object) -> None:
        os.close(self.output)  # which ends Chromium
        try:
            self.process.wait(10)
        except subprocess.TimeoutExpired:
            self.process.kill()
        self.home.cleanup()
        assert not self.complaints, self.complaints

    def receive(self) -> Any:
        while b"\0" not in self.pending:
            assert select.select([self.input], [], [], PATIENCE)[0], "Chromium hangs"
            more = os.read(self.input, 1 << 20)
            assert more, "Chromium has ended"
            self.pending += more
        text, self.pending = self.pending.split(b"\0", 1)
        message = json.loads(text)
        method, details = message.get("method"), message.get("params")
        if method == "Page.loadEventFired":
            self.loads += 1
        elif method == "Network.requestWillBeSent":
            url = details["request"]["url"]
            if url not in self.opened and not url.startswith("data:"):
                self.complaints.append(url)
        elif method in (
            "Runtime.exceptionThrown",
            "Runtime.consoleAPICalled",
            "Log.entryAdded",
            "Page.javascriptDialogOpening",
        ):
            self.complaints.append(details)
        return message

    def call(self, method: str, **params: object) -> Any:
        self.count += 1
        request = {"id": self.count, "method": method, "params": params, **self.session}
        os.write(self.output, json.dumps(request).encode() + b"\0")
        while (reply := self.receive()).get("id") != self.count:
            pass
        assert "error" not in reply, reply
        return reply["result"]

    def value(self, expression: str) -> Any:
        result = self.call(
            "Runtime.evaluate",
            expression=expression,
            returnByValue=True,
            awaitPromise=True,
        )
        assert "exceptionDetails" not in result, (expression, result)
        return result["result"].get("value")

    def open(self, path: Path | str) -> float:
        """Returns the seconds until the page is drawn."""
        url, start, loads = Path(path).resolve().as_uri(), time.monotonic(), self.loads
        self.opened.add(url)
        self.call("Page.navigate", url=url)
        while self.loads == loads:
            self.receive()
        self.value(TWO_FRAMES)
        return time.monotonic() - start

    def find(self, selector: str, text: str = "") -> str:
        """An expression for the visible elements that match, and hold the text."""
        return (
            f"[...document.querySelectorAll({json.dumps(selector)})].filter(e =>"
            f" e.checkVisibility() && e.textContent.includes({json.dumps(text)}))"
        )

    def texts(self, selector: str) -> list[str]:
        return list(self.value(f"{self.find(selector)}.map(e => e.textContent)"))

    def box(self, selector: str, text: str = "") -> Any:
        first = f"{self.find(selector, text)}[0]"
        self.value(f"{first}.scrollIntoView({{block: 'nearest'}})")
        return self.value(f"{first}.getBoundingClientRect().toJSON()")

    def mouse(self, kind: str, at: Point, **more: object) -> None:
        self.call("Input.dispatchMouseEvent", type=kind, x=at[0], y=at[1], **more)
        self.value(TWO_FRAMES)

    def drag(self, start: Point, end: Point, clicks: int = 1) -> None:
        self.mouse("mousePressed", start, button="left", clickCount=clicks)
        if end != start:
            self.mouse("mouseMoved", end, button="left", buttons=1)
        self.mouse("mouseReleased", end, button="left", clickCount=clicks)

    def click(self, selector: str, text: str = "") -> None:
        box = self.box(selector, text)
        middle = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
        self.drag(middle, middle)

    def press(self, key: str, code: int = 0) -> None:
        """The browser's own controls need the key's code."""
        for kind in "keyDown", "keyUp":
            self.call(
                "Input.dispatchKeyEvent", type=kind, key=key, windowsVirtualKeyCode=code
            )
        self.value(TWO_FRAMES)

    def search(self, text: str) -> None:
        self.click("input[type=search]")
        self.value("document.activeElement.select()")
        self.call("Input.insertText", text=text)
        self.value(TWO_FRAMES)

    def save_picture(self, path: Path | str) -> None:
        picture = self.call("Page.captureScreenshot")["data"]
        Path(path).write_bytes(base64.b64decode(picture))
