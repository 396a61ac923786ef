"""The tracers that are compared: how each is had, and how many calls its trace has."""
import json
import shutil
import subprocess
import tempfile
from pathlib import Path

from harness import HERE, Bench

# Of 64 KiB each. A call takes 16 bytes.
XRAY_RING, XRAY_AMPLE = 256, 4096


def unsupported(peer: str, reason: str) -> None:
    print(f"{peer}: unsupported, since {reason}")


def is_installed(program: str) -> bool:
    if not shutil.which(program):
        unsupported(program, "it is not installed")
        return False
    return True


def instr_calls(bench: Bench, trace: object, names: set[str]) -> int:
    report = bench.run("instr", "report", "hotspots", trace, "--format=json")
    rows = json.loads(report)["rows"]
    return sum(row["calls"] for row in rows if row["name"] in names)


def otf2_calls(bench: Bench, trace: str, names: set[str]) -> int:
    anchors = (bench.work / trace).rglob("*.otf2")
    return sum(instr_calls(bench, anchor, names) for anchor in anchors)


def uftrace_calls(bench: Bench, trace: str, names: set[str]) -> int:
    calls = 0
    for info in (bench.work / trace).rglob("info"):
        report = bench.run("uftrace", "report", "-d", info.parent, "-f", "call")
        rows = [line.split() for line in report.splitlines()]
        calls += sum(int(row[0]) for row in rows if row[-1] in names)
    return calls


def xray_calls(bench: Bench, trace: str, _: set[str]) -> int:
    """Of any function. `llvm-xray account` loses its place at one missing event."""
    calls, raw = 0, bench.work / "raw"
    for log in (bench.work / trace).iterdir():
        bench.run("llvm-xray-19", "convert", "--sort=0", "-f=raw", "-o", raw, log)
        # The header and each record have 32 bytes. An entry has 0 in its fourth.
        calls += raw.read_bytes()[32 + 3 :: 32].count(0)
        raw.unlink()
    return calls


def xray_flags(bench: Bench) -> list[str] | None:
    """To compile and link with."""
    runtime = bench.run("clang-19", "-print-file-name=libclang_rt.xray-x86_64.a")
    if not Path(runtime.strip()).is_absolute() or not shutil.which("llvm-xray-19"):
        unsupported("XRay", "its runtime or llvm-xray-19 is not installed")
        return None
    bench.run("clang++-19", "-O2", "-c", HERE / "XRay.cpp", "-o", "start.o")
    probe = "-Wl,--wrap=_ZN6__xray24probeRequiredCPUFeaturesEv"
    return ["-fxray-instrument", "start.o", probe, "-lstdc++"]


def under_xray(buffers: int) -> list[str]:
    """A command's prefix, to record into `out`."""
    log = "XRAY_OPTIONS=xray_logfile_base=out/"
    return ["env", log, f"XRAY_FDR_OPTIONS=buffer_max={buffers}"]


def unpack_eztrace(bench: Bench) -> Path | None:
    """Gives the folder of its libraries. Installing it would remove libomp-19."""
    home = bench.build / "peers/eztrace"
    if not home.exists():
        home.parent.mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory(dir=home.parent) as folder:
            download = ["apt-get", "download", "libeztrace0", "libeztrace-dev"]
            try:
                subprocess.run(download, cwd=folder, check=True, capture_output=True)
            except (OSError, subprocess.CalledProcessError):
                unsupported("EZTrace", f"`{' '.join(download)}` failed")
                return None
            for package in list(Path(folder).glob("*.deb")):
                bench.run("dpkg", "-x", package, Path(folder, "root"))
            Path(folder, "root").rename(home)
    libraries = home / "usr/lib/x86_64-linux-gnu"
    library = libraries / "libeztrace-lib.so"
    if not library.exists():
        unsupported("EZTrace", "the package is not version 2 for x86-64")
        return None
    if "not found" in bench.run("env", f"LD_LIBRARY_PATH={libraries}", "ldd", library):
        unsupported("EZTrace", f"a library that {library} needs is not installed")
        return None
    return libraries


def build_eztrace_module(bench: Bench, libraries: Path) -> None:
    headers = libraries.parents[1] / "include" / libraries.name
    source = ["-O2", "-DNDEBUG", "-isystem", headers, HERE / "EZTraceModule.c"]
    link = ["-shared", "-fPIC", "-L", libraries, "-leztrace-lib", "-leztrace-core"]
    bench.run("gcc", *source, *link, "-o", "libeztrace-peers.so")


def under_eztrace(libraries: Path, module: str) -> list[str]:
    """A command's prefix, to record into `out`. It does what the program `eztrace`
    does, which looks for its main library only where Debian installs it."""
    return [
        "env",
        f"LD_LIBRARY_PATH={libraries}:.",
        f"LD_PRELOAD=libeztrace-{module}.so libeztrace-lib.so",
        f"EZTRACE_LIBRARY_PATH={libraries}:.",
        f"EZTRACE_TRACE={module}",
        "EZTRACE_TRACE_DIR=out",
    ]
