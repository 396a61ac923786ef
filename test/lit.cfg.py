"""Features and substitutions of the lit tests; docs/contributing.md lists them."""
import os
import platform
import shutil
import subprocess
import sys
from pathlib import Path

import lit.formats

config = globals()["config"]
source = Path(__file__).parent
build = Path(config.build_root)
llvm = Path(config.llvm_folders[config.llvm_main])

config.name = "instr"
config.test_source_root = str(source)
config.test_exec_root = str(build / "test")
config.suffixes = [".c", ".cpp", ".cu", ".f90", ".F90", ".ll", ".test"]
config.excludes = ["Inputs", "aarch64", "device", "fuzz", "tools", "unit"]
# Each test starts in an empty folder of its own.
config.test_format = lit.formats.ShTest(
    execute_external=True, preamble_commands=["rm -rf %t && mkdir -p %t && cd %t"]
)

# The commands find their libraries relative to themselves. So the tests run
# them from a copy of the build, whose runtime checks its invariants.
checked = build / "checked"
for original in [*build.glob("bin/*"), *build.glob("lib/**/*")]:
    copy = checked / original.relative_to(build)
    if original.is_dir() or original.name == "libinstr-runtime.so":
        continue
    if not (copy.exists() and os.path.samestat(copy.lstat(), original.lstat())):
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.unlink(missing_ok=True)
        os.link(original, copy, follow_symlinks=False)

folders = [
    checked / "bin",
    source / "tools",
    llvm,
    config.cuda_bin,
    os.environ["PATH"],
    "/usr/sbin",
]
path = os.pathsep.join(str(folder) for folder in folders if folder)
config.environment.pop("LANG", None)
config.environment.update(
    PATH=path,
    CPATH=str(source / "tools"),
    HOME=str(build / "test"),
    XDG_CACHE_HOME=str(build / "test/cache"),
    PYTHONDONTWRITEBYTECODE="1",
    OMP_WAIT_POLICY="passive",
    OMPI_ALLOW_RUN_AS_ROOT="1",
    OMPI_ALLOW_RUN_AS_ROOT_CONFIRM="1",
    OMPI_MCA_pml="ob1",
    OMPI_MCA_btl="self,vader",
    OMPI_MCA_btl_vader_single_copy_mechanism="none",
    OMPI_MCA_oob_tcp_if_include="lo",
    OMPI_MCA_plm_rsh_agent="false",
    OMPI_MCA_rmaps_base_oversubscribe="1",
    OMPI_MCA_mpi_yield_when_idle="1",
    PRTE_MCA_rmaps_default_mapping_policy=":oversubscribe",
    UCX_TLS="self,sm",
)

features = config.available_features
features.add(platform.machine())
features.update(abi for abi in config.mpi_abis if shutil.which(f"mpicc.{abi}"))
features.update(f"llvm{major}" for major in config.llvm_folders)
programs = "gfortran ccache libtoolize clang-14 git man pkg-config dpkg-shlibdeps"
for program in programs.split():
    if shutil.which(program, path=path):
        features.add(program)
for program in ["chromium", "protoc", "vite", "slurmd", "strace"]:
    if shutil.which(program, path=path):
        features.add(program)
gcc = subprocess.run(["gcc", "-dumpversion"], capture_output=True, text=True)
if int(gcc.stdout.split(".")[0]) >= 11:
    features.add("gcc11")
if (build / "lib/instr/libinstr-server.so").exists():
    features.add("httplib")
config.environment["TEST_BROWSER"] = os.environ.get("TEST_BROWSER", "chromium")
if config.has_flang:
    features.add("flang")
if config.cuda_lib:
    features.add("cuda")
    if (
        shutil.which("nvidia-smi")
        and not subprocess.run(["nvidia-smi", "-L"], capture_output=True).returncode
    ):
        features.add("gpu")
# What scripts/test and scripts/test-long have taken from conda-forge.
features.update(folder.name for folder in build.glob("conda/*"))
if "long" in globals()["lit_config"].params:
    features.add("long")
