#include "driver/wrapper/MixedLink.h"

#include <algorithm>
#include <cstring>
#include <fcntl.h>
#include <filesystem>
#include <sys/mman.h>
#include <unistd.h>

namespace fs = std::filesystem;

namespace instr {

namespace {

/// Whether the object or archive has the plugin's stub for a call of libomp.
bool callsLibomp(const fs::path &File) {
  constexpr std::string_view Stub = "__instr_call.__kmpc_";
  std::error_code NotAFile;
  const size_t Size = fs::file_size(File, NotAFile);
  const int Fd = NotAFile ? -1 : open(File.c_str(), O_RDONLY | O_CLOEXEC);
  if (Fd < 0)
    return false;
  void *Bytes = mmap(nullptr, Size, PROT_READ, MAP_PRIVATE, Fd, 0);
  close(Fd);
  if (Bytes == MAP_FAILED)
    return false;
  const bool Found = memmem(Bytes, Size, Stub.data(), Stub.size()) != nullptr;
  munmap(Bytes, Size);
  return Found;
}

} // namespace

Words libompFlags(const Invocation &Call) {
  if (!Call.links() || Call.has("-lomp") || Call.has("-liomp5"))
    return {};
  std::vector<fs::path> Inputs;
  for (const fs::path Input : Call.otherInputs()) {
    if (Input.filename().string().starts_with("libomp.so"))
      return {};
    if (Input.extension() == ".o" || Input.extension() == ".a")
      Inputs.push_back(Input);
  }
  for (const std::string &Folder : Call.valuesOf("-L"))
    for (const std::string &Name : Call.valuesOf("-l"))
      Inputs.push_back(fs::path(Folder) / ("lib" + Name + ".a"));
  const fs::path Folder = fs::path(INSTR_LLVM_BINDIR).parent_path() / "lib";
  std::error_code Ignored;
  if (std::ranges::none_of(Inputs, callsLibomp) ||
      !fs::exists(Folder / "libomp.so", Ignored))
    return {};
  return {"-Wl,--push-state,--no-as-needed," + (Folder / "libomp.so").string() +
          ",--pop-state,-rpath," + Folder.string()};
}

} // namespace instr
