"""The disassembler that instr needs, and that Spack's own repository lacks."""
from spack.package import CMakePackage, depends_on, install_tree, run_after, version


class Zydis(CMakePackage):
    """A decoder for x86 and x86-64 instructions."""

    git = "https://github.com/zyantific/zydis.git"
    version("4.0.0", tag="v4.0.0", submodules=True)

    depends_on("c", type="build")
    depends_on("cxx", type="build")

    def cmake_args(self) -> "list[str]":
        return [
            self.define("ZYDIS_BUILD_SHARED_LIB", True),
            self.define("ZYDIS_BUILD_EXAMPLES", False),
            self.define("ZYDIS_BUILD_TOOLS", False),
            self.define("ZYDIS_BUILD_DOXYGEN", False),
        ]

    @run_after("install")
    def install_zycore_headers(self) -> None:
        """Zydis's headers include these, which its own installation leaves out."""
        install_tree("dependencies/zycore/include", self.prefix.include)