checker = build / "lib/instr/instr-counters"
newer_libpfm = build / "test/libpfm"
if checker.exists():
    features.add("libpapi")
    # The system's libpfm may be too old to know the processor. So conda-forge's is
    # tried next, from a folder that has no other library.
    newer_libpfm.mkdir(exist_ok=True)
    link = newer_libpfm / "libpfm.so.4"
    for library in [None, *build.glob("conda/*/lib/libpfm.so.4")]:
        if library and not link.exists():
            link.unlink(missing_ok=True)
            link.symlink_to(library)
        if not subprocess.run(
            [checker, "perf::PAGE-FAULTS"],
            capture_output=True,
            env={**os.environ, "LD_LIBRARY_PATH": str(newer_libpfm)},
        ).returncode:
            features.add("papi")
            break
if Path("/usr/include/tbb").exists():
    features.add("tbb")
if Path("/usr/include/trilinos/Kokkos_Core.hpp").exists():
    features.add("kokkos")
debian_modules = Path("/usr/lib/python3/dist-packages")
if (debian_modules / "mpi4py").exists() and (debian_modules / "numpy").exists():
    features.add("mpi4py")
if (debian_modules / "pandas").exists():
    features.add("pandas")
libpython = next(Path("/usr/lib").glob("*/libpython3.*.so.1.0"), "")
if libpython:
    features.add("libpython")
if Path("/usr/include/hdf5/serial").exists():
    features.add("hdf5")
for name in "jemalloc", "tcmalloc":
    if any(Path("/usr/lib").glob(f"*/lib{name}*.so.*")):
        features.add(name)
if Path("/usr/include/boost/context").exists():
    features.add("boost")
if (llvm.parent / "lib/libunwind.so").exists():
    features.add("libunwind")
if len(os.sched_getaffinity(0)) > 1:
    features.add("multicore")
if Path("/proc/self/schedstat").exists():
    features.add("schedstat")
clocks = Path("/sys/devices/system/clocksource/clocksource0/available_clocksource")
if clocks.exists() and "tsc" in clocks.read_text().split():
    features.add("tsc")
if os.geteuid() == 0:
    features.add("root")
mount = ["unshare", "-rm", "mount", "-t", "tmpfs", "none", config.test_exec_root]
if subprocess.run(mount, capture_output=True).returncode == 0:
    features.add("tmpfs")

if (
    shutil.which("ip", path=path)
    and not subprocess.run(
        ["unshare", "-rnm", "ip", "link", "add", "type", "veth"],
        capture_output=True,
        env={"PATH": path},
    ).returncode
):
    features.add("netns")

config.substitutions += [
    ("%plugin22", str(checked / "lib/libinstr-22.so")),
    ("%plugin", str(checked / "lib/libinstr.so")),
    ("%llvm22", config.llvm_folders.get(22, "")),
    ("%build", str(build)),
    ("%conda", str(build / "conda")),
    ("%cuda12", str(build / "conda/cuda12/targets/x86_64-linux")),
    ("%cudalib", config.cuda_lib),
    ("%use_papi", f"export LD_LIBRARY_PATH={newer_libpfm}"),
    ("%libpython", str(libpython)),
    ("%python", sys.executable),
    ("%faithful", f"{sys.executable} {source}/tools/faithful.py"),
    ("%paths", f"{sys.executable} {source}/tools/paths.py"),
    ("%same_as_strace", f"{sys.executable} {source}/tools/same_as_strace.py"),
    ("%same_totals", f"{sys.executable} {source}/tools/same_totals.py"),
    ("%expect", f"{sys.executable} {source}/tools/expect.py"),
    ("%otf2", f"{sys.executable} {source}/tools/otf2_check.py"),
    ("%perfetto", f"{sys.executable} {source}/tools/perfetto_check.py"),
    ("%browse", f"env PYTHONPATH={source}/tools {sys.executable}"),
    ("%record", "rm -rf trace && timeout 120 instr run -o trace --functions all --"),
]
