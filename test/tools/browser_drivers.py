"""Speaks to headless browsers: to Chromium by its DevTools protocol through a pipe,
and to Firefox by Marionette on the loopback address. Neither can reach another host.
"""
import fcntl
import json
import os
import select
import socket
import subprocess
import tempfile
import time
from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any

PATIENCE = 120
Point = tuple[float, float]
TWO_FRAMES = "new Promise(r => requestAnimationFrame(() => requestAnimationFrame(r)))"
# By name: a key's code in Windows, which Chromium wants, and in WebDriver.
KEYS = {
    "Backspace": (8, "\ue003"),
    "Tab": (9, "\ue004"),
    "Enter": (13, "\ue006"),
    "Escape": (27, "\ue00c"),
    "PageUp": (33, "\ue00e"),
    "PageDown": (34, "\ue00f"),
    "ArrowLeft": (37, "\ue012"),
    "ArrowUp": (38, "\ue013"),
    "ArrowRight": (39, "\ue014"),
    "ArrowDown": (40, "\ue015"),
}


class Driver(ABC):
    process: "subprocess.Popen[bytes]"

    def __init__(self) -> None:
        self.home = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        self.environment = {**os.environ, "HOME": self.home.name}
        self.complaints: list[Any] = []

    def close(self) -> list[Any]:
        """Returns what pages have logged, and what they should not have requested."""
        try:
            self.quit()
            self.process.wait(10)
        except (subprocess.TimeoutExpired, AssertionError, OSError):
            self.process.kill()
        self.home.cleanup()
        return self.complaints

    @abstractmethod
    def quit(self) -> None:
        """Asks the browser to end."""

    @abstractmethod
    def navigate(self, url: str) -> None:
        """Returns once the page has loaded."""

    @abstractmethod
    def value(self, expression: str) -> Any:
        """Awaits a promise."""

    @abstractmethod
    def move(self, at: Point) -> None:
        """Moves the mouse."""

    @abstractmethod
    def wheel(self, at: Point, down: int) -> None:
        """Turns the wheel by so many pixels."""

    @abstractmethod
    def drag(self, start: Point, end: Point) -> None:
        """It is a single click if the two are equal."""

    @abstractmethod
    def double_click(self, at: Point) -> None:
        """Leaves time to draw between the clicks."""

    @abstractmethod
    def press(self, key: str) -> None:
        """A character, or one of KEYS."""

    @abstractmethod
    def type(self, text: str) -> None:
        """Into the focused box."""

    @abstractmethod
    def picture(self) -> str:
        """A PNG of the window, in base64."""


class Chromium(Driver):
    FLAGS = """--headless --no-sandbox --disable-gpu --disable-dev-shm-usage
    --no-first-run --remote-debugging-pipe --disable-background-networking
    --disable-component-update --disable-sync --disable-extensions --disable-breakpad
    --no-pings""".split()
    NO_HOSTS = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"

    def __init__(self, width: int, height: int) -> None:
        super().__init__()
        its_input, self.output = os.pipe()
        self.input, its_output = os.pipe()

        def connect() -> None:
            ends = [fcntl.fcntl(e, fcntl.F_DUPFD, 10) for e in (its_input, its_output)]
            os.dup2(ends[0], 3)
            os.dup2(ends[1], 4)

        profile = f"--user-data-dir={self.home.name}"
        self.process = subprocess.Popen(
            ["chromium", *self.FLAGS, self.NO_HOSTS, profile, "about:blank"],
            env=self.environment,
            preexec_fn=connect,
            close_fds=False,
            stderr=subprocess.DEVNULL,
        )
        os.close(its_input)
        os.close(its_output)
        self.pending, self.count, self.loads = b"", 0, 0
        self.session: dict[str, str] = {}
        # A served page may ask for what lies below its own address.
        self.opened = ["data:"]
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

    def quit(self) -> None:
        os.close(self.output)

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
            if not url.startswith(tuple(self.opened)):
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

    def navigate(self, url: str) -> None:
        loads = self.loads
        self.opened.append(url.split("#")[0])
        self.call("Page.navigate", url=url)
        while self.loads == loads:
            self.receive()

    def value(self, expression: str) -> Any:
        result = self.call(
            "Runtime.evaluate",
            expression=expression,
            returnByValue=True,
            awaitPromise=True,
        )
        assert "exceptionDetails" not in result, (expression, result)
        return result["result"].get("value")

    def mouse(self, kind: str, at: Point, **more: object) -> None:
        self.call("Input.dispatchMouseEvent", type=kind, x=at[0], y=at[1], **more)

    def move(self, at: Point) -> None:
        self.mouse("mouseMoved", at)

    def wheel(self, at: Point, down: int) -> None:
        self.mouse("mouseWheel", at, deltaX=0, deltaY=down)

    def drag(self, start: Point, end: Point, clicks: int = 1) -> None:
        self.mouse("mousePressed", start, button="left", clickCount=clicks)
        if end != start:
            self.mouse("mouseMoved", end, button="left", buttons=1)
        self.mouse("mouseReleased", end, button="left", clickCount=clicks)

    def double_click(self, at: Point) -> None:
        self.drag(at, at)
        self.value(TWO_FRAMES)
        self.drag(at, at, clicks=2)

    def press(self, key: str) -> None:
        code = KEYS[key][0] if key in KEYS else 0
        for kind in "keyDown", "keyUp":
            self.call(
                "Input.dispatchKeyEvent", type=kind, key=key, windowsVirtualKeyCode=code
            )

    def type(self, text: str) -> None:
        self.call("Input.insertText", text=text)

    def picture(self) -> str:
        return str(self.call("Page.captureScreenshot")["data"])


