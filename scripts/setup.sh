# shellcheck shell=bash
# Sourced by the other scripts: installs Debian packages and builds into build/.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=$root/build

# shellcheck disable=SC2034 # the callers use it
build_packages=(
	cmake ninja-build g++ binutils clang-19 llvm-19-dev libomp-19-dev
	libopenmpi-dev openmpi-bin libopen-trace-format2-dev libdw-dev libelf-dev libzstd-dev
	libfmt-dev nlohmann-json3-dev libprotozero-dev libutf8proc-dev libzydis-dev libzycore-dev
	esbuild libcpp-httplib-dev libssl-dev pkgconf libsqlite3-dev
)

# Installs those of the packages that are missing.
install_packages() {
	if ! command -v dpkg-query >/dev/null; then
		echo "This is not Debian; going on in the hope that these are installed: $*" >&2
		return
	fi
	local package missing=() as_root=()
	for package in "$@"; do
		[[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
			missing+=("$package")
	done
	((${#missing[@]})) || return 0
	if ((EUID != 0)); then
		as_root=(sudo)
		if ! command -v sudo >/dev/null || ! sudo true; then
			echo "Packages are missing, and you cannot use sudo. Have root run:" >&2
			echo "  apt-get update && apt-get install --no-install-recommends ${missing[*]}" >&2
			return 1
		fi
	fi
	echo "Installing ${missing[*]}" >&2
	"${as_root[@]}" apt-get update -qq
	"${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
		apt-get install -qq -y --no-install-recommends "${missing[@]}" >/dev/null
}

# The same for packages that one can do without.
install_if_offered() {
	if apt-get install --simulate "$@" &>/dev/null; then
		install_packages "$@"
	else
		echo "No package source offers $*; going on without." >&2
	fi
}

# from_conda NAME PACKAGE...: puts those of conda-forge into build/conda/NAME.
from_conda() {
	local prefix=$build/conda/$1
	[[ ! -d $prefix ]] || return 0
	if ! command -v micromamba >/dev/null ||
		! micromamba create -qy -p "$prefix" --override-channels -c conda-forge "${@:2}"; then
		rm -rf "$prefix"
		echo "Cannot install ${*:2} with micromamba." >&2
		return 1
	fi
}

# from_conda_gcc VERSION [GLIBC]: the same for GCC, by default with glibc 2.28. Its gcc,
# g++ and gfortran are then in the folder `front`.
from_conda_gcc() {
	local prefix=$build/conda/gcc-$1 name
	from_conda "gcc-$1" "gxx_linux-64=$1" "gfortran_linux-64=$1" "sysroot_linux-64=${2:-2.28}" || return
	mkdir -p "$prefix/front"
	for name in gcc g++ gfortran; do
		ln -sf "$prefix/bin/x86_64-conda-linux-gnu-$name" "$prefix/front/$name"
	done
}

# Configures with the given arguments, so that new packages are found, and builds.
build_instr() {
	CC=${CC:-clang-19} CXX=${CXX:-clang++-19} \
		cmake -S "$root" -B "$build" -G Ninja "$@"
	cmake --build "$build" --parallel "$(nproc)"
}
