#include "analysis/model/Names.h"

#include "abi/FortranNames.h"
#include "abi/Stream.h"

#include <algorithm>
#include <fmt/core.h>
#include <fnmatch.h>

/// The demangler behind __cxa_demangle, from libsupc++.a, in the form that
/// hands over the name piece by piece. Returns 0 on success.
int demangleInParts(const char *Symbol,
                    void (*Take)(const char *, size_t, void *),
                    void *Data) asm("__gcclibcxx_demangle_callback");

namespace instr {

namespace {

/// A symbol refers back to its own parts, so the name can be exponentially
/// longer. One that is cut ends in a hash, which keeps it apart from others.
std::string demangleCxx(const std::string &Symbol) {
  struct IsTooLong {};
  const auto Append = [](const char *Text, size_t Size, void *Name) {
    if (static_cast<std::string *>(Name)->append(Text, Size).size() >
        LongestName)
      throw IsTooLong();
  };
  std::string Name;
  try {
    return demangleInParts(Symbol.c_str(), Append, &Name) == 0 ? Name : Symbol;
  } catch (const IsTooLong &) {
    return fmt::format(
        "{}...#{:x}", Name.substr(0, LongestName),
        abi::checksum(reinterpret_cast<const uint8_t *>(Symbol.data()),
                      Symbol.size(), 0));
  }
}

} // namespace

std::string demangle(std::string_view Symbol) {
  if (Symbol.starts_with("_Z"))
    return demangleCxx(std::string(Symbol));
  std::string Name;
  return abi::putFortranName(Symbol,
                             [&](std::string_view Part) { Name += Part; })
             ? Name
             : std::string(Symbol);
}

bool isFortranFile(const std::string &Path) {
  return !fnmatch("*.@(f|f[0-9][0-9]|for|ftn|fpp)", Path.c_str(),
                  FNM_EXTMATCH | FNM_CASEFOLD);
}

std::string functionName(std::string_view Symbol, const std::string &File) {
  if (Symbol == "MAIN__")
    return "MAIN";
  std::string Name = demangle(Symbol);
  if (isFortranFile(File) && Name == Symbol && Name.size() > 1 &&
      Name.ends_with('_'))
    Name.pop_back();
  return Name;
}

std::string plainApiName(std::string_view Symbol) {
  if (Symbol.starts_with("__cuda"))
    Symbol.remove_prefix(2);
  if (Symbol.starts_with("omp_") && Symbol.ends_with('_'))
    Symbol.remove_suffix(1);
  for (const std::string_view Suffix : {"_ptsz", "_ptds", "_v2", "_v3"})
    if (Symbol.ends_with(Suffix))
      Symbol.remove_suffix(Suffix.size());
  return std::string(Symbol);
}

std::string quoteForShell(const std::vector<std::string> &Words) {
  constexpr std::string_view Plain = "%+,-./:=@_";
  std::string Line;
  for (const std::string &Word : Words) {
    Line += Line.empty() ? "" : " ";
    if (!Word.empty() && std::ranges::all_of(Word, [&](unsigned char C) {
          return isalnum(C) || Plain.find(static_cast<char>(C)) != Plain.npos;
        })) {
      Line += Word;
      continue;
    }
    Line += '\'';
    for (const char C : Word)
      Line += C == '\'' ? "'\\''" : std::string(1, C);
    Line += '\'';
  }
  return Line;
}

const char *nameOf(abi::CopyDirection Direction) {
  constexpr const char *Names[] = {"host-to-host",
                                   "host-to-device",
                                   "device-to-host",
                                   "device-to-device",
                                   "default",
                                   "peer-to-peer",
                                   "set"};
  return Names[static_cast<size_t>(
      std::min(Direction, abi::CopyDirection::Set))];
}

bool isSystemPath(std::string_view Path) {
  for (const std::string_view Prefix :
       {"/lib", "/usr/lib", "/usr/local/lib", "/usr/local/cuda", "/usr/include",
        "/usr/local/include", "linux-vdso"})
    if (Path.starts_with(Prefix))
      return true;
  return Path.find("/include/c++/") != Path.npos;
}

bool isLibrary(std::string_view Path, const char *Pattern) {
  std::string Name = baseName(Path);
  if (Name.find(".so") == Name.npos)
    return false;
  Name.erase(Name.find(".so"));
  // A version or a hash may follow the name, as in libc-2.28.so.
  if (const size_t Dash = Name.find_last_not_of("0123456789abcdef.");
      Dash != Name.npos && Name[Dash] == '-')
    Name.erase(Dash);
  return !fnmatch(Pattern, Name.c_str(), FNM_EXTMATCH);
}

bool isRuntimeLibrary(std::string_view Path) {
  return isLibrary(
      Path,
      "@(ld|ld-linux*|linux-vdso|mca_*|lib@(c|m|mvec|dl|rt|pthread|gcc_s|"
      "atomic|stdc++|c++|c++abi|unwind|gfortran|quadmath|flang_rt*|ifcore|"
      "ifcoremt|imf|svml|irc|intlc|gomp|omp|iomp5|tbb|tbbmalloc|jemalloc|"
      "tcmalloc*|mimalloc|mpi|mpi_mpifh|mpi_usempi*|mpi_cxx|open-pal|open-rte|"
      "pmix|hwloc|event_*|ucp|ucs|uct|ucm|fabric|"
      "mca_*|mpich|mpifort|mpichfort|cudart|cuda))");
}

std::string baseName(std::string_view Path) {
  return std::string(Path.substr(Path.rfind('/') + 1));
}

} // namespace instr
