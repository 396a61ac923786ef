"""What the tests of the page share: ways to use it, and to read it."""
import json
import re
import subprocess

from browser import Browser

UNITS = {"ns": 1e-9, "µs": 1e-6, "ms": 1e-3, "s": 1}
VIEW = "document.querySelector('#timeline canvas').view"


def report(*words):
    return json.loads(
        subprocess.check_output(["instr", "report", *words, "--format=json"])
    )


def times(text):
    return [float(n) * UNITS[u] for n, u in re.findall(r"([\d.]+) ([nµm]?s)\b", text)]


def moments(text, *trace):
    """The times of the events whose lines in the dump have the text."""
    dump = subprocess.check_output(["instr", "dump", *trace], text=True).splitlines()
    return [float(line.split()[0]) for line in dump if text in line]


class Reader(Browser):
    def __init__(self):
        super().__init__(1280, 720)

    def go(self, title):
        self.click("nav a", title)
        assert self.texts("h1") == [title]

    def column(self, title):
        """Of the section's first table."""
        at = [text.lower() for text in self.texts("th")].index(title)
        rows = "[...document.querySelector('tbody').rows]"
        cells = self.value(f"{rows}.map(row => row.cells[{at}].textContent)")
        return [text.lstrip("▾▸") for text in cells]

    def selected_row(self):
        (row,) = self.value(
            f"{self.find('tr[aria-selected=true]')}"
            ".map(row => [...row.cells].map(cell => cell.textContent))"
        )
        return row

    def source_line(self):
        return self.texts("#source .here")[0]

    def stack(self):
        """The pane's headings, and its frames' names."""
        return self.texts("#stack h4, #stack .grow")

    def in_view(self):
        """The timeline's range in seconds."""
        return [each / 1e9 for each in self.value(f"(v => [v.from, v.to])({VIEW})")]

    def point(self, time, track, level=None):
        """Where the timeline draws that moment: on the track's states, or its calls."""
        track = f"v.data.tracks[{track}]"
        y = f"v.yOfLevel(v.laneOf.get({track}), {level}) + 8"
        y = f"v.middleOf({track})" if level is None else y
        x, y = self.value(f"(v => [v.xOf({time * 1e9}), {y}])({VIEW})")
        box = self.box("canvas")
        return box["x"] + x, box["y"] + y

    def colour(self, at):
        box = self.box("canvas")
        x, y = at[0] - box["x"], at[1] - box["y"]
        # Reading the page's own canvas twice would make Chromium log a hint.
        pixel = self.value(
            f"(pen => (pen.drawImage({self.find('canvas')}[0], {-int(x)}, {-int(y)}),"
            " [...pen.getImageData(0, 0, 1, 1).data]))"
            "(new OffscreenCanvas(1, 1).getContext('2d'))"
        )
        return bytes(pixel[:3]).hex()

    def colour_of(self, category):
        style = "getComputedStyle(document.documentElement)"
        return self.value(f"{style}.getPropertyValue('--{category}')").strip()[1:]

    def follow(self, words, title):
        """Follows the link of the finding that has the words."""
        self.go("Summary")
        (at,) = [n for n, text in enumerate(self.texts(".findings p")) if words in text]
        self.click(f".findings li:nth-child({at + 1}) a", title)
        assert self.texts("h1") == [title] and words in self.texts(".finding p")[0]