class Firefox(Driver):
    PREFERENCES = {
        "marionette.port": 0,
        "network.dns.disabled": True,
        "network.connectivity-service.enabled": False,
        "network.captive-portal-service.enabled": False,
        "general.smoothScroll": False,
    }
    PAGE_ERRORS = """
      return Services.console.getMessageArray()
          .filter(m => m instanceof Ci.nsIScriptError && !(m.flags & m.warningFlag) &&
                       /^(file:.*html|http:)/.test(m.sourceName))
          .map(m => m.message)"""

    def __init__(self, width: int, height: int) -> None:
        super().__init__()
        profile = Path(self.home.name)
        (profile / "user.js").write_text(
            "".join(
                f"user_pref({json.dumps(name)}, {json.dumps(value)});\n"
                for name, value in self.PREFERENCES.items()
            )
        )
        flags = "--headless --marionette --remote-allow-system-access --no-remote"
        self.process = subprocess.Popen(
            ["firefox-esr", *flags.split(), "--profile", profile],
            env={**self.environment, "MOZ_DISABLE_NONLOCAL_CONNECTIONS": "1"},
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        port, deadline = profile / "MarionetteActivePort", time.monotonic() + PATIENCE
        while not port.exists() or not port.read_text():
            assert time.monotonic() < deadline and self.process.poll() is None
            time.sleep(0.1)
        link = socket.create_connection(("127.0.0.1", int(port.read_text())), PATIENCE)
        self.stream = link.makefile("rwb")
        self.receive()
        self.call("WebDriver:NewSession", timeouts={"script": 1000 * PATIENCE})
        frame = self.value("[outerWidth - innerWidth, outerHeight - innerHeight]")
        self.call(
            "WebDriver:SetWindowRect", width=width + frame[0], height=height + frame[1]
        )

    def quit(self) -> None:
        self.call("Marionette:SetContext", value="chrome")
        found = self.call("WebDriver:ExecuteScript", script=self.PAGE_ERRORS, args=[])
        self.complaints += found["value"]
        self.call("Marionette:Quit", flags=["eForceQuit"])

    def receive(self) -> Any:
        """A message is its length, a colon, and JSON."""
        length = b""
        while (digit := self.stream.read(1)) != b":":
            assert digit, "Firefox has ended"
            length += digit
        return json.loads(self.stream.read(int(length)))

    def call(self, command: str, **parameters: object) -> Any:
        request = json.dumps([0, 1, command, parameters]).encode()
        self.stream.write(b"%d:%s" % (len(request), request))
        self.stream.flush()
        _, _, error, result = self.receive()
        assert not error, (parameters, error)
        return result

    def navigate(self, url: str) -> None:
        self.call("WebDriver:Navigate", url=url)

    def value(self, expression: str) -> Any:
        script = f"return ({expression})"
        return self.call("WebDriver:ExecuteScript", script=script, args=[])["value"]

    def act(self, device: str, *actions: object) -> None:
        self.call(
            "WebDriver:PerformActions",
            actions=[{"type": device, "id": device, "actions": actions}],
        )

    @staticmethod
    def step(kind: str, at: Point, **more: object) -> dict[str, object]:
        return {"type": kind, "x": round(at[0]), "y": round(at[1]), **more}

    def move(self, at: Point) -> None:
        self.act("pointer", self.step("pointerMove", at))

    def wheel(self, at: Point, down: int) -> None:
        self.act("wheel", self.step("scroll", at, deltaX=0, deltaY=down))

    def click_steps(self, start: Point, end: Point) -> list[dict[str, object]]:
        return [
            {"type": "pointerDown", "button": 0},
            *[self.step("pointerMove", end)] * (end != start),
            {"type": "pointerUp", "button": 0},
        ]

    def drag(self, start: Point, end: Point) -> None:
        # Firefox counts clicks until the mouse moves or the actions are released.
        self.call("WebDriver:ReleaseActions")
        self.act(
            "pointer", self.step("pointerMove", start), *self.click_steps(start, end)
        )

    def double_click(self, at: Point) -> None:
        self.call("WebDriver:ReleaseActions")
        click = self.click_steps(at, at)
        pause: dict[str, object] = {"type": "pause", "duration": 60}
        self.act("pointer", self.step("pointerMove", at), *click, pause, *click)

    def press(self, key: str) -> None:
        self.type(KEYS[key][1] if key in KEYS else key)

    def type(self, text: str) -> None:
        kinds = "keyDown", "keyUp"
        self.act("key", *({"type": k, "value": each} for each in text for k in kinds))

    def picture(self) -> str:
        return str(self.call("WebDriver:TakeScreenshot", full=False)["value"])
