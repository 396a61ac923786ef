"""The bundler of the HTML report's scripts, which Spack's own repository lacks."""
from spack.package import Executable, Package, Prefix, Spec, depends_on, version


class Esbuild(Package):
    """A bundler for JavaScript, written in Go."""

    git = "https://github.com/evanw/esbuild.git"
    version("0.17.0", tag="v0.17.0")

    depends_on("go", type="build")

    def install(self, spec: Spec, prefix: Prefix) -> None:
        Executable("go")("build", "-o", prefix.bin.esbuild, "./cmd/esbuild")
