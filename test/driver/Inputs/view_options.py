"""view_options.py TRACE: tries each option of `instr report` with each view and export."""
import re
import subprocess
import sys

trace = sys.argv[1]


def instr(*words):
    return subprocess.run(["instr", *words], capture_output=True, text=True, errors="replace")


help_text = instr("report", "--help").stdout
views = re.findall(r"^  (\S+)", help_text.split("Views:")[1].split("Options:")[0], re.M)
ALL, PROFILES = set(views), {"summary", "hotspots", "calltree"}
STREAMS = {"perfetto", "folded", "sqlite", "dump"}
UNSUMMED = {"source", "delays", "concurrency", "placement", "critical-path", "efficiency", "iterations", "stacks"}
# By option: its value, and the views and other outputs that take it.
OPTIONS = {
    "rank": ("0", ALL | STREAMS | {"html", "otf2"}),
    "thread": ("0", ALL - {"concurrency", "iterations"} | STREAMS | {"html"}),
    "module": ("x", ALL - {"concurrency", "efficiency", "iterations", "placement"} | STREAMS | {"html"}),
    "from": ("0", ALL - {"stacks", "placement"} | STREAMS | {"html", "otf2"}),
    "to": ("100", ALL - {"placement"} | STREAMS | {"html", "otf2"}),
    "inlined": ("", PROFILES | {"delays", "html"}),
    "user": ("", PROFILES | {"html"}),
    "bottom-up": ("", {"calltree"}),
    "waits": ("", {"calltree"}),
    "by": ("thread", ALL - UNSUMMED),
    "function": ("main", {"source", "iterations"}),
    "asm": ("", {"source"}),
    "group-by": ("file", {"locks", "html"}),
    "utilisation": ("ok", {"locks"}),
}
GENERAL = {"format", "output", "top", "search-dir", "alone", "help", "version"}
listed = set(re.findall(r"^  (?:-., )?--(\S+)", help_text, re.M))
assert listed == {*OPTIONS, *GENERAL} and len(views) > 10, (listed, views)

outputs = {view: ["report", view, "--top", "3"] for view in views}
outputs["html"] = ["report", "--format", "html"]
outputs["dump"] = ["dump"]
for name in "otf2", "perfetto", "folded", "sqlite":
    outputs[name] = ["export", "--format", name, "--force", "-o", f"out.{name}"]

for option, (value, takers) in OPTIONS.items():
    for name, command in outputs.items():
        done = instr(*command, trace, f"--{option}", *value.split())
        assert done.returncode == (0 if name in takers else 2), (option, name, done.stderr)
        if name in takers or (name == "otf2" and option in ("thread", "module")):
            continue
        named = re.search(rf"--{option} is for `instr report (\S+)`", done.stderr)
        assert named and set(named[1].split("|")) == takers & ALL, (option, name, done.stderr)

for option, takers in ("--no-devices", {"otf2", "perfetto"}), ("--scalasca", {"otf2"}):
    for name in "otf2", "perfetto", "folded", "sqlite":
        done = instr(*outputs[name], trace, option)
        assert done.returncode == (0 if name in takers else 2), (option, name, done.stderr)
        assert name in takers or f"{option} is for --format otf2" in done.stderr, done.stderr
