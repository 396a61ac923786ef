"""Builds the checkout that this file lies in; see docs/installing.md."""
from pathlib import Path

from spack.package import (
    CMakePackage,
    conflicts,
    depends_on,
    resource,
    variant,
    version,
)


class Instr(CMakePackage):
    """A tracer and profiler for programs that use MPI, OpenMP, threads or CUDA."""

    git = Path(__file__).resolve().parents[5].as_uri()
    version("main", branch="main")

    variant("llvm", default=False, description="Build the plugin for LLVM 19")
    variant("cuda", default=False, description="Record CUDA")
    variant("papi", default=True, description="Read hardware counters")

    depends_on("c", type="build")
    depends_on("cxx", type="build")
    depends_on("cmake@3.20:", type="build")
    depends_on("cpp-httplib@0.11:", type="build")
    depends_on("esbuild", type="build")
    depends_on("nlohmann-json", type="build")
    depends_on("elfutils")
    depends_on("fmt@9:10")
    depends_on("otf2@3:")
    depends_on("sqlite")
    depends_on("utf8proc")
    depends_on("zstd")
    depends_on("zydis@4")
    depends_on("llvm@19 +clang", when="+llvm")
    depends_on("cuda@13:", when="+cuda")
    depends_on("papi", when="+papi")
    conflicts("%gcc@:8", msg="instr is written in C++20")

    resource(
        name="protozero", git="https://github.com/mapbox/protozero.git", tag="v1.7.1"
    )

    def cmake_args(self) -> "list[str]":
        headers = Path(self.stage.source_path, "protozero/include")
        arguments = [
            self.define("INSTR_TESTS", False),
            self.define("INSTR_LLVM_VERSIONS", "19" if "+llvm" in self.spec else ""),
            self.define("PROTOZERO_INCLUDE_DIR", str(headers)),
            self.define_from_variant("INSTR_WITH_CUDA", "cuda"),
            self.define_from_variant("INSTR_WITH_PAPI", "papi"),
        ]
        if "+llvm" in self.spec:
            config = self.spec["llvm"].prefix.bin.join("llvm-config")
            arguments.append(self.define("INSTR_LLVM_19_CONFIG", config))
        return arguments
